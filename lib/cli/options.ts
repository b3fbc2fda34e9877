import { InvalidArgumentError, Option } from 'commander';
import type { Shard } from '../inventory/shard.ts';
import type { RunRequest } from '../playbook/runner/request.ts';
import type { Choice } from '../project/compose.ts';

export interface InventoryOptions {
  inventory?: string[];
  hosts?: string;
  json?: boolean;
}

export interface ConnectionOptions extends InventoryOptions {
  shard?: Shard;
  concurrency?: number;
  askSudoPassword?: boolean;
  log?: string;
}

type VariableFlags = Pick<Choice, 'vars' | 'varFiles'>;
type RunFlags = Pick<RunRequest, 'adopt' | 'force' | 'ignoreWindow' | 'batch' | 'skipSecrets' | 'maxFailures'>;

export interface ChangeOptions
  extends ConnectionOptions,
    RunFlags,
    Pick<Choice, 'playbook' | 'ansible' | 'tags' | 'skipTags'> {
  var?: VariableFlags;
  yes?: boolean;
  dryRun?: boolean;
  /** False with --no-restart. */
  restart?: boolean;
  out?: string;
  exitCode?: boolean;
  summary?: boolean;
  full?: boolean;
  markdown?: boolean;
}

/** Each flag is worded once, whichever commands take it. */
export const OPTIONS = {
  inventory: option(
    '-i, --inventory <file>',
    'the inventory; several are merged, and the last wins (default: $PROVISION_INVENTORY, ./inventory.yaml)',
    oneMore,
  ),
  hosts: option(
    '--hosts <selector>',
    'names, roles, groups, globs, label=value; "," unites, "&" intersects, "!" excludes',
  ),
  shard: option('--shard <i/n>', 'split the workers into n shards, and work only on shard i', shard),
  playbook: option('--playbook <file>', "run this in place of the inventory's playbook, or of site.yaml"),
  ansible: option('--ansible <file>', "run this playbook with Ansible's meanings"),
  vaultPasswordFile: option(
    '--vault-password-file <file>',
    'opens what Ansible Vault has encrypted; may be repeated',
    oneMore,
  ),
  tags: option('--tags <tags>', 'only the steps and tasks with one of these tags', moreWords),
  skipTags: option('--skip-tags <tags>', 'skip the steps and tasks with one of these tags', moreWords),
  var: option(
    '--var <name=value>',
    'set a variable; a list or a mapping is JSON; @FILE sets those of a file; may be repeated',
    oneMoreVariable,
  ),
  json: option('--json', 'print one JSON document'),
  concurrency: option('--concurrency <n>', 'nodes worked on at a time (default: 64)', wholeNumber(1)),
  askSudoPassword: option('--ask-sudo-password', 'ask once, for all nodes without ssh.sudoPassword'),
  yes: option('-y, --yes', 'do not ask before changing nodes, or after a canary'),
  dryRun: option('--dry-run', 'show the plan and change nothing'),
  adopt: option('--adopt', 'take over configurations that someone else wrote'),
  force: option(
    '--force',
    'continue even if that takes down the quorum or the last healthy node, or loses a manual edit',
  ),
  ignoreWindow: option('--ignore-window', 'disturb nodes outside the windows of their rollout groups'),
  noRestart: option('--no-restart', 'write the files and leave restarts pending; hitless reloads still happen'),
  batch: option('--batch <n|n%>', 'workers restarted at a time, after the first (default: 25%)', numberOrShare),
  log: option('--log <file>', 'append every event as a line of JSON'),
  out: option('--out <file>', 'in a plan: save it for `apply --plan`'),
  skipSecrets: option('--skip-secrets', 'in a plan: report what needs a secret as unchecked'),
  exitCode: option('--exit-code', 'in a plan: exit 3 when there are changes'),
  summary: option('--summary', 'show the plan on one screen, without diffs').conflicts(['full', 'json']),
  full: option('--full', 'show the plan with nothing folded or left out'),
  markdown: option('--markdown', 'in a plan: print it as a comment for a merge request').conflicts('json'),
  maxFailures: option(
    '--max-failures <n>',
    'nodes that may fail before the rollout stops (default: 0)',
    wholeNumber(0),
  ),
};

export type Flag = keyof typeof OPTIONS;

function option<T>(flags: string, description: string, parse?: (text: string, earlier?: T) => T): Option {
  return parse ? new Option(flags, description).argParser<T>(parse) : new Option(flags, description);
}

function wholeNumber(minimum: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,9}$/.test(text) && Number(text) >= minimum) return Number(text);
    throw new InvalidArgumentError(`Expected a whole number from ${minimum} up.`);
  };
}

function oneMore(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

function moreWords(text: string, earlier: string[] = []): string[] {
  const words = text.split(/[\s,]+/).filter(Boolean);
  if (words.length === 0) throw new InvalidArgumentError('Expected tags, joined by commas.');
  return [...earlier, ...words];
}

function oneMoreVariable(text: string, earlier: VariableFlags = {}): VariableFlags {
  const { vars, varFiles } = earlier;
  if (/^@./.test(text))
    return { vars, varFiles: [...(varFiles ?? []), { file: text.slice(1), follows: Object.keys(vars ?? {}) }] };
  const [, name, value = ''] = /^([A-Za-z_]\w*)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw new InvalidArgumentError('Expected NAME=VALUE or @FILE.');
  const isJson = /^(true|false|0|-?[1-9]\d{0,14}|\[.*\]|\{(?![{%]).*\}|".*")$/s.test(value);
  try {
    return {
      vars: { ...vars, [name]: isJson ? JSON.parse(value) : value },
      varFiles: varFiles?.map(({ file, follows }) => ({ file, follows: follows.filter((other) => other !== name) })),
    };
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

export function moreNames(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((name) => name.trim())];
}

const SECONDS_PER_UNIT: Record<string, number> = { '': 1, s: 1, m: 60, h: 3600 };

export function seconds(text: string): number {
  const [, amount, unit = ''] = /^(\d{1,5})([smh]?)$/.exec(text) ?? [];
  if (amount === undefined) throw new InvalidArgumentError('Expected a time such as 30s, 5m or 1h.');
  return Number(amount) * (SECONDS_PER_UNIT[unit] ?? 1);
}
