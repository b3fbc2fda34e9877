import { expect } from 'chai';
import { parse, parseAllDocuments } from 'yaml';
import { bypassOf, DIALECTS, destinationOf } from '../../../tasks/proxy/dialects.ts';
import { valuesOf } from '../../../tasks/proxy/index.ts';
import { makeCertificate } from '../../support/certificates.ts';
import { provision, succeed } from '../../support/cli.ts';
import { inventoryWith, PROXY, proxyOf } from './inventory.ts';

describe('`export`', () => {
  const { pem } = makeCertificate('Corp CA');
  const inventory = inventoryWith(
    { username: 'svc', password: { env: 'PW' }, noProxy: '.corp.test' },
    { caCertificates: [pem] },
  );
  const url = 'http://svc:a%23b@proxy.test:3128';
  const { noProxy } = proxyOf(inventory);
  const exported = (args) => provision(`export ${args}`, inventory, { env: { PW: 'a#b' } });

  it('prints a Secret with the derived list and the CA, which fromSecret reads back', async () => {
    const { stdout } = await exported('proxy-secret --namespace kcm-system');
    expect(parse(stdout)).to.deep.include({
      kind: 'Secret',
      metadata: { name: 'proxy-settings', namespace: 'kcm-system' },
      stringData: { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: noProxy.join(), 'ca-bundle.crt': pem },
    });
    const again = proxyOf({ ...inventoryWith(), proxy: { fromSecret: 's.yaml' } }, { 's.yaml': stdout });
    expect(valuesOf(again, ({ source }) => source)).to.eql({ http: url, https: url, noProxy });
  });

  it("prints OpenShift's Proxy, and the ConfigMap that it names", async () => {
    const [configMap, proxy] = parseAllDocuments((await exported('openshift-proxy')).stdout).map((document) =>
      document.toJS(),
    );
    expect(configMap).to.deep.include({ data: { 'ca-bundle.crt': pem } });
    expect(proxy.spec).to.eql({
      httpProxy: url,
      httpsProxy: url,
      noProxy: noProxy.join().replace('::1', '::1/128'),
      trustedCA: { name: configMap.metadata.name },
    });
  });

  it('gives OpenShift no port to exclude, and no readiness endpoint that a registry would fail', async () => {
    const settings = { noProxy: ['a.test:5000', '.b.test:80', '[2001:db8::7]:1'], testUrls: ['https://r.test/v2/'] };
    const { spec } = parse((await provision('export openshift-proxy', inventoryWith(settings))).stdout);
    expect(spec.noProxy.split(',')).to.include.members(['a.test', '.b.test', '2001:db8::7/128']);
    expect(spec).to.not.have.property('readinessEndpoints');
  });

  it('refuses what OpenShift would refuse', async () => {
    const { exitCode, stderr } = await provision('export openshift-proxy', inventoryWith({ noProxy: 'my_host.test' }));
    expect([exitCode, stderr.includes('would refuse "my_host.test"')]).to.eql([2, true]);
  });

  it('refuses a password of two lines, which no client could send', async () => {
    const { exitCode, all } = await provision('export proxy-secret', inventory, { env: { PW: 'pw123\nuser: svc' } });
    expect(exitCode).to.equal(2);
    expect(all)
      .to.match(/inventory.yaml:\d+.*control character/)
      .and.not.include('pw123');
  });

  it('prints nothing for a bad name or an inventory without a proxy', async () => {
    const results = await Promise.all([
      exported('proxy-secret --name My_Proxy'),
      exported('proxy-secret --name a..b'),
      exported('proxy-secret --namespace a.b'),
      provision('export proxy-secret', { ...inventory, proxy: false }),
    ]);
    for (const result of results) expect(result).to.include({ exitCode: 2, stdout: '' });
    expect(results.map(({ stderr }) => stderr).join())
      .to.include('would refuse --name')
      .and.include('sets no proxy');
  });
});

describe('`proxy explain`', () => {
  for (const [entry, url, direct] of [
    ['192.0.2.0/24', 'http://192.0.2.11/', 'go curl requests'],
    ['2001:db8::/64', 'https://[2001:db8::5]:8443', 'go'],
    ['::1', 'http://[::1]/', 'go curl old-curl wget requests'],
    ['a.test:443', 'https://a.test/', 'go'],
    ['.corp.test', 'A.Corp.Test./path', 'go curl old-curl wget urllib requests'],
    ['.corp.test', 'corp.test', 'curl old-curl urllib requests'],
    ['a.test:443', 'https://user:pw@a.test:443/', 'go urllib requests'],
    ['a.test:443', 'http://a.test/', ''],
    ['*', 'a.test', 'go curl old-curl urllib requests'],
    ['a.test', 'http://127.0.0.2/', 'go'],
  ]) {
    it(`knows who reaches ${url} directly by ${entry}`, () => {
      const names = DIALECTS.filter((dialect) => bypassOf(dialect, [entry], destinationOf(url))).map(
        ({ name }) => name,
      );
      expect(names.join(' ')).to.equal(direct);
    });
  }

  it('names the entry and the clients that ignore it, without resolving the password', async () => {
    const inventory = inventoryWith({ username: 'svc', password: { env: 'UNSET' } });
    const { stdout } = await provision('proxy explain http://192.0.2.16/', inventory);
    expect(stdout)
      .to.match(/containerd.* direct +by 192\.0\.2\.0\/24/)
      .and.match(new RegExp(`wget +through ${PROXY}`));
    expect(stdout).to.include('Add 192.0.2.16 to proxy.noProxy');
  });

  it('says that all go directly when the scheme has no proxy', async () => {
    const { clients } = await succeed('proxy explain http://a.test', inventoryWith({ http: undefined }));
    expect(clients.map(({ usesProxy }) => usesProxy)).to.eql(DIALECTS.map(() => false));
  });

  it('refuses another scheme', () => expect(destinationOf('ftp://a.test/')).to.equal(undefined));
});
