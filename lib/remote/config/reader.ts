import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { groupBy, remember } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import type { SshTarget } from '../transport.ts';
import { isOwnHome } from './account.ts';
import { mayApply, type Rule, skimRules } from './rules.ts';

/** Each keyword of `ssh -G` with its values. One that is missing has OpenSSH's default. */
export type SshConfig = Map<string, string[]>;

/** What only the system's ssh can honour. */
export const OPENSSH_SETTINGS = [
  'CertificateFile',
  'PKCS11Provider',
  'KnownHostsCommand',
  'RevokedHostKeys',
  'ProxyUseFdpass',
  'BindAddress',
  'BindInterface',
];

const SYSTEM_FILE = '/etc/ssh/ssh_config';
// `ssh -G` leaves the % tokens in these to its reader.
const UNEXPANDED = ['identityfile', 'certificatefile', 'proxycommand', 'proxyjump', 'knownhostscommand'];
const KEYWORDS_IN_USE = new Set([
  'include',
  'canonicalizehostname',
  'hostname',
  'port',
  'user',
  'identitiesonly',
  'identityagent',
  'hostkeyalias',
  'userknownhostsfile',
  'globalknownhostsfile',
  'stricthostkeychecking',
  'hashknownhosts',
  ...UNEXPANDED,
  ...OPENSSH_SETTINGS.map((name) => name.toLowerCase()),
]);

/**
 * The settings of each host, from `ssh -G`. That costs a process, so it is skipped for a host that no line is about,
 * and hosts under the same lines share one answer.
 */
export class ConfigReader {
  readonly #rules = [userFile(), ...(isOwnHome() ? [SYSTEM_FILE] : [])]
    .flatMap((file) => skimRules(file))
    .filter(({ keyword }) => KEYWORDS_IN_USE.has(keyword))
    .map((rule, id) => ({ ...rule, id }));
  readonly #answers = new Map<string, Promise<SshConfig>>();
  readonly #processes = pLimit(8);
  readonly #ask: typeof askSsh;

  constructor(ask = askSsh) {
    this.#ask = ask;
  }

  async read(target: SshTarget): Promise<SshConfig> {
    const { host, user, port } = target;
    // A second pass of ssh sees the name in lower case.
    const rules = this.#rules.filter((rule) => mayApply(rule, host) || mayApply(rule, host.toLowerCase()));
    const isShared = host === host.toLowerCase() && !rules.some(dependsOnHost);
    // Debian sets this one for all hosts.
    if (rules.every(({ keyword, isUncertain }) => keyword === 'hashknownhosts' && !isUncertain)) {
      return new Map(rules[0] && [['hashknownhosts', [/^"?(yes|true)/i.test(rules[0].value) ? 'yes' : 'no']]]);
    }
    const key = JSON.stringify([isShared ? rules.map(({ id }) => id) : host, user, port]);
    const config = new Map(await remember(this.#answers, key, () => this.#processes(() => this.#ask(target))));
    if (isShared && !rules.some(({ keyword }) => keyword === 'hostname')) config.delete('hostname');
    return config;
  }
}

export async function askSsh({ host, user, port }: SshTarget): Promise<SshConfig> {
  const { execa } = await import('execa');
  const args = [...configArguments(), ...(user ? ['-l', user] : []), ...(port ? ['-p', String(port)] : [])];
  const result = await execa('ssh', ['-GT', ...args, '--', host], { reject: false, stdin: 'ignore', timeout: 20_000 });
  if (result.failed) {
    throw new NodeError(`\`ssh -G\` could not read ${userFile()}`, {
      output: result.stderr || result.originalMessage,
      remedy: result.code === 'ENOENT' ? 'Install the OpenSSH client.' : 'Correct that file.',
    });
  }
  const lines = groupBy(result.stdout.split('\n'), (line) => line.slice(0, line.indexOf(' ')));
  return new Map([...lines].map(([name, group]) => [name, group.map((line) => line.slice(name.length + 1))]));
}

/** ssh ignores $HOME, and -F would hide the system-wide file. */
export function configArguments(): string[] {
  if (isOwnHome()) return [];
  return ['-F', existsSync(userFile()) ? userFile() : '/dev/null'];
}

/** One argument in the syntax of ssh_config. */
export function configWord(text: string): string {
  return `"${text.replaceAll(/["\\]/g, '\\$&')}"`;
}

function dependsOnHost({ keyword, value, isUncertain }: Rule): boolean {
  return isUncertain || keyword === 'canonicalizehostname' || (value.includes('%') && !UNEXPANDED.includes(keyword));
}

function userFile(): string {
  return join(homedir(), '.ssh', 'config');
}
