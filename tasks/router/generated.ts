// The default certificate of routers that were given none: made once, kept on the balancers and read back from them.
import { createPrivateKey, generateKeyPairSync, randomBytes, sign, X509Certificate } from 'node:crypto';
import { attempt, defineFact, type Fact, field, mapProbe, readFile } from '../../lib/task-api.ts';

const NAME = 'provision router';
const YEARS = 10;
const SHA256_WITH_RSA = Buffer.from('300d06092a864886f70d01010b0500', 'hex');
const COMMON_NAME = Buffer.from('0603550403', 'hex');
const ALTERNATIVE_NAMES = Buffer.from('0603551d11', 'hex');

export function generatedFact(path: string): Fact<string> {
  return defineFact({
    name: 'router-certificate',
    schema: field.text({ minLength: 0, verbatim: true }),
    probe: mapProbe(readFile(path), (found) => (found && startOf(String(found.content)) ? String(found.content) : '')),
    assume: () => 'SECRET.generated_certificate\n',
  });
}

/** The oldest, so that balancers that got different ones while they could not see each other agree again. */
export function oldestOf(found: string[]): string | undefined {
  return found.filter(Boolean).toSorted((a, b) => startOf(a) - startOf(b) || (a < b ? -1 : 1))[0];
}

/** A self-signed certificate and its key, as PEM. RSA, since every cipher profile has suites for it. */
export function generateCertificate(hosts: string[]): string {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const name = sequence(der(0x31, sequence(COMMON_NAME, der(0x0c, Buffer.from(NAME)))));
  const names = sequence(...[...hosts, 'router.invalid'].map((host) => der(0x82, Buffer.from(host))));
  const day = 86_400_000;
  const body = sequence(
    der(0xa0, der(0x02, Buffer.of(2))),
    der(0x02, Buffer.of(1), randomBytes(15)),
    SHA256_WITH_RSA,
    name,
    // From yesterday, for clients whose clocks are behind.
    sequence(time(Date.now() - day), time(Date.now() + YEARS * 365 * day)),
    name,
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(sequence(ALTERNATIVE_NAMES, der(0x04, names)))),
  );
  const certificate = sequence(body, SHA256_WITH_RSA, der(0x03, Buffer.of(0), sign('sha256', body, privateKey)));
  return new X509Certificate(certificate).toString() + String(privateKey.export({ type: 'pkcs8', format: 'pem' }));
}

/** 0 for what is damaged or expired, and so must be replaced. */
function startOf(pem: string): number {
  const certificate = attempt(() => new X509Certificate(pem));
  if (!certificate || !attempt(() => certificate.checkPrivateKey(createPrivateKey(pem)))) return 0;
  return Date.parse(certificate.validTo) > Date.now() ? Date.parse(certificate.validFrom) : 0;
}

function time(milliseconds: number): Buffer {
  const digits = `${new Date(milliseconds).toISOString().replaceAll(/\D/g, '').slice(0, 14)}Z`;
  return digits < '2050' ? der(0x17, Buffer.from(digits.slice(2))) : der(0x18, Buffer.from(digits));
}

function sequence(...parts: Buffer[]): Buffer {
  return der(0x30, ...parts);
}

function der(tag: number, ...parts: Buffer[]): Buffer {
  const body = Buffer.concat(parts);
  const { length } = body;
  const size = length < 0x80 ? [length] : length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
  return Buffer.concat([Buffer.of(tag, ...size), body]);
}
