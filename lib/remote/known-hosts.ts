import { createHash, createHmac, randomBytes } from 'node:crypto';
import { groupBy, remember, unique } from '../collections.ts';
import { matchesGlob } from '../glob.ts';
import { WireReader } from './wire.ts';

export interface KnownKey {
  type: string;
  key: Buffer;
  /** `file:line`. */
  place: string;
  file: string;
  marker: string | undefined;
  patterns: string;
}

function parseKnownHosts(text: string, file: string): KnownKey[] {
  return text.split('\n').flatMap((line, index) => {
    const fields = line.trim().split(/\s+/);
    const marker = fields[0]?.startsWith('@') ? fields.shift() : undefined;
    const [patterns, type, key] = fields;
    if (!patterns || patterns.startsWith('#') || !type || !key) return [];
    return [{ type, key: Buffer.from(key, 'base64'), place: `${file}:${index + 1}`, file, marker, patterns }];
  });
}

/** The name under which OpenSSH files a host. */
export function knownHostName(host: string, port: number): string {
  return (port === 22 ? host : `[${host}]:${port}`).toLowerCase();
}

/** The form that HashKnownHosts writes. */
export function hashedName(name: string): string {
  const salt = randomBytes(20);
  return `|1|${salt.toString('base64')}|${hashOf(name, salt)}`;
}

/** Gives the entries of a name. Plain names cost one look-up, and each hash is tried once a name. */
export function indexKnownHosts(text: string, file: string): (name: string) => KnownKey[] {
  const entries = parseKnownHosts(text, file);
  const isPlain = ({ patterns }: KnownKey): boolean => !/[|*?!]/.test(patterns);
  const mentions = entries.filter(isPlain).flatMap((entry) => namesOf(entry).map((name) => ({ name, entry })));
  const byName = groupBy(mentions, ({ name }) => name);
  const others = entries.filter((entry) => !isPlain(entry)).map((entry) => ({ entry, matches: matcherOf(entry) }));
  const answers = new Map<string, KnownKey[]>();
  return (name) =>
    remember(answers, name, () =>
      [...(byName.get(name) ?? []), ...others.filter(({ matches }) => matches(name))].map(({ entry }) => entry),
    );
}

/** OpenSSH's rule for a list of patterns: one must match, and none that starts with `!`. */
export function matchesPatterns(patterns: string[], name: string): boolean {
  if (patterns.some((pattern) => pattern.startsWith('!') && matchesGlob(pattern.slice(1), name))) return false;
  return patterns.some((pattern) => matchesGlob(pattern, name));
}

export function keyType(key: Buffer): string {
  return String(new WireReader(key).string());
}

export function fingerprint(key: Buffer): string {
  return `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
}

function matcherOf(entry: KnownKey): (name: string) => boolean {
  if (!entry.patterns.startsWith('|1|')) return (name) => matchesPatterns(namesOf(entry), name);
  const [, , encodedSalt = '', hash] = entry.patterns.split('|');
  const salt = Buffer.from(encodedSalt, 'base64');
  return (name) => hashOf(name, salt) === hash;
}

function namesOf({ patterns }: KnownKey): string[] {
  return unique(patterns.toLowerCase().split(','));
}

function hashOf(name: string, salt: Buffer): string {
  return createHmac('sha1', salt).update(name).digest('base64');
}
