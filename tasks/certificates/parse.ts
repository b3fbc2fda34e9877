import { createPrivateKey, X509Certificate } from 'node:crypto';
import { decodeText } from '../../lib/task-api.ts';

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
  const text = decodeUnmarked(bytes);
  // Secrets and kubeconfig files wrap a whole file in base64 once more.
  if (BARE_BASE64.test(text)) return parseCertificates(Buffer.from(text, 'base64'));
  if (/-----\s*BEGIN[A-Z\d ]* PRIVATE KEY/.test(text) || isPrivateKey(bytes)) {
    throw new CertificateError(
      'it holds a private key',
      'Nodes need only the certificate. Take the key out, and keep it secret.',
    );
  }
  const certificates = (/-----(BEGIN|END)/.test(text) ? pemBlocks(text) : [bytes]).flatMap(certificatesIn);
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

export function daysLeft({ validTo }: X509Certificate): number {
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

// Windows tools also write UTF-16 without a byte order mark; PEM is ASCII, so dropping the zero bytes decodes it.
function decodeUnmarked(bytes: Buffer): string {
  return decodeText(bytes).replaceAll('\0', '');
}

function pemBlocks(file: string): Buffer[] {
  // A certificate that is commented out must not be trusted.
  const text = file.replaceAll(/^[ \t]*[#;].*/gm, '');
  const blocks = [...text.matchAll(/-----BEGIN ([A-Z\d #]+)-----([^-]*)-----END \1-----/g)];
  if ([/-----BEGIN/g, /-----END/g].some((mark) => text.match(mark)?.length !== blocks.length)) {
    throw new CertificateError('a PEM block in it is cut off', GET_A_WHOLE_COPY);
  }
  return blocks
    .filter(([, label = '']) => /(CERTIFICATE|PKCS ?#?7.*|CMS)$/.test(label))
    .map(([, , body = '']) => {
      // A value copied out of JSON has its line breaks spelt out.
      const der = Buffer.from(body.replaceAll(/\\[rn]/g, ''), 'base64');
      if (certificatesIn(der).length === 0)
        throw new CertificateError('a PEM block in it is damaged', GET_A_WHOLE_COPY);
      return der;
    });
}

// Certificates are always DER, also inside the BER that PKCS#7 may be, so they can be found by their headers alone.
function certificatesIn(der: Buffer): X509Certificate[] {
  const isPkcs7 = der.subarray(0, 20).includes(SIGNED_DATA_OID);
  if (isPkcs7 && (sequenceAt(der, 0)?.end ?? 0) > der.length)
    throw new CertificateError('its PKCS#7 data is cut off', GET_A_WHOLE_COPY);
  const found: X509Certificate[] = [];
  for (let offset = 0; offset < der.length; ) {
    const certificate = certificateAt(der, offset);
    if (!certificate && !isPkcs7) {
      if (found.length > 0 && (sequenceAt(der, offset)?.end ?? 0) > der.length)
        throw new CertificateError('its last certificate is cut off', GET_A_WHOLE_COPY);
      break;
    }
    if (certificate) found.push(certificate);
    offset += certificate?.raw.length ?? 1;
  }
  return found;
}

function certificateAt(der: Buffer, offset: number): X509Certificate | undefined {
  const { start = 0, end = Infinity } = sequenceAt(der, offset) ?? {};
  if (end > der.length || der[start] !== SEQUENCE) return undefined;
  try {
    return new X509Certificate(der.subarray(offset, end));
  } catch {
    return undefined;
  }
}

function sequenceAt(der: Buffer, offset: number): { start: number; end: number } | undefined {
  const lengthBytes = (der[offset + 1] ?? 0) - 0x80;
  const start = offset + 2 + lengthBytes;
  if (der[offset] !== SEQUENCE || lengthBytes < 1 || lengthBytes > 3 || start > der.length) return undefined;
  return { start, end: start + der.readUIntBE(offset + 2, lengthBytes) };
}

function isPrivateKey(key: Buffer): boolean {
  return (
    key[0] === SEQUENCE &&
    (['pkcs8', 'pkcs1', 'sec1'] as const).some((type) => {
      try {
        return Boolean(createPrivateKey({ key, format: 'der', type }));
      } catch {
        return false;
      }
    })
  );
}
