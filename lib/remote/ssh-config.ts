import { existsSync } from 'node:fs';
import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import { groupBy } from '../collections.ts';
import { NodeError } from '../errors.ts';
import { resolveUserPath } from '../paths.ts';
import { knownHostName } from './known-hosts.ts';
import type { SshTarget } from './transport.ts';

/** A target with every gap filled: the inventory first, then ~/.ssh/config, then OpenSSH's defaults. */
export interface Login {
  host: string;
  port: number;
  user: string;
  identityFiles: string[];
  password: string | undefined;
  knownName: string;
  /** New keys go to the first. */
  knownHostsFiles: [string, ...string[]];
  hostKeyPolicy: SshTarget['hostKeyPolicy'];
  jump: string | undefined;
}

const DEFAULT_IDENTITIES = ['~/.ssh/id_ed25519', '~/.ssh/id_ecdsa', '~/.ssh/id_rsa'];
const POLICIES: Record<string, SshTarget['hostKeyPolicy']> = {
  true: 'strict',
  'accept-new': 'accept-new',
  false: 'accept-new',
};

export async function resolveLogin(target: SshTarget): Promise<Login> {
  const config = await readSshConfig(target);
  const setting = (name: string): string | undefined => config.get(name)?.[0];
  const host = setting('hostname') ?? target.host;
  const port = target.port ?? Number(setting('port') ?? 22);
  const user = target.user ?? setting('user') ?? userInfo().username;
  const tokens: Record<string, string> = { h: host, n: target.host, p: String(port), r: user, d: homedir(), '%': '%' };
  const expand = (path: string): string =>
    resolveUserPath(
      path.replaceAll(/%(.)/g, (token, letter: string) => tokens[letter] ?? token),
      process.cwd(),
    );

  const [userFile = '~/.ssh/known_hosts', ...moreFiles] = setting('userknownhostsfile')?.split(' ') ?? [];
  const jump = target.jump ?? setting('proxyjump');
  if (jump === undefined && setting('proxycommand')) {
    throw new NodeError('~/.ssh/config reaches it through ProxyCommand, which is not supported', {
      remedy: 'Use ProxyJump there, or set ssh.jump in the inventory ("none" connects directly).',
    });
  }
  return {
    host,
    port,
    user,
    identityFiles: target.identityFile
      ? [target.identityFile]
      : (config.get('identityfile') ?? DEFAULT_IDENTITIES).map(expand),
    password: target.password,
    knownName: setting('hostkeyalias') ?? knownHostName(host, port),
    knownHostsFiles: target.knownHosts
      ? [target.knownHosts]
      : [expand(userFile), ...moreFiles.map(expand), '/etc/ssh/ssh_known_hosts'],
    hostKeyPolicy: target.hostKeyPolicy ?? POLICIES[setting('stricthostkeychecking') ?? ''],
    jump: jump === 'none' ? undefined : jump,
  };
}

// OpenSSH reads its own file, Include and Match blocks too. It costs a process a node, so only where there is one.
async function readSshConfig({ host, user, port }: SshTarget): Promise<Map<string, string[]>> {
  const file = join(homedir(), '.ssh', 'config');
  if (!existsSync(file)) return new Map();
  const { execa } = await import('execa');
  const args = [
    // ssh ignores $HOME, and -F would hide the system-wide file.
    ...(homedir() === userInfo().homedir ? [] : ['-F', file]),
    ...(user ? ['-l', user] : []),
    ...(port ? ['-p', String(port)] : []),
  ];
  const result = await execa('ssh', ['-G', ...args, '--', host], { reject: false, stdin: 'ignore', timeout: 20_000 });
  if (result.failed) {
    throw new NodeError(`\`ssh -G\` could not read ${file}`, {
      output: result.stderr || result.originalMessage,
      remedy: result.code === 'ENOENT' ? 'Install the OpenSSH client.' : 'Correct that file.',
    });
  }
  const lines = groupBy(result.stdout.split('\n'), (line) => line.slice(0, line.indexOf(' ')));
  return new Map([...lines].map(([name, group]) => [name, group.map((line) => line.slice(name.length + 1))]));
}
