import { remember } from '../collections.ts';
import type { SecretSource } from '../document/fields.ts';
import { type Outside, orUnresolved, Unresolved, type Value } from './value.ts';

// Placeholders are marked rather than filled in, so that they can become references. Hex keeps ":" and "@" out.
const mark = (kind: string, name: string): string => `\0${kind} ${Buffer.from(name).toString('hex')}\0`;
const MARKING: Outside = { env: (name) => mark('env', name), file: (path) => mark('file', path) };
const LOGIN = /^(\w+:\/\/)?([^:]*):(?!\/\/)(.*)@([^@]*)$/s;

/** A reference for a placeholder. A password that is spelt out gives way to the variable `standIn`. */
export function secretOf(value: Value, standIn: string): SecretSource | undefined {
  const marked = orUnresolved(() => value.expand(MARKING));
  if (marked instanceof Unresolved) return standInFor(value, String(value.data), standIn, marked.message);
  return marked ? referenceFor(value, marked, standIn) : undefined;
}

export interface ProxyUrl {
  url: string;
  username?: string;
  password?: SecretSource;
}

/** Takes the login out of a URL. */
export function proxyUrlOf(value: Value): ProxyUrl | undefined {
  const marked = orUnresolved(() => value.expand(MARKING));
  const typedPassword = typeof marked === 'string' ? LOGIN.exec(marked.trim())?.[3] : undefined;
  // The password's variable or file is not looked at.
  const outsideBut = (outside: Outside): Outside => ({
    env: (name, fallback) => (typedPassword?.includes(mark('env', name)) ? '' : outside.env(name, fallback)),
    file: (path) => (typedPassword?.includes(mark('file', path)) ? '' : outside.file(path)),
  });
  const text = value.expandedBy((typed, outside) => value.origin.expand(typed, outsideBut(outside))).text();
  if (text === undefined) return undefined;
  const [, scheme = '', username, password = '', host] = LOGIN.exec(text) ?? [];
  if (username === undefined) return { url: text };
  return {
    url: `${scheme}${host}`,
    username: decode(username),
    password: referenceFor(value, decode(typedPassword ?? password), 'PROXY_PASSWORD'),
  };
}

function referenceFor(value: Value, marked: string, standIn: string): SecretSource {
  const [, kind, hex = ''] = /^\0(env|file) (\w+)\0$/.exec(marked) ?? [];
  if (kind) return { [kind]: Buffer.from(hex, 'hex').toString() };
  if (marked.includes('\0')) return standInFor(value, marked, standIn, 'it is put together from several parts');
  if (value.origin.source.keepSecrets) return marked;
  return standInFor(value, marked, standIn, 'passwords are printed only with --keep-secrets');
}

function standInFor(value: Value, identity: string, base: string, reason: string): SecretSource {
  const { standIns } = value.origin.source;
  const env = remember(standIns, `${base} ${identity}`, () => {
    const earlier = [...standIns.keys()].filter((key) => key.startsWith(`${base} `)).length;
    const name = earlier === 0 ? base : `${base}_${earlier + 1}`;
    value.note(`the password became { env: ${name} }: ${reason}`, `Set $${name} to it before you plan.`);
    return name;
  });
  return { env };
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
