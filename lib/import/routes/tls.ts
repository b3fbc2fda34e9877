import { secretOf } from '../secrets.ts';
import { Value } from '../value.ts';

// A block that was cut short is still a secret.
const PRIVATE_KEYS = /-----BEGIN [^-\n]*PRIVATE KEY-----[^]*?(?:-----END [^-\n]*-----|(?=-----BEGIN )|$)\s*/gi;

export function readTls(tls: Value, termination: string | undefined, keyName: string): object {
  if (termination === undefined) tls.fail('"termination" is missing', 'Write edge, passthrough or reencrypt.');
  if (termination === 'reencrypt' && !tls.at('destinationCACertificate').exists)
    tls.note(
      'OKD verifies these servers by its service CA, which the balancers do not have',
      'Set tls.destinationCACertificate to that CA.',
    );
  const certificate = splitPem(tls.at('certificate'));
  const ca = splitPem(tls.at('caCertificate'));
  const destinationCa = splitPem(tls.at('destinationCACertificate'));
  const bundled = certificate.text === undefined ? undefined : (certificate.keys[0] ?? ca.keys[0]);
  const key = tls.at('key').exists || !bundled ? tls.at('key') : bundled;
  for (const other of [certificate, ca, destinationCa].flatMap(({ keys }) => keys))
    if (other !== key) other.note('a private key in here is left out: the route does not need it');
  return {
    termination,
    insecureEdgeTerminationPolicy: tls.at('insecureEdgeTerminationPolicy').text(),
    certificate: certificate.text,
    key: secretOf(key, keyName.toUpperCase().replaceAll(/\W/g, '_').replace(/^\d/, '_$&')),
    caCertificate: ca.text,
    destinationCACertificate: destinationCa.text,
  };
}

/** What may be printed, and the private keys that were among it. */
function splitPem(field: Value): { text: string | undefined; keys: Value[] } {
  const whole = field.text()?.replaceAll('\r', '') ?? '';
  const rest = whole.replaceAll(PRIVATE_KEYS, '').trim();
  return {
    text: rest ? `${rest}\n` : undefined,
    keys: [...whole.matchAll(PRIVATE_KEYS)].map(([block]) => new Value(`${block.trim()}\n`, field.path, field.origin)),
  };
}
