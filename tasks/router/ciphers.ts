import type { RouterSection } from './schema.ts';

const MODERN = 'ECDHE+AESGCM:ECDHE+CHACHA20:ECDHE+AES+SHA384:ECDHE+AES+SHA256';
const INTERMEDIATE = `${MODERN}:DHE+aRSA+AESGCM:ECDHE+AES+SHA1:DHE+aRSA+AES:kRSA+AESGCM:kRSA+AES:!AESCCM`;
const PROFILES = new Map([
  ['modern', `ssl-min-ver TLSv1.2 ciphers ${MODERN}`],
  ['intermediate', `ssl-min-ver TLSv1.2 ciphers ${INTERMEDIATE}`],
  // OpenSSL 3 allows the signatures of TLS 1.0 and 1.1 only at security level 0.
  ['old', `ssl-min-ver TLSv1.0 ciphers ${INTERMEDIATE}:HIGH:3DES:!aNULL:!eNULL:!MD5:!PSK:!SRP:@SECLEVEL=0`],
]);

/** The options of a TLS listener. OpenSSL keeps the suites of TLS 1.3, whose names start with TLS_, apart. */
export function cipherOptions(ciphers: RouterSection['ciphers'] = 'intermediate'): string {
  const listed = [ciphers].flat().join(':');
  const names = listed.split(':');
  const suites = names.filter((name) => name.startsWith('TLS_')).join(':');
  const older = names.filter((name) => !name.startsWith('TLS_')).join(':');
  const options = [
    older ? `ssl-min-ver TLSv1.2 ciphers ${older}` : 'ssl-min-ver TLSv1.3',
    suites && `ciphersuites ${suites}`,
  ];
  return PROFILES.get(listed.toLowerCase()) ?? options.filter(Boolean).join(' ');
}
