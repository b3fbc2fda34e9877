// Logins and client certificates. They belong to a host and port, since that is how most runtimes look them up.
import { isDeepStrictEqual } from 'node:util';
import { groupBy, isPlaceholder, type Path, type ReadContext, type Secret, unique } from '../../lib/task-api.ts';
import { type Identity, tlsReader } from '../certificates/index.ts';
import type { Entry } from './schema.ts';

export interface Login {
  username: string;
  password: Secret;
}

export interface Credentials {
  login?: Login;
  client?: Identity;
}

export type Resolve = (secret: Secret) => string;

interface Placed {
  hostPort: string;
  path: Path;
  given: Entry;
}

/** By host and port. */
export function readCredentials(context: ReadContext, entries: Placed[]): Map<string, Credentials> {
  const tls = tlsReader(context);
  const ofHost = (ofOneHost: Placed[]): Credentials => {
    const withLogin = agreedOn(context, ofOneHost, 'login', ({ username, password }) => [username, password]);
    const withClient = agreedOn(context, ofOneHost, 'client certificate', ({ client }) => [client]);
    return {
      login: withLogin && readLogin(context, withLogin),
      client:
        withClient && tls.identity(withClient.given.client ?? {}, [...withClient.path, 'client'], withClient.hostPort),
    };
  };
  return new Map([...groupBy(entries, ({ hostPort }) => hostPort)].map(([host, own]) => [host, ofHost(own)]));
}

export function secretsOf(all: Credentials[]): Secret[] {
  return unique(all.flatMap(({ login, client }) => [login?.password ?? [], client?.key ?? []].flat()));
}

/** As HTTP's basic authentication has it, and every runtime's file. A placeholder stays one, so that it is recognised. */
export function encodeLogin({ username, password }: Login, resolve: Resolve): string {
  const value = resolve(password);
  return isPlaceholder(value) ? value : Buffer.from(`${username}:${value}`).toString('base64');
}

function readLogin(context: ReadContext, { given: { username, password }, path }: Placed): Login | undefined {
  if (username !== undefined && password !== undefined)
    return { username, password: context.secret([...path, 'password'], password) };
  const remedy = 'For example: { url: ..., username: puller, password: { env: REGISTRY_PASSWORD } }';
  context.error(path, 'a login needs both "username" and "password"', remedy);
  return undefined;
}

/** The first entry that sets any of these values. Later ones may only repeat them. */
function agreedOn(
  context: ReadContext,
  entries: Placed[],
  noun: string,
  valuesOf: (given: Entry) => unknown[],
): Placed | undefined {
  const [first, ...others] = entries.filter(({ given }) => valuesOf(given).some((value) => value !== undefined));
  for (const { given, hostPort, path } of others) {
    if (!first || isDeepStrictEqual(valuesOf(given), valuesOf(first.given))) continue;
    const remedy = `A host has one ${noun}, for all registries that it serves. Keep one of the two.`;
    context.error(path, `${hostPort} has another ${noun} at ${context.placeOf(first.path)}`, remedy);
  }
  return first;
}
