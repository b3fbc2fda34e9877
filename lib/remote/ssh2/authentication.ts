import type { AnyAuthMethod, BaseAgent, ParsedKey } from 'ssh2';
import type { Identities } from '../identities.ts';
import { keyType } from '../known-hosts.ts';
import type { Refusal } from '../refusal.ts';
import type { Login } from '../login.ts';
import { loadSsh2 } from './library.ts';

type Offers = AsyncGenerator<AnyAuthMethod, void>;

/**
 * The offers of one login: the identity files, the agent's other keys, then the password. Each is made at most once,
 * since the server hangs up at MaxAuthTries. Nothing is read before it is needed.
 */
export class Authentication {
  readonly refusal: Refusal = {
    offeredFiles: [],
    lockedFiles: [],
    unusableFiles: [],
    offeredAgent: false,
    offeredPassword: false,
    methods: [],
    cutShort: false,
  };
  readonly #login: Login;
  readonly #identities: Identities;
  readonly #giveUp: () => void;
  readonly #offers = this.#allOffers();
  readonly #triedKeys: Buffer[] = [];

  constructor(login: Login, identities: Identities, giveUp: () => void) {
    this.#login = login;
    this.#identities = identities;
    this.#giveUp = giveUp;
  }

  /** `methods` is what the server last said it takes. */
  async next(methods: string[] | null): Promise<AnyAuthMethod | undefined> {
    if (methods) this.refusal.methods = methods;
    return (await this.#offers.next()).value ?? undefined;
  }

  async *#allOffers(): Offers {
    const { identityFiles, identitiesOnly, agent } = this.#login;
    for (const file of identityFiles) if (this.#takesKeys()) yield* this.#offerFile(file);
    for (const key of await this.#identities.ofAgent(agent)) {
      // A certificate of a named key is in the spirit of IdentitiesOnly.
      if (keyType(key).includes('-cert-')) this.refusal.needsOpenssh ??= "the agent's certificate";
      else if (!identitiesOnly && this.#takesKeys() && this.#isNew(key)) {
        this.refusal.offeredAgent = true;
        yield* this.#offerFromAgent(key);
      }
    }
    if (this.refusal.methods.length === 0) yield this.#askForMethods();
    if (this.refusal.methods.some((method) => method.startsWith('gssapi'))) this.refusal.needsOpenssh ??= 'GSSAPI';
    yield* this.#offerPassword();
  }

  async *#offerFile(file: string): Offers {
    const { user: username, agent, namesKeys } = this.#login;
    const identity = this.#identities.load(file);
    const { publicKey } = identity;
    if (publicKey && !this.#isNew(publicKey)) return;
    if (identity.state === 'ready') {
      this.refusal.offeredFiles.push(file);
      yield { type: 'publickey', username, key: identity.key };
    } else if (publicKey && keyType(publicKey).startsWith('sk-')) {
      this.refusal.needsOpenssh ??= `the FIDO key ${file}`;
    } else if (publicKey && (await this.#identities.ofAgent(agent)).some((key) => key.equals(publicKey))) {
      this.refusal.offeredFiles.push(file);
      yield* this.#offerFromAgent(publicKey);
    } else if (identity.state === 'locked') {
      this.refusal.lockedFiles.push(file);
    } else if ('cause' in identity) {
      this.refusal.unusableFiles.push([file, identity.cause]);
      if (identity.state === 'foreign') this.refusal.needsOpenssh ??= 'other key formats';
    } else if (namesKeys) {
      this.refusal.unusableFiles.push([
        file,
        identity.state === 'public' ? 'no agent holds its private key' : 'no such file',
      ]);
    }
  }

  async *#offerFromAgent(publicKey: Buffer): Offers {
    const key = loadSsh2().utils.parseKey(publicKey);
    if (key instanceof Error) {
      this.refusal.needsOpenssh ??= `the agent's ${keyType(publicKey)} key`;
      return;
    }
    // ssh2 passes on no list of methods after an agent's key. The first question is free of charge.
    if (this.refusal.methods.length === 0) yield this.#askForMethods();
    if (!this.#takesKeys()) return;
    let hasSigned = false;
    const agent = agentWith(this.#login.agent ?? '', key, () => (hasSigned = true));
    yield { type: 'agent', username: this.#login.user, agent };
    // The key was good, so the server wants a second method.
    if (hasSigned) yield this.#askForMethods();
  }

  // One attempt by one method: each wrong one counts towards locking the account.
  *#offerPassword(): Generator<AnyAuthMethod> {
    const { user: username, password } = this.#login;
    const { refusal } = this;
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
          if (refusal.question !== undefined) return this.#giveUp();
          refusal.offeredPassword = true;
          answer([password]);
        },
      };
    }
  }

  #askForMethods(): AnyAuthMethod {
    return { type: 'none', username: this.#login.user };
  }

  #takesKeys(): boolean {
    return this.refusal.methods.length === 0 || this.refusal.methods.includes('publickey');
  }

  #isNew(key: Buffer): boolean {
    if (this.#triedKeys.some((tried) => tried.equals(key))) return false;
    this.#triedKeys.push(key);
    return true;
  }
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
