import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './scratch.ts';

export function openssl(args, input?) {
  return execFileSync('openssl', args, { input, stdio: 'pipe' });
}

/** A new self-signed certificate. `file` holds its PEM, and `body` is its base64 on one line. */
export function makeCertificate(name, { days = 365, isCa = true } = {}) {
  const folder = scratchFolder();
  const [file, keyFile] = ['certificate.pem', 'key.pem'].map((base) => join(folder, base));
  const fixed = 'req -config /dev/null -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -utf8'.split(' ');
  const role = `basicConstraints=critical,CA:${isCa ? 'TRUE' : 'FALSE'}`;
  openssl([...fixed, '-days', String(days), '-subj', `/CN=${name}`, '-addext', role, '-out', file, '-keyout', keyFile]);
  return { ...certificateIn(file), key: readFileSync(keyFile, 'utf8') };
}

export function certificateIn(file) {
  const pem = readFileSync(file, 'utf8');
  const { raw, fingerprint256 } = new X509Certificate(pem);
  return { file, pem, der: raw, body: raw.toString('base64'), fingerprint: fingerprint256 };
}

/** Self-signed certificates at the edge of what counts as a CA for servers. */
export function unusualCertificates() {
  const ca = 'basicConstraints=critical,CA:TRUE';
  return {
    'a leaf': selfSigned('basicConstraints=CA:FALSE'),
    'no basic constraints': selfSigned('keyUsage=keyCertSign'),
    'version 1': selfSigned(),
    'a CA that may not sign': selfSigned(ca, 'keyUsage=digitalSignature'),
    'a CA for servers': selfSigned(ca, 'extendedKeyUsage=clientAuth,serverAuth'),
    'a CA for clients': selfSigned(ca, 'extendedKeyUsage=clientAuth'),
    'a CA for any purpose': selfSigned(ca, 'extendedKeyUsage=anyExtendedKeyUsage'),
  };
}

function selfSigned(...extensions) {
  const folder = scratchFolder({ extensions: extensions.join('\n') });
  const [file, key] = ['certificate.pem', 'key.pem'].map((base) => join(folder, base));
  const fixed = 'req -config /dev/null -new -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=Odd';
  const request = openssl([...fixed.split(' '), '-keyout', key]);
  const more = extensions.length > 0 ? ['-extfile', join(folder, 'extensions')] : [];
  openssl(['x509', '-req', '-days', '365', '-signkey', key, '-out', file, ...more], request);
  return certificateIn(file);
}
