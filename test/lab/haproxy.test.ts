import { expect } from 'chai';
import { changesOf, provisionJson, statusesOf, succeed } from '../support/cli.ts';
import { attachLab, waitFor } from './harness/index.ts';
import { balancerInventory, haproxyWorker, mainPids, openRepository, setUpBalancers, spare } from './support/nodes.ts';
import { answersOf, BUSINESS, get, isServed, TECHNICAL, underLoad } from './support/traffic.ts';
import { holderOf } from './support/vips.ts';

const lab = attachLab();
const BALANCERS = ['lb-1', 'lb-2'];
const withBalancer = (loadBalancer) => balancerInventory(lab, { loadBalancer });
const apply = (inventory) => succeed('apply --hosts balancers', inventory);
const tryApply = (inventory) => provisionJson('apply --hosts balancers', inventory);
const workers = () => Promise.all(BALANCERS.map((name) => haproxyWorker(lab, name)));
const errorsOf = ({ nodes }) =>
  nodes.flatMap(({ error, output = '' }) => (error ? `${error} ${output}` : [])).join('\n');

describe('HAProxy', () => {
  // Each part starts from what the one before has left.
  before(() => setUpBalancers(lab));

  describe('given a bad change', () => {
    it('never lets a broken configuration go live', async () => {
      const before = await workers();
      const report = await tryApply(withBalancer({ raw: { defaults: 'contimeout 5000' } }));
      expect(report.exitCode).to.equal(1);
      expect(errorsOf(report)).to.match(/haproxy -c failed.*\/etc\/haproxy\/haproxy\.cfg:\d+.*contimeout/s);
      expect(await workers()).to.eql(before);
      expect((await succeed('plan --hosts balancers', balancerInventory(lab))).changed).to.equal(false);
    });

    it('finds a taken port before any reload', async () => {
      const before = await workers();
      const report = await tryApply(withBalancer({ frontends: { clash: { port: 22, to: 'worker' } } }));
      expect(errorsOf(report)).to.match(/cannot bind 0\.0\.0\.0:22: (sshd|systemd) listens/);
      expect(await workers()).to.eql(before);
    });

    it('rolls the standby back when a frontend loses all its servers, and never reaches the holder', async () => {
      const holder = await holderOf(BUSINESS);
      const { result, failures } = await underLoad(`http://${BUSINESS}/`, () =>
        tryApply(withBalancer({ frontends: { http: { targetPort: 81 } } })),
      );
      const standby = BALANCERS.find((name) => name !== holder);
      expect(statusesOf(result)).to.eql({ [standby]: 'rolled-back', [holder]: 'not-reached' });
      expect(errorsOf(result)).to.include('have none now: http');
      expect(failures).to.eql([]);
      await waitFor('the standby to serve', () => isServed(`http://${lab.node(standby).address}/`));
    });

    it('rolls back a reload whose worker does not start [long]', async () => {
      const report = await tryApply(withBalancer({ raw: { sections: 'frontend lost\n  bind 198.51.100.1:81' } }));
      expect(Object.values(statusesOf(report))).to.have.members(['rolled-back', 'not-reached']);
      expect(errorsOf(report)).to.match(/cannot bind/i);
      for (const name of BALANCERS) expect(await isServed(`http://${lab.node(name).address}/`), name).to.equal(true);
    });
  });

  describe('given a good change', () => {
    it('loses no request through a change of configuration and an added worker, and is not restarted', async () => {
      await lab.powerOn('w-3');
      const masters = () => Promise.all(BALANCERS.map((name) => mainPids(lab, name, ['haproxy'])));
      const before = await masters();
      const changed = withBalancer({ timeouts: { client: '2h' }, maxconn: 400, threads: 2 });
      const { failures, sent } = await underLoad(`http://${BUSINESS}/`, async () => {
        expect(changesOf(await apply(changed), 'lb-1')).to.include('reload haproxy');
        await apply({ ...changed, nodes: [...changed.nodes, spare(lab, 'w-3')] });
      });
      expect(failures).to.eql([]);
      expect(sent).to.be.above(20);
      expect(await answersOf(`http://${BUSINESS}/`)).to.eql(['w-1:80', 'w-2:80', 'w-3:80']);
      expect(await masters()).to.eql(before);
    });
  });

  describe('with frontends of its own', () => {
    const password = `p'a"s#s $HOME \\é`;
    const authorization = `Basic ${Buffer.from(`admin:${password}`).toString('base64')}`;
    let report;
    before(async () => {
      report = await apply(
        withBalancer({
          frontends: {
            https: false,
            api: { check: { interval: '200ms' } },
            proxied: { port: 8080, targetPort: 20080, to: 'worker', proxyProtocol: true },
            sticky: {
              port: 8081,
              targetPort: 80,
              to: 'w-*',
              algorithm: 'source',
              allow: ['192.0.2.0/24'],
              deny: ['192.0.2.13'],
            },
            closed: { port: 8082, targetPort: 80, to: 'w-1', allow: '192.0.2.14' },
            early: { port: 8083, targetPort: 9, to: 'worker' },
          },
          stats: { password },
          raw: {
            sections:
              'frontend own\n  bind :8084\n  mode http\n  http-request return status 200 content-type text/plain string raw',
          },
        }),
      );
    });
    const curlFrom = async (name, url) => (await lab.exec(name, `curl -sS -m 5 ${url}`, { reject: false })).exitCode;

    it("passes the client's address by the PROXY protocol", async () => {
      expect((await get(`http://${TECHNICAL}:8080/`)).body).to.match(/^w-\d:20080.*192\.0\.2\.1$/s);
    });

    it('keeps a client on one server with the source algorithm', async () => {
      expect(await answersOf(`http://${TECHNICAL}:8081/`)).to.have.length(1);
    });

    it('obeys allow and deny lists', async () => {
      expect(await curlFrom('cp-2', `http://${TECHNICAL}:8081/`)).to.equal(0);
      expect(await curlFrom('cp-1', `http://${TECHNICAL}:8081/`)).not.to.equal(0);
      expect(await curlFrom('cp-2', `http://${TECHNICAL}:8082/`)).to.equal(0);
      expect(await isServed(`http://${TECHNICAL}:8082/`)).to.equal(false);
    });

    it('drops a default frontend, serves raw sections, and accepts a backend whose servers do not exist yet', async () => {
      expect(await isServed(`https://${TECHNICAL}/`)).to.equal(false);
      expect((await get(`http://${TECHNICAL}:8084/`)).body).to.equal('raw');
      expect((await provisionJson('status', withBalancer({}))).backends).to.deep.include({
        name: 'early',
        up: [],
        drained: [],
        down: ['w-1', 'w-2'],
      });
    });

    it('takes out an API server that is up but not ready', async () => {
      const serve = (edit) => lab.exec('cp-1', `sed -i '${edit}' /etc/lab/servers.conf && systemctl restart backend`);
      await serve('/readyz/,/200/s/200/500/');
      await waitFor(
        'cp-1 to be taken out',
        async () => (await answersOf(`https://${TECHNICAL}:6443/`)).join() === 'cp-2:6443,cp-3:6443',
      );
      expect((await get('https://192.0.2.13:6443/')).status).to.equal(200);
      await serve('s/500/200/');
      await waitFor('cp-1 to return', async () => (await answersOf(`https://${TECHNICAL}:6443/`)).length === 3);
    });

    it('keeps the stats page, CSV and metrics on loopback, behind a login that no diff shows', async () => {
      const fetch = async (path, header = `Authorization: ${authorization}`) =>
        (await lab.exec('lb-1', `curl -s -w '%{http_code}' -H '${header}' 'http://127.0.0.1:8404${path}'`)).stdout;
      expect(await fetch('/', 'X-None: 1')).to.match(/401$/);
      expect(await fetch('/')).to.include('Statistics Report');
      expect(await fetch('/;csv')).to.include('api,cp-1,');
      expect(await fetch('/metrics')).to.include('haproxy_server_status');
      expect((await get('http://192.0.2.11:8404/').catch((error) => error)).code).to.equal('ECONNREFUSED');
      expect(JSON.stringify(report)).to.include('insecure-password ********').and.not.include('HOME');
    });
  });

  describe('at the end of its life', () => {
    it('runs a whole configuration', async () => {
      const config =
        'defaults\n  mode http\n  timeout client 5s\nfrontend all\n  bind :80\n  http-request return status 200 content-type text/plain string whole\n';
      await apply(withBalancer({ config }));
      expect((await get(`http://${BUSINESS}/`)).body).to.equal('whole');
    });

    it('is removed by `loadBalancer: false` and `vrrpIps: []`', async () => {
      await apply(balancerInventory(lab, { loadBalancer: false, vrrpIps: [] }));
      expect(await mainPids(lab, 'lb-1', ['haproxy', 'keepalived'])).to.eql(['0', '0']);
      const left = await lab.exec(
        'lb-1',
        "dpkg --verify haproxy | grep /etc; find /etc -name '*provision*' -o -name '*mntc*' -o -path /etc/keepalived/keepalived.conf; ip -o addr show to 192.0.2.248/29",
      );
      expect(left.stdout).to.equal('');
    });
  });

  describe('with `install: false` [long]', () => {
    const service = {
      unit: 'edge',
      config: '/opt/edge/edge.cfg',
      socket: '/run/edge.sock',
      validate: '/usr/sbin/haproxy -c -q -f %s',
    };
    const only = (name, loadBalancer) => {
      const { vrrpIps: _, ...rest } = withBalancer(loadBalancer);
      return { ...rest, nodes: rest.nodes.filter((node) => node.name === name || !node.roles.includes('balancer')) };
    };

    it('names the missing program', async () => {
      await lab.reset(['lb-2']);
      expect(errorsOf(await provisionJson('plan --hosts lb-2', only('lb-2', { install: false })))).to.include(
        'haproxy is missing',
      );
    });

    it('uses an existing service with its own unit, path and validation', async () => {
      const unit = `[Service]\nType=notify\nExecStart=/usr/sbin/haproxy -Ws -f ${service.config}\nExecReload=/bin/kill -USR2 $MAINPID\n[Install]\nWantedBy=multi-user.target\n`;
      await lab.exec('lb-1', 'cat >/etc/systemd/system/edge.service && systemctl daemon-reload', { input: unit });
      await apply(only('lb-1', { install: false, service }));
      const report = await apply(only('lb-1', { install: false, service, frontends: { http: { to: 'w-2' } } }));
      expect(changesOf(report, 'lb-1')).to.include('reload edge');
      expect(await answersOf('http://192.0.2.11/')).to.eql(['w-2:80']);
    });
  });

  describe('on control planes [long]', () => {
    const combined = () => {
      const inventory = balancerInventory(lab, { vrrpIps: [TECHNICAL] });
      inventory.nodes = inventory.nodes.filter(({ name }) => !name.startsWith('lb-'));
      for (const node of inventory.nodes.slice(0, 2)) node.roles.push('balancer');
      return inventory;
    };
    before(() => openRepository(lab, ['cp-1', 'cp-2']));

    it('refuses while the API server listens on every address', async () => {
      expect(errorsOf(await provisionJson('plan --hosts balancers', combined()))).to.match(
        /cannot bind 192\.0\.2\.251:6443: nginx listens on/,
      );
    });

    it('binds only the VIP, on the standby too and across a reboot', async () => {
      for (const name of ['cp-1', 'cp-2']) {
        await lab.exec(
          name,
          `sed -i -E 's/listen .*/listen ${lab.node(name).address}:6443 ssl;/' /etc/lab/servers.conf && systemctl restart backend`,
        );
      }
      await apply(combined());
      expect(await answersOf(`https://${TECHNICAL}:6443/`)).to.eql(['cp-1:6443', 'cp-2:6443', 'cp-3:6443']);
      expect(await answersOf('https://192.0.2.13:6443/')).to.eql(['cp-1:6443']);
      await lab.powerOff('cp-2');
      await lab.powerOn('cp-2');
      await waitFor('HAProxy on cp-2', async () =>
        (await lab.exec('cp-2', 'ss -Hltn')).stdout.includes(`${TECHNICAL}:6443`),
      );
    });
  });
});
