import { expect } from 'chai';
import { certificateIn, makeCertificate } from '../support/certificates.ts';
import { changesOf, provision, provisionJson, statusesOf, succeed } from '../support/cli.ts';
import { inventoryFile } from '../support/scratch.ts';
import { attachLab } from './harness/index.ts';
import { failureOf, filesOf, proxyInventory, SITE } from './support/proxy.ts';

const lab = attachLab();
const NODE = 'w-1';
const BUNDLE = '/etc/ssl/certs/ca-certificates.crt';
const corporate = certificateIn(lab.caFile);
const next = makeCertificate('Next CA');
const trusting = (...caCertificates) => proxyInventory([NODE], { caCertificates });
const read = async (path) => (await lab.exec(NODE, `cat ${path}`)).stdout;
const holds = async (bundle, { body }) => (await read(bundle)).replaceAll('\n', '').includes(body);
const curl = () => lab.exec(NODE, `curl -sS -x ${lab.proxyUrl} ${SITE}`, { reject: false });

describe('CA certificates', () => {
  describe("in Debian's trust store", () => {
    let bareBundle;
    before(async () => {
      await lab.reset([NODE]);
      bareBundle = await read(BUNDLE);
      await succeed('task proxy', trusting());
    });

    it('are planned by subject, fingerprint and expiry', async () => {
      const { stdout } = await provision('plan', trusting(corporate.file));
      expect(stdout).to.match(new RegExp(`CN=Lab Corporate CA; SHA-256 ${corporate.fingerprint}; expires \\d{4}-`));
      expect(stdout).not.to.include(corporate.body.slice(0, 40));
    });

    it('reach a runtime that has cached the old store, from DER and from Windows text', async () => {
      expect((await lab.pull(NODE)).message).to.include('x509');
      const files = { 'root.crt': corporate.der, 'next.pem': next.pem.trim().replaceAll('\n', '\r\n') };
      await succeed('apply', inventoryFile(trusting(...Object.keys(files)), files));
      expect(await lab.pull(NODE)).to.include({ ok: true });
      expect((await curl()).stdout).to.equal('www.corp.test');
      expect(await holds(BUNDLE, next)).to.equal(true);
      expect(await read(BUNDLE))
        .to.include(bareBundle)
        .and.not.match(/\r|------/);
    });

    it('lose the old one in a rotation, also in the running runtime', async () => {
      const report = await succeed('apply', trusting(next.file));
      expect(changesOf(report, NODE)).to.include('restart containerd');
      expect(JSON.stringify(report.notes))
        .to.match(/drops the CA .*Lab Corporate CA/)
        .and.not.include('Next CA');
      expect([await holds(BUNDLE, corporate), await holds(BUNDLE, next)]).to.eql([false, true]);
      expect((await curl()).exitCode).to.equal(60);
      expect((await lab.pull(NODE)).message).to.include('x509');
    });

    it('come back when the bundle has lost them [long]', async () => {
      await lab.exec(NODE, `cat >${BUNDLE}`, { input: `${bareBundle}\n` });
      expect(changesOf(await succeed('apply', trusting(next.file)), NODE)).to.include('restart containerd');
      expect(await holds(BUNDLE, next)).to.equal(true);
    });

    it('leave nothing behind with `[]` [long]', async () => {
      await succeed('apply', trusting());
      expect(await read(BUNDLE)).to.equal(bareBundle);
      const left = "find /etc/ssl /usr/local/share -xtype l -o -name 'provision-*'";
      expect((await lab.exec(NODE, left)).stdout).to.equal('');
    });
  });

  describe('in trouble [long]', () => {
    beforeEach(() => lab.reset([NODE]));

    it("leave someone else's copy of the same certificate trusted", async () => {
      await lab.exec(NODE, 'cat >/usr/local/share/ca-certificates/theirs.crt', { input: corporate.pem });
      await succeed('task ca-cert', trusting(corporate.file));
      await succeed('task ca-cert', trusting());
      expect((await curl()).exitCode).to.equal(0);
    });

    it('inherit nothing from a rebuild that a power cut has ended', async () => {
      await lab.exec(NODE, `cat >${BUNDLE}.new`, { input: corporate.pem });
      await succeed('task ca-cert', trusting(next.file));
      expect([await holds(BUNDLE, corporate), await holds(BUNDLE, next)]).to.eql([false, true]);
      expect((await curl()).exitCode).to.equal(60);
    });

    it('are taken back when the rebuilt bundle lacks them', async () => {
      await lab.exec(NODE, 'ln -sf /bin/true /usr/sbin/update-ca-certificates');
      const report = await provisionJson('task ca-cert', trusting(corporate.file));
      expect(statusesOf(report)).to.eql({ [NODE]: 'rolled-back' });
      expect(failureOf(report)).to.include('lacks');
      expect((await lab.exec(NODE, 'ls /usr/local/share/ca-certificates')).stdout).to.equal('');
    });

    it('refuse an unknown system before any change', async () => {
      await lab.exec(NODE, 'rm /etc/os-release; echo ID=plan9 >/etc/os-release');
      const before = filesOf(NODE);
      expect(failureOf(await provisionJson('apply', trusting(corporate.file)))).to.include('"plan9" is unknown');
      expect(filesOf(NODE)).to.eql(before);
    });
  });

  // A Debian node with the other system's os-release and folders, a read-only /usr, and a stand-in for its rebuild program.
  describe('on the layout of [long]', () => {
    const gather = (anchors, bundle) =>
      `cat /usr/share/vendor.pem ${anchors} >${bundle}.new 2>/dev/null; mv ${bundle}.new ${bundle}`;
    const LAYOUTS = {
      'Fedora CoreOS': {
        release: 'ID=fedora\nVARIANT_ID=coreos',
        program: 'update-ca-trust',
        anchors: '/etc/pki/ca-trust/source/anchors/*',
        bundle: '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
      },
      Flatcar: {
        release: 'ID=flatcar\nID_LIKE=coreos',
        program: 'update-ca-certificates',
        anchors: '/etc/ssl/certs/*.pem',
        bundle: BUNDLE,
      },
    };

    for (const [system, { release, program, anchors, bundle }] of Object.entries(LAYOUTS)) {
      it(`${system} are installed and rotated`, async () => {
        await lab.reset([NODE]);
        await lab.exec(
          NODE,
          `set -e; mv ${BUNDLE} /usr/share/vendor.pem; rm -r /etc/ssl/certs /etc/os-release /usr/sbin/update-ca-certificates
          mkdir -p "$(dirname '${anchors}')" "$(dirname ${bundle})"; ln -s /usr/share/vendor.pem ${bundle}
          echo '${release}' >/etc/os-release
          cat >/usr/sbin/${program}; chmod +x /usr/sbin/${program}
          mount --bind -o ro /usr /usr`,
          { input: `#!/bin/sh\n${gather(anchors, bundle)}\n` },
        );
        await succeed('apply', trusting(corporate.file));
        await lab.exec(NODE, `curl -fsS --cacert ${bundle} -x ${lab.proxyUrl} ${SITE}`);
        expect(await succeed('plan', trusting(corporate.file))).to.include({ changed: false });

        const guarded = proxyInventory([NODE], { proxy: { testUrls: SITE }, caCertificates: [next.file] });
        if (bundle === BUNDLE) expect(failureOf(await provisionJson('apply', guarded))).to.include('works today');
        expect(JSON.stringify((await succeed('apply', trusting(next.file))).notes)).to.include('testUrls is empty');
        expect([await holds(bundle, corporate), await holds(bundle, next)]).to.eql([false, true]);
        expect(await read(bundle)).to.include(await read('/usr/share/vendor.pem'));
      });
    }
  });
});

