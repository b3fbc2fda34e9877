import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { p11KitTrouble } from '../../tasks/certificates/index.ts';
import { CertificateError, dateTrouble, parseCertificates } from '../../tasks/certificates/parse.ts';
import { makeCertificate, openssl, unusualCertificates } from '../support/certificates.ts';
import { problemsOf, render, warningsOf } from '../support/describe.ts';
import { scratchFolder } from '../support/scratch.ts';

const root = makeCertificate('Root');
const issuing = makeCertificate('Büro CA');
const both = root.pem + issuing.pem;
const pkcs7 = (...options) =>
  openssl(['crl2pkcs7', '-nocrl', '-certfile', root.file, '-certfile', issuing.file, ...options]);
const fingerprintsIn = (content) => parseCertificates(Buffer.from(content)).map(({ fingerprint256 }) => fingerprint256);
const trusting = (...caCertificates) => ({ nodes: [{ name: 'w-1', address: '192.0.2.16' }], caCertificates });
const installed = (inventory, files?, os?) => render(inventory, { files, facts: { 'w-1': { os } } })['w-1'];

describe('certificate input', () => {
  for (const [title, content] of Object.entries({
    'a bundle': both,
    'files joined without their final newlines': root.pem.trim() + issuing.pem.trim(),
    'CRLF after a byte order mark': `\uFEFF${both.replaceAll('\n', '\r\n')}`,
    'UTF-16': Buffer.from(`\uFEFF${both}`, 'utf16le'),
    'big-endian UTF-16': Buffer.from(`\uFEFF${both}`, 'utf16le').swap16(),
    'UTF-16 without a mark': Buffer.from(both, 'utf16le'),
    "openssl's text": openssl(['x509', '-text'], root.pem) + openssl(['x509', '-text'], issuing.pem),
    'a quoted mail': both.replaceAll(/^/gm, '> '),
    'a JSON string': JSON.stringify(both),
    'folded YAML': both.replaceAll('\n', ' '),
    "a Secret's base64": btoa(both),
    "OpenSSL's trusted form": openssl(['x509', '-addtrust', 'serverAuth'], root.pem) + issuing.pem,
    DER: Buffer.concat([root.der, issuing.der]),
    'PKCS#7 as DER': pkcs7('-outform', 'DER'),
    'PKCS#7 as BER, with open lengths': openssl(
      [
        'cms',
        '-sign',
        '-stream',
        '-outform',
        'DER',
        '-signer',
        root.file,
        '-inkey',
        join(scratchFolder({ key: root.key }), 'key'),
        '-certfile',
        issuing.file,
      ],
      'signed text',
    ),
    'PKCS#7 as PEM': pkcs7(),
    'PKCS#7 labelled as a certificate': String(pkcs7()).replaceAll('PKCS7', 'CERTIFICATE'),
    'PKCS#7 as bare base64': pkcs7('-outform', 'DER').toString('base64'),
  })) {
    it(`may be ${title}`, () =>
      expect(fingerprintsIn(content)).to.have.members([root.fingerprint, issuing.fingerprint]));
  }

  it('passes over a certificate that is commented out', () => {
    expect(fingerprintsIn(`${root.pem.replaceAll(/^(?=.)/gm, '# ')}${issuing.pem}`)).to.eql([issuing.fingerprint]);
  });

  const keyAsDer = openssl(['pkey', '-outform', 'DER'], root.key);
  for (const [title, content, message] of [
    ['a key beside the certificate', root.pem + root.key, 'private key'],
    ['an encrypted key', openssl(['pkey', '-aes128', '-passout', 'pass:secret'], root.key), 'private key'],
    ['a key as DER', keyAsDer, 'private key'],
    ['a key as base64', btoa(root.pem + root.key), 'private key'],
    ['a bundle that is cut off', both.slice(0, -40), 'cut off'],
    ['DER that is cut off', Buffer.concat([root.der, issuing.der]).subarray(0, -9), 'cut off'],
    ['PKCS#7 that is cut off', pkcs7('-outform', 'DER').subarray(0, -50), 'cut off'],
    ['a block that lost a line', root.pem.split('\n').toSpliced(3, 1).join('\n') + issuing.pem, 'damaged'],
    ["a proxy's error page", '<html>403</html>', 'no certificate'],
    ['empty', '', 'empty'],
  ] as const) {
    it(`is refused when it is ${title}`, () =>
      expect(() => fingerprintsIn(content)).to.throw(CertificateError, message));
  }

  it('is found in any text, at any line width and in any encoding', () => {
    const prose = fc.string({ unit: 'grapheme' }).filter((text) => !text.includes('-----'));
    const endings = fc.constantFrom('\n', '\r\n', '\r', ' \n', '\n    ');
    fc.assert(
      fc.property(
        prose,
        prose,
        fc.integer({ min: 4, max: 999 }),
        endings,
        fc.constantFrom('utf8', 'utf16le', 'latin1'),
        (before, after, width, ending, encoding) => {
          const lines = root.body.match(new RegExp(`.{1,${width}}`, 'g'));
          const text = [before, '-----BEGIN CERTIFICATE-----', ...lines, '-----END CERTIFICATE-----', after].join(
            ending,
          );
          expect(fingerprintsIn(Buffer.from(text, encoding))).to.eql([root.fingerprint]);
        },
      ),
    );
  });

  it('gives certificates or a clear error, whatever bytes are damaged', () => {
    const inputs = fc.constantFrom(Buffer.from(both), root.der, pkcs7('-outform', 'DER'));
    fc.assert(
      fc.property(inputs, fc.nat(900), fc.nat(900), fc.uint8Array(), (input, start, length, noise) => {
        try {
          return (
            fingerprintsIn(Buffer.concat([input.subarray(0, start), noise, input.subarray(start + length)])).length > 0
          );
        } catch (error) {
          return error instanceof CertificateError;
        }
      }),
      { numRuns: 300 },
    );
  });
});

