import { KEEPALIVE_MISSES, KEEPALIVE_SECONDS, LOGIN_TIMEOUT_SECONDS } from '../client.ts';
import { configArguments, configWord } from '../config/reader.ts';
import type { Login } from '../login.ts';

// These win over ~/.ssh/config.
const FIXED_OPTIONS = [
  // Every new key comes to askpass, and no setting lets a changed one through.
  'StrictHostKeyChecking=ask',
  'NoHostAuthenticationForLocalhost=no',
  'UpdateHostKeys=no',
  'CheckHostIP=no',
  'BatchMode=no',
  'NumberOfPasswordPrompts=1',
  'FingerprintHash=sha256',
  'LogLevel=INFO',
  'RemoteCommand=none',
  'ClearAllForwardings=yes',
  'ControlPersist=no',
  `ConnectTimeout=${LOGIN_TIMEOUT_SECONDS}`,
  `ServerAliveInterval=${KEEPALIVE_SECONDS}`,
  `ServerAliveCountMax=${KEEPALIVE_MISSES}`,
];

/** The arguments of one login, up to the host. ssh prints `signal` once it is in, and its own messages go to `log`. */
export function loginArguments(login: Login, log: string, signal: string): string[] {
  const options = [
    ...FIXED_OPTIONS,
    ...login.opensshOptions,
    'PermitLocalCommand=yes',
    `LocalCommand=echo ${signal}`,
    `UserKnownHostsFile=${login.knownHostsFiles.map((file) => configWord(literal(file))).join(' ')}`,
    `HashKnownHosts=${login.hashesNames ? 'yes' : 'no'}`,
    ...(login.proxyCommand ? [`ProxyCommand=${literal(login.proxyCommand)}`] : []),
    ...(login.identitiesOnly ? ['IdentitiesOnly=yes'] : []),
    ...(login.identityFiles.length === 0 ? ['PubkeyAuthentication=no'] : []),
    // Without a password to give, ssh would try an empty one.
    ...(login.password === undefined ? ['PasswordAuthentication=no', 'KbdInteractiveAuthentication=no'] : []),
  ];
  return [
    ...configArguments(),
    // No terminal, and neither the agent nor X11 is forwarded.
    '-Tax',
    '-E',
    log,
    '-l',
    login.user,
    '-p',
    String(login.port),
    ...options.flatMap((option) => ['-o', option]),
  ];
}

export function literal(text: string): string {
  return text.replaceAll('%', '%%');
}
