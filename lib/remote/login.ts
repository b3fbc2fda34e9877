import { homedir, hostname } from 'node:os';
import { unique } from '../collections.ts';
import { resolveUserPath } from '../paths.ts';
import { isOwnHome, localUser, withTilde } from './config/account.ts';
import { configWord, OPENSSH_SETTINGS, type SshConfig } from './config/reader.ts';
import { knownHostName } from './known-hosts.ts';
import { quote } from './quote.ts';
import type { SshTarget } from './transport.ts';

/** A target with every gap filled: the inventory first, then ~/.ssh/config, then OpenSSH's defaults. */
export interface Login {
  /** The name that `Host` blocks are matched against. */
  alias: string;
  host: string;
  port: number;
  user: string;
  identityFiles: string[];
  /** The files were chosen by someone, and are not the defaults. */
  namesKeys: boolean;
  identitiesOnly: boolean;
  /** The path of its socket. */
  agent: string | undefined;
  password: string | undefined;
  knownName: string;
  /** New keys go to the first. */
  knownHostsFiles: [string, ...string[]];
  hashesNames: boolean;
  hostKeyPolicy: SshTarget['hostKeyPolicy'];
  jump: string | undefined;
  proxyCommand: string | undefined;
  transport: NonNullable<SshTarget['transport']>;
  /** The settings in effect that only the system's ssh can honour. */
  opensshSettings: string[];
  /** What ssh would get wrong by itself, in the syntax of its `-o`. */
  opensshOptions: string[];
}

const DEFAULT_IDENTITIES = ['ed25519', 'ecdsa', 'rsa', 'ed25519_sk', 'ecdsa_sk'].map((type) => `~/.ssh/id_${type}`);
const POLICIES: Record<string, SshTarget['hostKeyPolicy']> = {
  true: 'strict',
  'accept-new': 'accept-new',
  false: 'accept-new',
};

/** A jump host may have a key of its own, so `keepsDefaultKeys` offers the usual ones after the inventory's. */
export function resolveLogin(target: SshTarget, config: SshConfig, keepsDefaultKeys = false): Login {
  const setting = (name: string): string | undefined => config.get(name)?.[0];
  const host = setting('hostname') ?? target.host;
  const port = target.port ?? Number(setting('port') ?? 22);
  const user = target.user ?? setting('user') ?? localUser();
  const tokens: Record<string, string> = {
    h: host,
    n: target.host,
    p: String(port),
    r: user,
    u: localUser(),
    i: String(process.getuid?.()),
    d: homedir(),
    k: setting('hostkeyalias') ?? target.host,
    l: hostname(),
    L: hostname().replace(/\..*/, ''),
    '%': '%',
  };
  const expand = (text: string, escape = (value: string): string => value): string =>
    text.replaceAll(/%(.)/g, (token, letter: string) => escape(tokens[letter] ?? token));
  const toPath = (text: string): string => {
    const withVariables = text.replaceAll(/\$\{(\w+)\}/g, (_, name: string) => process.env[name] ?? '');
    return resolveUserPath(expand(withVariables), process.cwd());
  };

  const listed = config.get('identityfile') ?? DEFAULT_IDENTITIES;
  const areDefaults = DEFAULT_IDENTITIES.slice(0, 3).every((file) => listed.includes(file));
  const configured = areDefaults && target.identityFile && !keepsDefaultKeys ? [] : listed;
  const identityFiles = unique([target.identityFile ?? [], configured.map(toPath)].flat());
  // ssh offers a key twice unless both mentions are spelt alike.
  const spelling = (file: string): string =>
    (isOwnHome() && configured.find((text) => toPath(text) === file)) || file.replaceAll('%', '%%');

  const jump = target.jump ?? setting('proxyjump');
  const proxyCommand = jump === undefined ? setting('proxycommand') : undefined;
  return {
    alias: target.host,
    host,
    port,
    user,
    identityFiles,
    namesKeys: !areDefaults || (target.identityFile !== undefined && !keepsDefaultKeys),
    identitiesOnly: setting('identitiesonly') === 'yes',
    agent: agentOf(setting('identityagent')),
    password: target.password,
    knownName: setting('hostkeyalias')?.toLowerCase() ?? knownHostName(host, port),
    knownHostsFiles: target.knownHosts ? [target.knownHosts] : knownHostsOf(config),
    hashesNames: setting('hashknownhosts') === 'yes',
    hostKeyPolicy: target.hostKeyPolicy ?? POLICIES[setting('stricthostkeychecking') ?? ''],
    jump: jump === undefined || jump === 'none' ? undefined : (target.jump ?? expand(jump)),
    proxyCommand: proxyCommand && expand(proxyCommand, quote),
    transport: target.transport ?? 'auto',
    opensshSettings: OPENSSH_SETTINGS.filter((name) => !/^(no|none)$/.test(setting(name.toLowerCase()) ?? 'no')),
    opensshOptions: [
      ...identityFiles.map((file) => `IdentityFile=${configWord(spelling(file))}`),
      ...(target.knownHosts ? ['GlobalKnownHostsFile=/dev/null'] : []),
      ...(target.jump === 'none' ? ['ProxyCommand=none'] : []),
      ...(jump === undefined ? [] : ['ProxyUseFdpass=no']),
    ],
  };
}

function knownHostsOf(config: SshConfig): [string, ...string[]] {
  // `ssh -G` joins the paths with spaces, and has put the account's home folder in the place of the tilde.
  const paths = (name: string, fallback: string): string[] =>
    (config.get(name)?.[0] ?? fallback)
      .split(/ (?=[/~])/)
      .map((path) => (path === 'none' ? '/dev/null' : path))
      .map((path) => resolveUserPath(withTilde(path), process.cwd()));
  const [first = '/dev/null', ...more] = paths('userknownhostsfile', '~/.ssh/known_hosts');
  return [first, ...more, ...paths('globalknownhostsfile', '/etc/ssh/ssh_known_hosts')];
}

function agentOf(setting = 'SSH_AUTH_SOCK'): string | undefined {
  if (setting === 'none') return undefined;
  const variable = /^(?:\$(\w+)|(SSH_AUTH_SOCK))$/.exec(setting);
  if (variable) return process.env[variable[1] ?? setting] || undefined;
  return resolveUserPath(setting, process.cwd());
}
