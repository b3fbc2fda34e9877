import { expect } from 'chai';
import { stringify } from 'yaml';
import { certificateIn } from '../support/certificates.ts';
import { provision, provisionJson, succeed } from '../support/cli.ts';
import { attachLab } from './harness/index.ts';
import { proxyInventory, SITE, variablesHeldBy, withLogin } from './support/proxy.ts';

const lab = attachLab();
const NODES = ['cp-1', 'w-1'];
const good = withLogin('svc', 'right#one', { testUrls: [`${SITE}/`, 'https://registry.corp.test/v2/'] });
const inventoryWith = (proxy = {}, sections = {}) =>
  proxyInventory(NODES, { proxy: proxy && { ...good, ...proxy }, ...sections });

/** The failures as "check: message", each of which must have a remedy. */
async function failuresOf(inventory) {
  const { checks, exitCode } = await provisionJson('check', inventory);
  const failures = checks.filter(({ status }) => status === 'failed');
  expect(exitCode).to.equal(failures.length > 0 ? 1 : 0);
  for (const { remedy } of failures) expect(remedy).to.be.a('string');
  return failures.map(({ check, message, nodes }) => `${check}: ${message} (${nodes.join(', ')})`).join('\n');
}

describe('`check`', () => {
  describe('on bare nodes', () => {
    before(() => Promise.all([lab.reset(NODES), lab.setProxyLogin('svc', 'right#one')]));

    it('names the CA that decrypts TLS and what is missing, once for all nodes, and writes nothing', async () => {
      const before = NODES.map((name) => lab.snapshot(name));
      const failures = await failuresOf(inventoryWith());
      const { fingerprint } = certificateIn(lab.caFile);
      expect(failures.split('\n')).to.include.members([
        `fetch ${SITE}/: TLS is signed by a CA that the node does not trust: O=Lab, CN=Lab Corporate CA (SHA-256 ${fingerprint}) (cp-1, w-1)`,
        'cluster traffic bypasses the proxy: the node has no proxy settings yet (cp-1, w-1)',
        'trust in O=Lab, CN=Lab Corporate CA: it is not in /etc/ssl/certs/ca-certificates.crt (cp-1, w-1)',
      ]);
      expect(NODES.map((name) => lab.snapshot(name))).to.eql(before);
    });
  });

  describe('after an apply', () => {
    before(async () => {
      await Promise.all([lab.reset(NODES), lab.setProxyLogin('svc', 'right#one')]);
      await succeed('apply', inventoryWith());
    });

    it('passes, and takes a cluster that is not created yet for no failure', async () => {
      const { all, exitCode } = await provision('check', inventoryWith());
      expect(exitCode, all).to.equal(0);
      expect(all)
        .to.include('answers and accepts the login')
        .and.match(/^skipped .*the cluster is not created yet/m);
      expect(all)
        .to.match(/^ok +containerd holds today's proxy settings/m)
        .and.match(/^ok +containerd has loaded/m);
    });

    it('names a refused login, and shows neither password', async () => {
      const failures = await failuresOf(inventoryWith({ password: 'wrong#one' }));
      expect(failures).to.include(`proxy ${lab.authProxyUrl}: the proxy refuses the login (407) (cp-1, w-1)`);
      expect(failures).not.to.match(/right|wrong/);
    });

    describe('names [long]', () => {
      const cases = {
        'a missing login': [{ username: undefined, password: undefined }, 'the proxy demands a login (407)'],
        'a proxy that is down': [{ https: 'http://192.0.2.2:3130' }, 'proxy http://192.0.2.2:3130: does not answer'],
        'a blocked site': [
          { testUrls: 'http://blocked.corp.test/' },
          'fetch http://blocked.corp.test/: HTTP 403 (cp-1, w-1)',
        ],
        'a blocked HTTPS site': [
          { testUrls: 'https://blocked.corp.test/' },
          'fetch https://blocked.corp.test/: HTTP 403',
        ],
        'an excluded site that has no direct way': [
          { noProxy: 'www.corp.test' },
          'Could not resolve host: www.corp.test',
        ],
        'a runtime with an old list': [{ noProxy: 'new.test' }, 'the running process has another NO_PROXY (cp-1, w-1)'],
        'a runtime that kept a removed proxy': [false, 'the running process has another HTTP_PROXY'],
      };
      for (const [title, [proxy, failure]] of Object.entries(cases))
        it(title, async () => expect(await failuresOf(inventoryWith(proxy))).to.include(failure));

      it('an API endpoint that would go to the proxy', async () => {
        const inventory = inventoryWith();
        inventory.cluster.endpoint = 'api.corp.test:6443';
        expect(await failuresOf(inventory)).to.include('NO_PROXY on the node misses api.corp.test (cp-1, w-1)');
      });

      it('a static pod with an old list, and none with the current one', async () => {
        const { NO_PROXY } = await variablesHeldBy('cp-1', 'containerd');
        const write = (value) =>
          lab.exec('cp-1', 'mkdir -p /etc/kubernetes/manifests && cat >$_/kube-apiserver.yaml', {
            input: stringify({ kind: 'Pod', spec: { containers: [{ env: [{ name: 'no_proxy', value }] }] } }),
          });
        await write('localhost');
        expect(await failuresOf(inventoryWith())).to.match(
          /^static pods.*kube-apiserver.yaml has another NO_PROXY \(cp-1\)$/,
        );
        await write(NO_PROXY);
        expect(await failuresOf(inventoryWith())).to.equal('');
      });

      it('a runtime that is older than a certificate', async () => {
        await lab.exec('w-1', "touch -d '1 minute' /usr/local/share/ca-certificates/*");
        expect(await failuresOf(inventoryWith())).to.match(/^containerd has loaded.*started before.*\(w-1\)$/);
      });

      it('a node that it cannot reach, and still checks the others', async () => {
        const inventory = inventoryWith();
        inventory.nodes[1].ssh = { port: 2222 };
        const { all, exitCode } = await provision('check', inventory);
        expect(exitCode).to.equal(1);
        expect(all)
          .to.match(/^ok .*\(cp-1\)$/m)
          .and.include('0 failed, 1 node not checked');
      });
    });
  });
});
