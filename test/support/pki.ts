import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from './scratch.ts';

const CONFIG = `[ca]
default_ca = own
[own]
database = index
serial = serial
new_certs_dir = .
certificate = ca.crt
private_key = ca.key
default_md = sha256
default_days = 365
default_crl_days = 30
unique_subject = no
copy_extensions = copy
policy = any
[any]
organizationName = optional
commonName = supplied
`;
const EC = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256'];

/** A new CA. `file` is its certificate. */
export function makeAuthority(name) {
  const folder = scratchFolder({ config: CONFIG, index: '', serial: '1000' });
  const openssl = (...args) => execFileSync('openssl', args, { cwd: folder, stdio: 'pipe' });
  const request = (base, subject, ...more) =>
    openssl('req', '-config', '/dev/null', '-nodes', '-subj', subject, '-keyout', `${base}.key`, ...more);
  request(
    'ca',
    `/CN=${name}`,
    ...EC,
    '-x509',
    '-days',
    '365',
    '-addext',
    'basicConstraints=critical,CA:TRUE',
    '-out',
    'ca.crt',
  );
  let issued = 0;
  return {
    file: join(folder, 'ca.crt'),

    /** Gives the paths of the certificate, the key and both in one file, and `given` for an inventory. */
    issue(commonName, { hosts = [commonName], organization = 'Lab', isRsa = false, isExpired = false } = {}) {
      const base = join(folder, String(++issued));
      const names = `subjectAltName=${hosts.map((host) => `DNS:${host}`).join(',')}`;
      const keyType = isRsa ? ['-newkey', 'rsa:2048'] : EC;
      request(base, `/O=${organization}/CN=${commonName}`, ...keyType, '-new', '-addext', names, '-out', 'request');
      const dates = isExpired ? ['-startdate', '20200101000000Z', '-enddate', '20210101000000Z'] : [];
      openssl('ca', '-config', 'config', '-batch', '-notext', ...dates, '-in', 'request', '-out', `${base}.crt`);
      const [certificate, key, bundle] = ['crt', 'key', 'pem'].map((end) => `${base}.${end}`);
      writeFileSync(bundle, readFileSync(certificate, 'utf8') + readFileSync(key, 'utf8'));
      return { certificate, key, bundle, given: { certificate, key: { file: key } } };
    },

    /** Gives the path of the revocation list. */
    revoke({ certificate }) {
      openssl('ca', '-config', 'config', '-revoke', certificate);
      openssl('ca', '-config', 'config', '-gencrl', '-out', 'ca.crl');
      return join(folder, 'ca.crl');
    },
  };
}
