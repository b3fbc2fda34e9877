// Reads the certificates and keys that the inventory names.
import type { X509Certificate } from 'node:crypto';
import {
  attempt,
  decodeText,
  type Path,
  type ReadContext,
  readUserFile,
  remember,
  type SecretSource,
  uniqueBy,
} from '../../lib/task-api.ts';
import { type Identity, keyOf } from './keys.ts';
import { readChain } from './sources.ts';

interface IdentitySection {
  certificate?: string;
  key?: SecretSource;
  caCertificate?: string;
}

export interface TlsReader {
  identity(given: IdentitySection, path: Path, label: string): Identity | undefined;
  chain(source: string, path: Path): X509Certificate[];
}

const PRIVATE_KEY = /-----BEGIN ([A-Z\d ]*PRIVATE KEY)-----[^]*?-----END \1-----/;
// Base64 has no dot, so a key itself is never taken for a path and shown in an error.
const FILE_NAME = /^(?!.*-----)[^\n]*\.[^\n]*$/;

/** Many routes share a certificate or a CA, so each is read once. */
export function tlsReader(context: ReadContext): TlsReader {
  const known = new Map<string, unknown>();
  // The same name means another file in an inventory of another folder.
  const once = <T>(key: unknown[], path: Path, read: () => T): T =>
    remember(known, JSON.stringify([key, context.resolvePath('.', path)]), read) as T;
  return {
    identity: (given, path, label) =>
      once([given.certificate, given.key, given.caCertificate], path, () => readIdentity(context, given, path, label)),
    chain: (source, path) => once([source], path, () => readChain(context, source, path)),
  };
}

/** Whether clients accept the certificate for a host, or for every host of a wildcard. */
export function covers({ leaf }: Identity, served: string): boolean {
  return leaf.checkHost(served.replace(/^\*/, 'any-other-name'), { partialWildcards: false }) !== undefined;
}

function readIdentity(context: ReadContext, given: IdentitySection, path: Path, label: string): Identity | undefined {
  const { certificate = '' } = given;
  const text = textOf(context, certificate, [...path, 'certificate']) ?? '';
  // HAProxy's own format has the key in the certificate's file.
  const [bundledKey] = (text.includes('CERTIFICATE-----') && PRIVATE_KEY.exec(text)) || [];
  const source = bundledKey ? text.replace(bundledKey, '') : certificate;
  const key = given.key ?? bundledKey;
  const [leaf, ...issuers] = source ? readChain(context, source, [...path, 'certificate']) : [];
  if (!source || (leaf && key === undefined)) {
    const remedy = 'For example: { certificate: tls.crt, key: { file: tls.key } }';
    context.error(path, 'a certificate needs both "certificate" and "key"', remedy);
  }
  if (!leaf || key === undefined) return undefined;
  const isFileName = typeof key === 'string' && FILE_NAME.test(key);
  // A reference to a secret is checked by the commands that resolve it.
  const pem = typeof key === 'string' ? (isFileName ? textOf(context, key, [...path, 'key']) : key) : undefined;
  const found = pem === undefined ? undefined : keyOf(leaf, pem);
  if (found && 'message' in found) context.error(path, found.message, found.remedy);
  const more = given.caCertificate ? readChain(context, given.caCertificate, [...path, 'caCertificate']) : [];
  return {
    label,
    place: context.placeOf(path),
    leaf,
    issuers: uniqueBy([leaf, ...issuers, ...more], ({ fingerprint256 }) => fingerprint256).slice(1),
    key: context.secret([...path, 'key'], isFileName ? { file: key } : key),
  };
}

/** Undefined for a file that cannot be read. Whoever needs it then names the cause. */
function textOf(context: ReadContext, source: string, path: Path): string | undefined {
  return source.includes('-----') ? source : attempt(() => decodeText(readUserFile(context.resolvePath(source, path))));
}
