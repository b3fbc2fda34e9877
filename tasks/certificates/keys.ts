import { createPrivateKey, type KeyObject, type X509Certificate } from 'node:crypto';
import { isPlaceholder, NodeError, type Problem, type Secret } from '../../lib/task-api.ts';
import { dateTrouble, daysLeft, subjectOf } from './parse.ts';

/** A certificate that a server or a client shows, with its key. */
export interface Identity {
  /** Names its file, after the first thing that uses it. */
  label: string;
  place: string;
  leaf: X509Certificate;
  issuers: X509Certificate[];
  key: Secret;
}

/** The certificate's key, or why this text is not that. */
export function keyOf(leaf: X509Certificate, pem: string): KeyObject | Problem {
  if (/-----BEGIN ENCRYPTED|Proc-Type: .*ENCRYPTED/.test(pem)) {
    const remedy = 'Decrypt it: openssl pkey -in KEY -out PLAIN';
    return { message: 'the key is encrypted, and a service cannot ask for a passphrase', remedy };
  }
  try {
    const key = createPrivateKey({ key: pem.replaceAll(/\r\n?/g, '\n').replaceAll(/^[ \t]+/gm, ''), passphrase: '' });
    if (leaf.checkPrivateKey(key)) return key;
    const remedy = 'Use the key of that certificate, and put the certificate before its issuers.';
    return { message: `the key does not match the certificate ${subjectOf(leaf)}`, remedy };
  } catch {
    return { message: 'the key is no private key in PEM', remedy: 'Name a file like this: key: { file: tls.key }' };
  }
}

/** The chain, then the key. Expiry is found here, not while the inventory is read, so that it cannot block a switch. */
export function identityContent({ leaf, issuers, place, key }: Identity, secret: (secret: Secret) => string): string {
  if (daysLeft(leaf) < 0)
    throw new NodeError(`${place}: the certificate ${subjectOf(leaf)} ${dateTrouble(leaf)}`, { remedy: 'Renew it.' });
  const chain = [leaf, ...issuers].join('');
  const pem = secret(key);
  if (isPlaceholder(pem)) return `${chain}${pem}\n`;
  const found = keyOf(leaf, pem);
  if ('message' in found) throw new NodeError(`${place}: ${found.message}`, { remedy: found.remedy });
  return chain + String(found.export({ type: 'pkcs8', format: 'pem' }));
}
