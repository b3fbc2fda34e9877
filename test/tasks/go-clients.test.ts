import { X509Certificate } from 'node:crypto';
import { join } from 'node:path';
import { expect } from 'chai';
import { goTroubles } from '../../tasks/certificates/go-clients.ts';
import { openssl } from '../support/certificates.ts';
import { warningsOf } from '../support/describe.ts';
import { scratchFolder } from '../support/scratch.ts';

const curve = (name) => `-newkey ec -pkeyopt ec_paramgen_curve:${name}`;

/** `patch` replaces bytes, which spoils only the signature. No client checks that of a root. */
function authority({ key = curve('P-256'), serial = '1', extension = '', patch = ['', ''] } = {}) {
  const folder = scratchFolder({
    config: `[req]\nstring_mask=default\n[own]\nbasicConstraints=critical,CA:TRUE\n${extension}\n[name]\nO=Corp\n`,
  });
  const flags = `req -x509 -nodes -days 365 -outform DER -extensions own -subj /CN=Corp-Root -set_serial ${serial} ${key}`;
  const der = openssl([...flags.split(' '), '-config', join(folder, 'config'), '-keyout', join(folder, 'key')]);
  return new X509Certificate(Buffer.from(der.toString('latin1').replaceAll(...patch), 'latin1'));
}

describe('a certificate that Go rejects', () => {
  for (const [reason, options] of [
    ['negative serial number', { serial: '-5' }],
    ['negative serial number', { serial: '-0x7fffffffffffffffffffffff' }],
    ['wrongly encoded name', { patch: ['Corp-Root', 'Corp_Root'] }],
    ['one of the curves', { key: curve('brainpoolP256r1') }],
    ['one of the curves', { key: `${curve('P-256')} -pkeyopt ec_param_enc:explicit` }],
    ['Ed448', { key: '-newkey ed448' }],
    ['RSA-PSS', { key: '-newkey rsa-pss' }],
    ['subject key identifier', { extension: 'subjectKeyIdentifier=critical,hash' }],
    ['authority key identifier', { extension: 'authorityKeyIdentifier=critical,issuer:always' }],
    ['authority information access', { extension: 'authorityInfoAccess=critical,OCSP;URI:http://a.test' }],
    ['directory name', { extension: 'nameConstraints=critical,permitted;DNS:a.test,permitted;dirName:name' }],
    [
      'an extension twice',
      { extension: '1.2.3.4=DER:0500\n1.2.3.5=DER:0500', patch: ['\x2a\x03\x05', '\x2a\x03\x04'] },
    ],
  ] as [string, object][]) {
    it(`is found by: ${reason}`, () => {
      const troubles = goTroubles(authority(options));
      expect(troubles).to.have.length(1);
      expect(troubles[0]).to.include(reason);
    });
  }

  it('is not seen in one that Go accepts', () => {
    for (const options of [
      { serial: '0' },
      { serial: '0xff00' },
      { key: '-newkey ed25519' },
      {
        key: curve('P-384'),
        extension: 'nameConstraints=critical,permitted;DNS:a.test,excluded;IP:10.0.0.0/255.0.0.0',
      },
      { extension: 'nameConstraints=permitted;dirName:name' },
    ])
      expect(goTroubles(authority(options))).to.eql([]);
  });

  it("gets a warning as a CA, and as a mirror's", () => {
    const pem = String(authority({ serial: '-5' }));
    const warnings = warningsOf({
      nodes: [{ name: 'w-1', address: '192.0.2.16', roles: ['worker'] }],
      caCertificates: [pem],
      registryMirrors: { 'docker.io': { url: 'https://mirror.example.test', ca: pem } },
    });
    expect(warnings).to.have.length(2);
    for (const warning of warnings)
      expect(warning).to.include('CN=Corp-Root has a negative serial number, which Go 1.23');
  });
});
