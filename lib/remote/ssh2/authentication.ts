import type { AnyAuthMethod, BaseAgent, ParsedKey } from 'ssh2';
import type { Identities } from '../identities.ts';
import { keyType } from '../known-hosts.ts';
import type { Login } from '../login.ts';
import { type Refusal, takesKeys } from '../refusal.ts';
import { loadSsh2 } from './library.ts';

type Offers = AsyncGenerator<AnyAuthMethod, void>;

/**
 * The offers of one login: the identity files, the agent's other keys, then the password. Each is made at most once,
 * since the server hangs up at MaxAuthTries. Nothing is read before it is needed.
 * The caller keeps `refusal.methods` at what the server last said it takes.
 */
export async function* offersFor(login: Login, identities: Identities, refusal: Refusal, giveUp: () => void): Offers {
  const triedKeys: Buffer[] = [];
  const isNew = (key: Buffer): boolean => !triedKeys.some((tried) => tried.equals(key)) && triedKeys.push(key) > 0;
  for (const file of login.identityFiles) {
    if (!takesKeys(refusal)) break;
    const { publicKey } = identities.load(file);
    if (!publicKey || isNew(publicKey)) yield* offerFile(file, login, identities, refusal);
  }
  for (const key of await identities.ofAgent(login.agent)) {
    // A certificate of a named key is in the spirit of IdentitiesOnly.
    if (keyType(key).includes('-cert-')) refusal.needsOpenssh ??= "the agent's certificate";
    else if (!login.identitiesOnly && takesKeys(refusal) && isNew(key)) {
      refusal.offeredAgent = true;
      yield* offerFromAgent(key, login, refusal);
    }
  }
  if (refusal.methods.length === 0) yield askForMethods(login);
  if (refusal.methods.some((method) => method.startsWith('gssapi'))) refusal.needsOpenssh ??= 'GSSAPI';
  yield* offerPassword(login, refusal, giveUp);
}

async function* offerFile(file: string, login: Login, identities: Identities, refusal: Refusal): Offers {
  const identity = identities.load(file);
  const { publicKey } = identity;
  if (identity.state === 'ready') {
    refusal.offeredFiles.push(file);
    yield { type: 'publickey', username: login.user, key: identity.key };
  } else if (publicKey && keyType(publicKey).startsWith('sk-')) {
    refusal.needsOpenssh ??= `the FIDO key ${file}`;
  } else if (publicKey && (await identities.ofAgent(login.agent)).some((key) => key.equals(publicKey))) {
    refusal.offeredFiles.push(file);
    yield* offerFromAgent(publicKey, login, refusal);
  } else if (identity.state === 'locked') {
    refusal.lockedFiles.push(file);
  } else if ('cause' in identity) {
    refusal.unusableFiles.push([file, identity.cause]);
    if (identity.state === 'foreign') refusal.needsOpenssh ??= 'other key formats';
  } else if (login.namesKeys) {
    refusal.unusableFiles.push([file, identity.state === 'public' ? 'no agent holds its private key' : 'no such file']);
  }
}

async function* offerFromAgent(publicKey: Buffer, login: Login, refusal: Refusal): Offers {
  const key = loadSsh2().utils.parseKey(publicKey);
  if (key instanceof Error) {
    refusal.needsOpenssh ??= `the agent's ${keyType(publicKey)} key`;
    return;
  }
  // ssh2 passes on no list of methods after an agent's key. The first question is free of charge.
  if (refusal.methods.length === 0) yield askForMethods(login);
  if (!takesKeys(refusal)) return;
  let hasSigned = false;
  const agent = agentWith(login.agent ?? '', key, () => (hasSigned = true));
  yield { type: 'agent', username: login.user, agent };
  // The key was good, so the server wants a second method.
  if (hasSigned) yield askForMethods(login);
}

// One attempt by one method: each wrong one counts towards locking the account.
function* offerPassword(login: Login, refusal: Refusal, giveUp: () => void): Generator<AnyAuthMethod> {
  const { user: username, password } = login;
  if (password === undefined) return;
  if (refusal.methods.includes('password')) {
    refusal.offeredPassword = true;
    yield { type: 'password', username, password };
  } else if (refusal.methods.includes('keyboard-interactive')) {
    yield {
      type: 'keyboard-interactive',
      username,
      prompt: (_name, _instructions, _language, prompts, answer) => {
        refusal.question = prompts[refusal.offeredPassword ? 0 : 1]?.prompt;
        if (refusal.question !== undefined) return giveUp();
        refusal.offeredPassword = true;
        answer([password]);
      },
    };
  }
}

function askForMethods({ user }: Login): AnyAuthMethod {
  return { type: 'none', username: user };
}

function agentWith(path: string, key: ParsedKey, onSign: () => void): BaseAgent {
  const agent = new (loadSsh2().OpenSSHAgent)(path);
  const getStream = agent.getStream.bind(agent);
  agent.getIdentities = (done) => done(undefined, [key]);
  agent.getStream = (done) => {
    onSign();
    getStream(done);
  };
  return agent;
}
