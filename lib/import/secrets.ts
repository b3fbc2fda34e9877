import { relative, resolve } from 'node:path';
import { remember } from '../collections.ts';
import type { SecretSource } from '../document/fields.ts';
import { parseVault } from '../document/vault.ts';
import { attempt } from '../errors.ts';
import { type Outside, orUnresolved, Unresolved, type Value } from './value.ts';

// Placeholders are marked rather than filled in, so that they can become references. Hex keeps ":" and "@" out.
const mark = (kind: string, name: string): string => `\0${kind} ${Buffer.from(name).toString('hex')}\0`;
const MARKING: Outside = {
  env: (name) => mark('env', name),
  file: (path) => mark('file', path),
  vault: (text) => (vaultSource(text) ? mark('vault', text) : stayEncrypted()),
};
const KEY_OF_VAULT = '$ANSIBLE_VAULT key ';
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
    vault: (text) => (typedPassword?.includes(mark('vault', text)) ? '' : stayEncrypted()),
  });
  const text = value.expandedBy((typed, outside) => value.origin.expand(typed, outsideBut(outside))).text();
  if (text === undefined) return undefined;
  const [, scheme = '', username, password = '', host] = LOGIN.exec(text) ?? [];
  if (username === undefined) return { url: text };
  return {
    url: `${scheme}${host}`,
    username: decodeLogin(username),
    password: referenceFor(value, decodeLogin(typedPassword ?? password), 'PROXY_PASSWORD'),
  };
}

/** Text that stands for a variable of an encrypted file, and passes through templates as an encrypted value does. */
export function keyOfVault(file: string, key: string): string {
  const near = relative('.', file);
  return KEY_OF_VAULT + JSON.stringify({ file: near.startsWith('..') ? resolve(file) : near, key });
}

/** Undefined when the text is damaged. */
export function vaultSource(text: string): SecretSource | undefined {
  if (text.startsWith(KEY_OF_VAULT)) return attempt(() => ({ vault: JSON.parse(text.slice(KEY_OF_VAULT.length)) }));
  return attempt(() => parseVault(text, '')) && { vault: text };
}

/** The same password keeps the variable that already stands in for it. */
export function sharedStandIn(value: Value, password: string, standIn: string, reason: string): SecretSource {
  const known = [...value.origin.source.standIns].find(([key]) => key.slice(key.indexOf(' ') + 1) === password);
  return known ? { env: known[1] } : standInFor(value, password, standIn, reason);
}

function stayEncrypted(): never {
  throw new Unresolved('it is encrypted');
}

function referenceFor(value: Value, marked: string, standIn: string): SecretSource {
  const [, kind, hex = ''] = /^\0(env|file|vault) (\w+)\0$/.exec(marked) ?? [];
  const text = Buffer.from(hex, 'hex').toString();
  if (kind) return (kind === 'vault' && vaultSource(text)) || { [kind]: text };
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

export function decodeLogin(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
