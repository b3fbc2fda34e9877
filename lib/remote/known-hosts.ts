import { createHash, createHmac } from 'node:crypto';
import { matchesGlob } from '../glob.ts';

export interface KnownKey {
  type: string;
  key: Buffer;
  /** `file:line`. */
  place: string;
  file: string;
  marker: string | undefined;
  patterns: string;
}

export type Verdict = { status: 'known' | 'unknown' } | { status: 'changed' | 'revoked'; entry: KnownKey };

export function parseKnownHosts(text: string, file: string): KnownKey[] {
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

export function entriesFor(entries: KnownKey[], name: string): KnownKey[] {
  return entries.filter(({ patterns }) => matchesHost(patterns, name));
}

/** Judges the key that a host presented against that host's entries. */
export function judgeHostKey(entries: KnownKey[], key: Buffer): Verdict {
  const revoked = entries.find((entry) => entry.marker === '@revoked' && entry.key.equals(key));
  if (revoked) return { status: 'revoked', entry: revoked };
  const recorded = entries.filter(({ marker }) => marker === undefined);
  if (recorded.some((entry) => entry.key.equals(key))) return { status: 'known' };
  // Recorded types are offered first, so another type means that the host lost the recorded key.
  const entry = recorded.find(({ type }) => type === keyType(key)) ?? recorded[0];
  return entry ? { status: 'changed', entry } : { status: 'unknown' };
}

export function keyType(key: Buffer): string {
  return key.toString('latin1', 4, 4 + key.readUInt32BE(0));
}

export function fingerprint(key: Buffer): string {
  return `SHA256:${createHash('sha256').update(key).digest('base64').replace(/=+$/, '')}`;
}

function matchesHost(patterns: string, name: string): boolean {
  if (patterns.startsWith('|1|')) {
    const [salt = '', hash] = patterns.slice(3).split('|');
    return createHmac('sha1', Buffer.from(salt, 'base64')).update(name).digest('base64') === hash;
  }
  const list = patterns.toLowerCase().split(',');
  if (list.some((pattern) => pattern.startsWith('!') && matchesGlob(pattern.slice(1), name))) return false;
  return list.some((pattern) => matchesGlob(pattern, name));
}