describe('a registry mirror [long]', () => {
  const mirrored = (registryMirrors) => proxyInventory([NODE], { caCertificates: undefined, registryMirrors });
  const url = 'https://mirror.corp.test:5443';
  let config;
  before(async () => {
    await lab.reset([NODE]);
    config = await read('/etc/containerd/config.toml');
  });

  it('is not trusted without its CA', async () => {
    await succeed('apply', mirrored({ 'registry.corp.test': url }));
    expect((await lab.pull(NODE)).message).to.include('x509');
  });

  it('serves pulls past the decrypting proxy, with no restart and no trust beyond containerd', async () => {
    const inventory = mirrored({ 'registry.corp.test': { url, ca: lab.mirrorCaFile } });
    expect(changesOf(await succeed('apply', inventory), NODE)).not.to.include('restart containerd');
    const since = lab.proxyLog().length;
    expect(await lab.pull(NODE)).to.include({ ok: true });
    expect(lab.proxyLog().slice(since).join('\n')).not.to.include('mirror.corp.test');
    expect((await lab.exec(NODE, `curl -s ${url}/v2/`, { reject: false })).exitCode).to.equal(60);
    expect(await succeed('plan', inventory)).to.include({ changed: false });
  });

  it('takes a URL with the API root in its path', async () => {
    await succeed('apply', mirrored({ 'registry.corp.test': { url: `${url}/v2`, ca: lab.mirrorCaFile } }));
    expect(await lab.pull(NODE)).to.include({ ok: true });
  });

  it('is removed by `{}`', async () => {
    await succeed('apply', mirrored({}));
    expect((await lab.pull(NODE)).message).to.include('x509');
    expect(await read('/etc/containerd/config.toml')).to.equal(config);
    expect((await lab.exec(NODE, 'find /etc/containerd -type f')).stdout).to.equal('/etc/containerd/config.toml');
  });
});
