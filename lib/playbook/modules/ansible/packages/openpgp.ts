// As much of OpenPGP as it takes to tell which keys a file holds, so that a node needs no gpg.
import { createHash } from 'node:crypto';

const [PUBLIC_KEY, PUBLIC_SUBKEY] = [6, 14];
const ARMOR = /-----BEGIN PGP PUBLIC KEY BLOCK-----([\s\S]*?)-----END PGP PUBLIC KEY BLOCK-----/g;

/** A public key with its subkeys, names and signatures. */
export interface Key {
  /** In capitals. The first is the key's own. */
  fingerprints: string[];
  packets: Buffer;
}

export function isArmored(content: Buffer): boolean {
  return content.includes('-----BEGIN PGP PUBLIC KEY BLOCK-----');
}

/** None for content that is neither a keyring nor armored keys. */
export function keysIn(content: Buffer): Key[] {
  const bytes = isArmored(content) ? withoutArmor(String(content)) : content;
  const keys: Key[] = [];
  for (let at = 0; at < bytes.length; ) {
    const packet = packetAt(bytes, at);
    if (packet?.tag === PUBLIC_KEY) keys.push({ fingerprints: [], packets: Buffer.alloc(0) });
    const key = keys.at(-1);
    if (!packet || !key) return [];
    if (packet.tag === PUBLIC_KEY || packet.tag === PUBLIC_SUBKEY) key.fingerprints.push(fingerprintOf(packet.body));
    key.packets = Buffer.concat([key.packets, bytes.subarray(at, packet.end)]);
    at = packet.end;
  }
  return keys;
}

/** An id is the end of a fingerprint. */
export function hasId({ fingerprints }: Key, id: string): boolean {
  return fingerprints.some((fingerprint) => fingerprint.endsWith(id));
}

export function parseId(typed: string): string | undefined {
  return /^(?:0X)?([\dA-F]{8}|[\dA-F]{16,})$/.exec(typed.replaceAll(' ', '').toUpperCase())?.[1];
}

function withoutArmor(text: string): Buffer {
  const blocks = [...text.matchAll(ARMOR)].map(([, block = '']) =>
    // Headers have a colon, and the checksum starts with "=".
    block
      .split('\n')
      .filter((line) => /^\s*[\w+/]+=*\s*$/.test(line))
      .join(''),
  );
  return Buffer.concat(blocks.map((block) => Buffer.from(block, 'base64')));
}

function packetAt(bytes: Buffer, at: number): { tag: number; body: Buffer; end: number } | undefined {
  const [first = 0, second = 0, third = 0] = bytes.subarray(at, at + 3);
  const number = (offset: number, size: number): number =>
    bytes.subarray(at + offset, at + offset + size).reduce((sum, byte) => sum * 256 + byte, 0);
  const isOld = (first & 0x40) === 0;
  const size = 1 << (first & 3);
  const [header, length] = isOld
    ? [1 + size, number(1, size)]
    : second < 192
      ? [2, second]
      : second < 224
        ? [3, (second - 192) * 256 + third + 192]
        : [6, number(2, 4)];
  const end = at + header + length;
  if (first < 0x80 || end > bytes.length) return undefined;
  return { tag: isOld ? (first >> 2) & 15 : first & 63, body: bytes.subarray(at + header, end), end };
}

function fingerprintOf(body: Buffer): string {
  const [version = 4] = body;
  const length = Buffer.alloc(4);
  length.writeUInt32BE(body.length);
  const hash =
    version > 4
      ? createHash('sha256')
          .update(Buffer.of(0x95 + version))
          .update(length)
      : createHash('sha1').update(Buffer.of(0x99)).update(length.subarray(2));
  return hash.update(body).digest('hex').toUpperCase();
}