describe('caCertificates', () => {
  it('gives one canonical file a certificate, however often and in whatever form it is listed', () => {
    const files = {
      'certs/a.crt': root.der,
      'certs/old/b.txt': both.trim(),
      'certs/README.md': 'notes',
      'certs/.keep': '',
    };
    const written = installed(trusting('certs', issuing.pem, root.body, btoa(root.pem)), files);
    expect(Object.values(written)).to.have.members([root.pem, issuing.pem]);
    expect(written).to.eql(installed(trusting(both)));
  });

  for (const [title, source, files, problem] of [
    ['a missing file', 'gone.pem', {}, /^inventory.yaml:\d+.*cannot read .*gone.pem/],
    ['an empty folder', 'certs', { 'certs/.keep': '' }, /is empty.*caCertificates: \[\]/],
    [
      'a stray file in a folder',
      'certs',
      { 'certs/a.pem': root.pem, 'certs/a.key': root.key },
      /a.key: it holds a private key/,
    ],
    ['an inline key', root.key, {}, /the inline text: it holds a private key/],
  ] as const) {
    it(`refuses ${title}`, () => {
      expect(problemsOf(trusting(source), files).join())
        .to.match(problem)
        .and.not.include(root.key.split('\n')[1]);
    });
  }

  it("warns about a server's certificate and one that expires soon, and not about a good one", () => {
    expect(warningsOf(trusting(root.file))).to.eql([]);
    const warnings = warningsOf(trusting(makeCertificate('Site', { isCa: false, days: 10 }).file)).join();
    expect(warnings).to.include('CN=Site is no CA certificate').and.include('CN=Site expires on');
  });

  it('words dates in the past and in the future', () => {
    expect(dateTrouble({ validTo: 'Mar  1 00:00:00 2020 GMT' })).to.equal('expired on 2020-03-01');
    const dates = { validFrom: 'Mar  1 00:00:00 2998 GMT', validTo: 'Mar  1 00:00:00 2999 GMT' };
    expect(dateTrouble(dates)).to.equal('is not valid before 2998-03-01');
  });

  for (const [release, path] of Object.entries({
    'ubuntu debian': '/usr/local/share/ca-certificates/*.crt',
    'almalinux rhel centos fedora': '/etc/pki/ca-trust/source/anchors/*.crt',
    rhcos: '/etc/pki/ca-trust/source/anchors/*.crt',
    'sles suse': '/etc/pki/trust/anchors/*.pem',
    'flatcar coreos': '/etc/ssl/certs/*.pem',
  })) {
    it(`goes to ${path} on ${release}`, () => {
      const [written] = Object.keys(installed(trusting(root.file), {}, release.split(' ')));
      expect(written.replace(/provision-ca-[\da-f]{16}/, '*')).to.equal(path);
    });
  }

  it('refuses an unknown system', () => {
    expect(() => installed(trusting(root.file), {}, ['nixos'])).to.throw('"nixos" is unknown');
  });
});

// test/lab/rpm compares these answers with the real program.
describe('p11-kit', () => {
  it('takes only authorities for servers', () => {
    const taken = Object.entries(unusualCertificates()).filter(
      ([, { der }]) => !p11KitTrouble(parseCertificates(der)[0]),
    );
    expect(taken.map(([title]) => title)).to.include.members([
      'a CA that may not sign',
      'a CA for servers',
      'a CA for any purpose',
    ]);
    expect(taken.map(([title]) => title).join()).not.to.match(/leaf|no basic|clients/);
  });

  it('makes a self-signed leaf an error on the systems that use it', () => {
    const inventory = trusting(makeCertificate('Leaf', { isCa: false }).file);
    expect(Object.keys(installed(inventory, {}, ['debian']))).to.have.length(1);
    for (const system of ['rhel', 'suse'])
      expect(() => installed(inventory, {}, [system])).to.throw(/CN=Leaf is no CA certificate, so p11-kit/);
  });
});
