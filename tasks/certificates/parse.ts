import { createPrivateKey, X509Certificate } from 'node:crypto';
import { createRequire } from 'node:module';
import type { AsnType } from 'asn1js';
import { attempt, decodeText } from '../../lib/task-api.ts';

/** The input holds something that must not be installed, or nothing that can be. */
export class CertificateError extends Error {
  readonly remedy: string;

  constructor(message: string, remedy: string) {
    super(message);
    this.remedy = remedy;
  }
}

/** The base64 of DER or of PEM, with no lines around it. */
export const BARE_BASE64 = /^\s*(MI|LS0t)[A-Za-z\d+/=\s]{50,}$/;

const SIGNED_DATA_OID = Buffer.from('06092a864886f70d010702', 'hex');
const SEQUENCE = 0x30;
const GET_A_WHOLE_COPY = 'Export the certificate again, or copy the whole file.';

/** Every certificate in a file, whatever it is called: PEM with any text around it, bare base64, DER or PKCS#7. */
export function parseCertificates(bytes: Buffer): X509Certificate[] {
  // Windows tools also write UTF-16 without a byte order mark; PEM is ASCII, so dropping the zero bytes decodes it.
  const text = decodeText(bytes).replaceAll('\0', '');
  // Secrets and kubeconfig files wrap a whole file in base64 once more.
  if (BARE_BASE64.test(text)) return parseCertificates(Buffer.from(text, 'base64'));
  if (/-----\s*BEGIN[A-Z\d ]* PRIVATE KEY/.test(text) || isPrivateKey(bytes)) {
    throw new CertificateError(
      'it holds a private key',
      'Nodes need only the certificate. Take the key out, and keep it secret.',
    );
  }
  const certificates = /-----(BEGIN|END)/.test(text) ? certificatesInPem(text) : certificatesInDer(bytes);
  if (certificates.length > 0) return certificates;
  throw new CertificateError(
    bytes.length === 0 ? 'it is empty' : 'it holds no certificate',
    'PEM, DER and PKCS#7 are read. For a .pfx or .p12 file: openssl pkcs12 -in FILE -nokeys -out ca.pem',
  );
}

/** Subject, fingerprint and expiry: what a person compares. */
export function describeCertificate(certificate: X509Certificate): string {
  return `${subjectOf(certificate)}; SHA-256 ${certificate.fingerprint256}; expires ${dayOf(certificate.validTo)}`;
}

export function subjectOf({ subject }: X509Certificate): string {
  // Node gives no text at all for an empty subject.
  return subject?.replaceAll('\n', ', ') || 'no subject';
}

export const SOON_DAYS = 30;

export function daysLeft({ validTo }: Pick<X509Certificate, 'validTo'>): number {
  return Math.floor((Date.parse(validTo) - Date.now()) / 86_400_000);
}

/** What is wrong with its dates, if anything. */
export function dateTrouble(certificate: X509Certificate): string | undefined {
  if (daysLeft(certificate) < 0) return `expired on ${dayOf(certificate.validTo)}`;
  if (daysLeft(certificate) < SOON_DAYS) return `expires on ${dayOf(certificate.validTo)}`;
  return Date.parse(certificate.validFrom) > Date.now()
    ? `is not valid before ${dayOf(certificate.validFrom)}`
    : undefined;
}

export function dayOf(date: string): string {
  return new Date(date).toISOString().slice(0, 10);
}

function certificatesInPem(file: string): X509Certificate[] {
  // A certificate that is commented out must not be trusted.
  const text = file.replaceAll(/^[ \t]*[#;].*/gm, '');
  const blocks = [...text.matchAll(/-----BEGIN ([A-Z\d #]+)-----([^-]*)-----END \1-----/g)];
  if ([/-----BEGIN/g, /-----END/g].some((mark) => text.match(mark)?.length !== blocks.length)) {
    throw new CertificateError('a PEM block in it is cut off', GET_A_WHOLE_COPY);
  }
  return blocks
    .filter(([, label = '']) => /(CERTIFICATE|PKCS ?#?7.*|CMS)$/.test(label))
    .flatMap(([, , body = '']) => {
      // A value copied out of JSON has its line breaks spelt out.
      const found = certificatesInDer(Buffer.from(body.replaceAll(/\\[rn]/g, ''), 'base64'));
      if (found.length === 0) throw new CertificateError('a PEM block in it is damaged', GET_A_WHOLE_COPY);
      return found;
    });
}

function certificatesInDer(der: Buffer): X509Certificate[] {
  if (der.subarray(0, 20).includes(SIGNED_DATA_OID)) return certificatesInPkcs7(der);
  const found: X509Certificate[] = [];
  let rest = der;
  for (let next = firstCertificate(rest); next; next = firstCertificate(rest)) {
    found.push(next);
    rest = rest.subarray(next.raw.length);
  }
  // OpenSSL's trusted form has a whole sequence of its own after the certificate.
  if (found.length > 0 && rest[0] === SEQUENCE) decodeBer(rest, 'its last certificate');
  return found;
}

function certificatesInPkcs7(der: Buffer): X509Certificate[] {
  const partsOf = (element?: AsnType): AsnType[] => (element?.valueBlock as { value?: AsnType[] })?.value ?? [];
  const [, content] = partsOf(decodeBer(der, 'its PKCS#7 data'));
  const [signedData] = partsOf(content);
  // RFC 5652, section 5.1: they are the field with the tag [0].
  const certificates = partsOf(signedData).find(({ idBlock }) => idBlock.tagNumber === 0);
  return partsOf(certificates).flatMap((part) => firstCertificate(Buffer.from(part.valueBeforeDecodeView)) ?? []);
}

function firstCertificate(der: Buffer): X509Certificate | undefined {
  return der[0] === SEQUENCE ? attempt(() => new X509Certificate(der)) : undefined;
}

// Node reads certificates by itself, so most runs never load the library.
function decodeBer(bytes: Buffer, what: string): AsnType {
  const { fromBER } = createRequire(import.meta.url)('asn1js') as typeof import('asn1js');
  const { offset, result } = fromBER(new Uint8Array(bytes), { maxNodes: 1_000_000, parseEmbedded: false });
  if (offset < 0) throw new CertificateError(`${what} is cut off or damaged`, GET_A_WHOLE_COPY);
  return result;
}

function isPrivateKey(key: Buffer): boolean {
  const types = ['pkcs8', 'pkcs1', 'sec1'] as const;
  return key[0] === SEQUENCE && types.some((type) => attempt(() => createPrivateKey({ key, format: 'der', type })));
}
