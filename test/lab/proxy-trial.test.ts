import { expect } from 'chai';
import { makeCertificate } from '../support/certificates.ts';
import { provisionJson, succeed } from '../support/cli.ts';
import { attachLab } from './harness/index.ts';
import { mainPids } from './support/nodes.ts';
import { failureOf, filesOf, freshUrl, logged, proxyInventory, SITE, withLogin } from './support/proxy.ts';

const lab = attachLab();
const NODES = ['w-1', 'w-2'];
const good = withLogin('svc', 'right one', { testUrls: [`${SITE}/`, 'https://blocked.corp.test/'] });
const inventoryWith = (proxy, sections = {}) => proxyInventory(NODES, { proxy: { ...good, ...proxy }, ...sections });
const stateOfNodes = () =>
  Promise.all(NODES.map(async (name) => [filesOf(name), await mainPids(lab, name, ['containerd'])]));

async function refusalOf(inventory, command = 'apply') {
  const before = await stateOfNodes();
  const report = await provisionJson(command, inventory);
  expect(report.exitCode).to.equal(1);
  expect(await stateOfNodes()).to.eql(before);
  return failureOf(report);
}

describe('the trial before a change of proxy or trust', () => {
  before(async () => {
    await Promise.all([lab.reset(NODES), lab.setProxyLogin('svc', 'right one')]);
    await succeed('apply', inventoryWith({}));
  });

  it('stops a mistyped password after one attempt from one node', async () => {
    const since = lab.proxyLog().length;
    expect(await refusalOf(inventoryWith({ password: 'wrong one' }))).to.include('The proxy refuses the login (407).');
    await logged(' 407 ', since);
    expect(
      lab
        .proxyLog()
        .slice(since)
        .filter((line) => line.includes(' 407 ')),
    ).to.have.length(1);
  });

  it('stops a mistyped password whatever --max-failures allows', async () => {
    expect(await refusalOf(inventoryWith({ password: 'wrong one' }), 'apply --max-failures 5')).to.include('407');
  });

  it('stops a CA from being dropped while the proxy still signs with it', async () => {
    const failure = await refusalOf(inventoryWith({}, { caCertificates: [makeCertificate('Next CA').file] }));
    expect(failure).to.match(/www\.corp\.test\/ works today, but would not: curl: \(60\)/);
    expect(failure).not.to.include('blocked.corp.test');
  });

  describe('in other cases [long]', () => {
    it('stops the removal of all CAs by `task ca-cert`', async () => {
      expect(await refusalOf(inventoryWith({}, { caCertificates: [] }), 'task ca-cert')).to.include('works today');
    });

    it('stops a missing login, even without test URLs', async () => {
      const proxy = { username: undefined, password: undefined, testUrls: undefined };
      expect(await refusalOf(inventoryWith(proxy))).to.include('The proxy demands a login (407).');
    });

    it('stops a proxy that does not answer', async () => {
      const failure = await refusalOf(inventoryWith({ https: 'http://192.0.2.2:3130', testUrls: undefined }));
      expect(failure).to.include("Today's proxy answers, but the new one does not");
    });

    it('stops an exclusion that cuts a site off', async () => {
      expect(await refusalOf(inventoryWith({ noProxy: '.corp.test' }))).to.include('Could not resolve host');
    });

    it('passes a new password once the proxy has it, with one request, and none from `plan`', async () => {
      await lab.setProxyLogin('svc', 'next one');
      const url = freshUrl();
      const inventory = inventoryWith({ password: 'next one', testUrls: url });
      expect((await succeed('plan', inventory)).phases[0].waves.map((wave) => wave.length)).to.eql([1, 1]);
      await succeed('apply', inventory);
      expect(lab.proxyLog().filter((line) => line.includes(url))).to.have.length(1);
      for (const name of NODES) expect(await lab.pull(name)).to.include({ ok: true });
    });
  });
});

describe('the trial before a first apply [long]', () => {
  it("stops a proxy that does not answer, where the runtime's hand-made one does", async () => {
    await lab.reset(NODES);
    const script = `mkdir /etc/systemd/system/containerd.service.d && cd $_ && cat >http-proxy.conf
      systemctl daemon-reload && systemctl restart containerd`;
    await lab.exec('w-2', script, { input: `[Service]\nEnvironment=HTTPS_PROXY=${lab.proxyUrl}\n` });
    await lab.exec('w-1', 'echo API_TOKEN=not-ours >/etc/environment');
    const inventory = proxyInventory(NODES, { proxy: { https: 'http://192.0.2.2:3130' } });
    expect(JSON.stringify(await succeed('plan', inventory)))
      .to.include('API_TOKEN=********')
      .and.not.include('not-ours');
    expect(await refusalOf(inventory)).to.include("Today's proxy answers, but the new one does not");
  });
});
