// Go's crypto/x509 refuses some certificates that OpenSSL reads, and passes over them in a trust store without a word.
import type { X509Certificate } from 'node:crypto';
import { type Element, type Extension, fieldsOf, hexOf, partsOf } from './der.ts';

const TAG = { printable: 0x13, universal: 0x1c };
// Object identifiers are the hex of their DER content.
const EC_KEY = '2a8648ce3d0201';
const UNKNOWN_KEYS: Record<string, string | undefined> = { '2a864886f70d01010a': 'RSA-PSS', '2b6571': 'Ed448' };
/** P-224, P-256, P-384 and P-521. */
const CURVES = ['2b81040021', '2a8648ce3d030107', '2b81040022', '2b81040023'];
const NAME_CONSTRAINTS = '551d1e';
const NEVER_CRITICAL: Record<string, string | undefined> = {
  '551d0e': 'subject key identifier',
  '551d23': 'authority key identifier',
  '2b06010505070101': 'authority information access',
};
/** Mail address, DNS name, URI and IP address. */
const KNOWN_NAME_TAGS = [0x81, 0x82, 0x86, 0x87];

/** Why programs written in Go will not accept it. Each reason completes "SUBJECT ...". */
export function goTroubles(certificate: X509Certificate): string[] {
  const { serial, issuer, subject, key, extensions } = fieldsOf(certificate);
  return [
    ...((serial?.body[0] ?? 0) >= 0x80 ? ['has a negative serial number, which Go 1.23 and later reject'] : []),
    ...[...nameTroubles([issuer, subject]), ...keyTroubles(key), ...extensionTroubles(extensions)].map(
      (trouble) => `${trouble}, which Go rejects`,
    ),
  ];
}

function nameTroubles(names: (Element | undefined)[]): string[] {
  const values = names.flatMap(partsOf).flatMap(partsOf).flatMap(partsOf);
  const isBad = ({ tag, body }: Element): boolean =>
    tag === TAG.universal || (tag === TAG.printable && /[^A-Za-z\d '()+,./:=?*&-]/.test(body.toString('latin1')));
  return values.some(isBad) ? ['has a wrongly encoded name, such as a PrintableString with "_" or "@"'] : [];
}

function keyTroubles(key: Element | undefined): string[] {
  const [algorithm = '', parameters = ''] = partsOf(partsOf(key)[0]).map(hexOf);
  if (UNKNOWN_KEYS[algorithm]) return [`has a key of the type ${UNKNOWN_KEYS[algorithm]}`];
  return algorithm === EC_KEY && !CURVES.includes(parameters)
    ? ['has a key that does not name one of the curves P-224, P-256, P-384 and P-521']
    : [];
}

function extensionTroubles(all: Extension[]): string[] {
  const ofCritical = ({ id, value }: Extension): string[] => {
    if (NEVER_CRITICAL[id]) return [`marks its ${NEVER_CRITICAL[id]} as critical`];
    const subtrees = id === NAME_CONSTRAINTS ? partsOf(value).flatMap(partsOf) : [];
    return subtrees.some((subtree) => !KNOWN_NAME_TAGS.includes(partsOf(subtree)[0]?.tag ?? 0))
      ? ['has a critical constraint on a kind of name such as a directory name']
      : [];
  };
  return [
    ...(new Set(all.map(({ id }) => id)).size < all.length ? ['has an extension twice'] : []),
    ...all.filter(({ isCritical }) => isCritical).flatMap(ofCritical),
  ];
}
