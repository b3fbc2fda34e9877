import { NodeError } from '../errors.ts';
import type { Login } from './login.ts';

/** What happened in a login that the server did not accept. */
export interface Refusal {
  offeredFiles: string[];
  lockedFiles: string[];
  /** Each file that could not be offered, with the cause. */
  unusableFiles: [string, string][];
  offeredAgent: boolean;
  offeredPassword: boolean;
  /** The methods that the server still had on offer. */
  methods: string[];
  /** It hung up at MaxAuthTries. */
  cutShort: boolean;
  /** What it asked beyond the password. */
  question?: string;
  /** Something left untried, because only the system's ssh can use it. */
  needsOpenssh?: string;
}

/** A login starts with this, and fills it in as it goes. */
export function nothingOffered(): Refusal {
  return {
    offeredFiles: [],
    lockedFiles: [],
    unusableFiles: [],
    offeredAgent: false,
    offeredPassword: false,
    methods: [],
    cutShort: false,
  };
}

/** Until the server has listed its methods, it may. */
export function takesKeys({ methods }: Refusal): boolean {
  return methods.length === 0 || methods.includes('publickey');
}

export class LoginRefusedError extends NodeError {
  readonly refusal: Refusal;

  constructor(login: Login, refusal: Refusal) {
    super(`the login as ${login.user} was refused (${describeOffers(refusal)})`, {
      remedy: remedies(login, refusal).join(' '),
    });
    this.refusal = refusal;
  }
}

export function opensshRemedy(subject: string): string {
  return `Only the system's ssh can use ${subject}: install the OpenSSH client, and set ssh.transport to auto or openssh.`;
}

function describeOffers({ offeredFiles, offeredAgent, offeredPassword }: Refusal): string {
  const offers = [
    ...offeredFiles.map((file) => `the key ${file}`),
    ...(offeredAgent ? ["the agent's keys"] : []),
    ...(offeredPassword ? ['the password'] : []),
  ];
  return offers.length > 0 ? `offered ${offers.join(', ')}` : 'no key to offer';
}

function remedies({ user, password }: Login, refusal: Refusal): string[] {
  const { methods, question, needsOpenssh } = refusal;
  const takesPasswords = methods.includes('password') || methods.includes('keyboard-interactive');
  if (question !== undefined) {
    return [
      `The server also asks "${question.trim()}", which provision cannot answer. Use a login that needs only a key or a password.`,
    ];
  }
  return [
    ...refusal.lockedFiles.map((file) => `${file} needs its passphrase: load it with ssh-add.`),
    ...refusal.unusableFiles.map(([file, cause]) => `${file} cannot be used: ${cause}.`),
    needsOpenssh && opensshRemedy(needsOpenssh),
    refusal.cutShort &&
      'The server hung up after too many keys (MaxAuthTries): name the right one in ssh.identityFile.',
    refusal.offeredPassword && 'Check ssh.password.',
    password !== undefined && !refusal.offeredPassword && !takesPasswords && 'The server takes no passwords.',
    takesKeys(refusal)
      ? `Check ssh.user and ssh.identityFile, and that the key is in ~${user}/.ssh/authorized_keys on the node.`
      : `The server wants ${methods.join(' or ')}${takesPasswords && password === undefined ? ': set ssh.password' : ''}.`,
    !takesKeys(refusal) &&
      methods.includes('gssapi-with-mic') &&
      'For GSSAPI, run kinit and set GSSAPIAuthentication in ~/.ssh/config.',
  ].filter((sentence) => typeof sentence === 'string');
}
