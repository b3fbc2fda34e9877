import { expect } from 'chai';
import { certificateIn, makeCertificate, unusualCertificates } from '../../support/certificates.ts';
import { provisionJson, statusesOf, succeed } from '../../support/cli.ts';
import { failureOf, logged, SITE, withLogin } from '../support/proxy.ts';
import { lab, type SYSTEMS } from './support.ts';

export function trust(system: (typeof SYSTEMS)[number]) {
  const { run, node, address, anchors, bundle, rebuild } = system;
  const corporate = certificateIn(lab.caFile);
  const trusting = (...certificates) => system.inventory({ caCertificates: certificates.map(({ file }) => file) });
  const read = async () => (await run(`cat ${bundle}`)).stdout;
  const holds = async ({ body }) => (await read()).replaceAll('\n', '').includes(body);
  const pull = () => run(`bash -lc 'podman pull ${lab.image}'`, { reject: false });
  let bare;
  before(async () => {
    await system.reset();
    bare = await read();
  });

  it('let podman pull through the proxy, with its login', async () => {
    await lab.setProxyLogin('svc', 'p@ss');
    const proxy = withLogin('svc', 'p@ss');
    await succeed('apply', system.inventory({ proxy, caCertificates: [] }));
    expect((await pull()).stderr).to.include('x509');
    await succeed('apply', system.inventory({ proxy }));
    const since = lab.proxyLog().length;
    const pulled = await pull();
    expect(pulled.exitCode, pulled.stderr).to.equal(0);
    expect(await logged('lab/tiny/blobs', since)).to.eql({ client: address, status: 200, user: 'svc' });
    expect(await succeed('plan', system.inventory({ proxy }))).to.include({ changed: false });
    await succeed('check', system.inventory({ proxy: { ...proxy, testUrls: SITE } }));
  });

  it('are rotated, though not while a test URL needs the old one, and leave the bundle as it was', async () => {
    const next = makeCertificate('Next CA');
    const guarded = system.inventory({ proxy: { testUrls: SITE }, caCertificates: [next.file] });
    expect(failureOf(await provisionJson('apply', guarded))).to.include('works today');
    await succeed('apply', trusting(next));
    expect([await holds(corporate), await holds(next)]).to.eql([false, true]);
    expect((await pull()).stderr).to.include('x509');
    await succeed('apply', trusting());
    expect(await read()).to.equal(bare);
  });

  it('are refused by the plan exactly when p11-kit would leave them out', async () => {
    for (const [title, certificate] of Object.entries(unusualCertificates())) {
      await run(`cat >${anchors}/trial.pem; ${rebuild}`, { input: certificate.pem });
      const isExtracted = await holds(certificate);
      await run(`rm ${anchors}/trial.pem; ${rebuild}`);
      const report = await provisionJson('plan', trusting(certificate));
      expect(report.ok, title).to.equal(isExtracted);
      if (!isExtracted) expect(failureOf(report)).to.include('p11-kit');
    }
  });

  it("may come with a server's certificate that one of them has issued", async () => {
    const server = certificateIn(lab.caFile.replace('corporate-ca', 'sites'));
    await succeed('apply', trusting(server, corporate));
    expect(await succeed('plan', trusting(server, corporate))).to.include({ changed: false });
    await succeed('check', trusting(server, corporate));
    await succeed('apply', trusting());
  });

  for (const [title, path, input, testUrls] of [
    ['as PEM', `${anchors}/theirs.crt`, corporate.pem, SITE],
    ['as DER', `${anchors}/theirs.cer`, corporate.der],
    ['by `trust anchor`', '/run/theirs.pem', corporate.pem],
  ] as const) {
    it(`leave a copy trusted that someone else installed ${title}`, async () => {
      await run(`cat >${path}; [ ! -e /run/theirs.pem ] || trust anchor /run/theirs.pem; ${rebuild}`, { input });
      await succeed('apply', trusting(corporate));
      await succeed('apply', system.inventory({ proxy: { testUrls }, caCertificates: [] }));
      expect(await holds(corporate)).to.equal(true);
      await run(`rm -f ${path} ${anchors}/../*.p11-kit; ${rebuild}`);
    });
  }

  it('are taken back when the node blocks them, and the message names the file', async () => {
    await run(`mkdir ${anchors}/../blocklist; cat >${anchors}/../blocklist/banned.pem`, { input: corporate.pem });
    const report = await provisionJson('apply', trusting(corporate));
    expect(statusesOf(report)).to.eql({ [node]: 'rolled-back' });
    expect(failureOf(report)).to.include('blocklist/banned.pem');
  });
}
