import { InvalidArgumentError, Option } from 'commander';
import type { Shard } from '../inventory/shard.ts';

export interface InventoryOptions {
  inventory?: string;
  hosts?: string;
  json?: boolean;
}

export interface ConnectionOptions extends InventoryOptions {
  shard?: Shard;
  concurrency?: number;
  askSudoPassword?: boolean;
  log?: string;
}

export interface PlaybookOptions {
  playbook?: string;
  tags?: string[];
  skipTags?: string[];
  var?: Record<string, unknown>;
}

export interface ChangeOptions extends ConnectionOptions, PlaybookOptions {
  yes?: boolean;
  dryRun?: boolean;
  adopt?: boolean;
  force?: boolean;
  /** False with --no-restart. */
  restart?: boolean;
  batch?: string;
  out?: string;
  skipSecrets?: boolean;
  exitCode?: boolean;
  maxFailures?: number;
}

/** Each flag is worded once, whichever commands take it. */
export const OPTIONS = {
  inventory: () =>
    new Option('-i, --inventory <file>', 'the inventory (default: $PROVISION_INVENTORY, ./inventory.yaml)'),
  hosts: () =>
    new Option('--hosts <selector>', 'names, roles, globs, label=value; "," unites, "&" intersects, "!" excludes'),
  shard: () =>
    new Option('--shard <i/n>', 'split the workers into n shards, and work only on shard i').argParser(shard),
  playbook: () => new Option('--playbook <file>', "run this in place of the inventory's playbook, or of site.yaml"),
  tags: () => new Option('--tags <tags>', 'only the steps and tasks with one of these tags').argParser(moreWords),
  skipTags: () =>
    new Option('--skip-tags <tags>', 'skip the steps and tasks with one of these tags').argParser(moreWords),
  var: () =>
    new Option('--var <name=value>', 'set a variable; a list or a mapping is JSON; may be repeated').argParser(
      oneMoreVariable,
    ),
  json: () => new Option('--json', 'print one JSON document'),
  concurrency: () =>
    new Option('--concurrency <n>', 'nodes worked on at a time (default: 64)').argParser(wholeNumber(1)),
  askSudoPassword: () => new Option('--ask-sudo-password', 'ask once, for all nodes without ssh.sudoPassword'),
  yes: () => new Option('-y, --yes', 'do not ask before changing nodes'),
  dryRun: () => new Option('--dry-run', 'show the plan and change nothing'),
  adopt: () => new Option('--adopt', 'take over configurations that someone else wrote'),
  force: () =>
    new Option(
      '--force',
      'continue even if that takes down the quorum or the last healthy node, or loses a manual edit',
    ),
  noRestart: () =>
    new Option('--no-restart', 'write the files and leave restarts pending; hitless reloads still happen'),
  batch: () =>
    new Option('--batch <n|n%>', 'workers restarted at a time, after the first (default: 25%)').argParser(
      numberOrShare,
    ),
  log: () => new Option('--log <file>', 'append every event as a line of JSON'),
  out: () => new Option('--out <file>', 'in a plan: save it for `apply --plan`'),
  skipSecrets: () => new Option('--skip-secrets', 'in a plan: report what needs a secret as unchecked'),
  exitCode: () => new Option('--exit-code', 'in a plan: exit 3 when there are changes'),
  maxFailures: () =>
    new Option('--max-failures <n>', 'nodes that may fail before the rollout stops (default: 0)').argParser(
      wholeNumber(0),
    ),
} satisfies Record<string, () => Option>;

function wholeNumber(minimum: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,9}$/.test(text) && Number(text) >= minimum) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${minimum} up.`);
  };
}

function moreWords(text: string, earlier: string[] = []): string[] {
  const words = text.split(/[\s,]+/).filter(Boolean);
  if (words.length === 0) throw new InvalidArgumentError('Expected tags, joined by commas.');
  return [...earlier, ...words];
}

function oneMoreVariable(text: string, earlier: Record<string, unknown> = {}): Record<string, unknown> {
  const [, name, value = ''] = /^([A-Za-z_]\w*)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Expected NAME=VALUE.');
  const isJson = /^(true|false|0|-?[1-9]\d{0,14}|\[.*\]|\{(?![{%]).*\}|".*")$/s.test(value);
  try {
    return { ...earlier, [name]: isJson ? JSON.parse(value) : value };
  } catch {
    throw new InvalidArgumentError(`Expected JSON, such as '${name}=["a", "b"]', or '${name}="text"'.`);
  }
}

function numberOrShare(text: string): string {
  if (/^([1-9]\d{0,5}|(100|[1-9]\d?)%)$/.test(text)) return text;
  throw new InvalidArgumentError('Expected a number such as 5, or a share such as 10%.');
}

function shard(text: string): Shard {
  const [index = 0, count = 0] = /^(\d{1,6})\/(\d{1,6})$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= count) return { index, count };
  throw new InvalidArgumentError('Expected a slice from 1/N to N/N, such as 2/4.');
}

const SECONDS_PER_UNIT: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600 };

export function seconds(text: string): number {
  const [, amount, unit = ''] = /^(\d{1,5})([smh]?)$/.exec(text) ?? [];
  if (amount === undefined) throw new InvalidArgumentError('Expected a time such as 30s, 5m or 1h.');
  return Number(amount) * (SECONDS_PER_UNIT[unit] ?? 1);
}
