import { readFileSync } from 'node:fs';
import { Agent } from 'node:http';
import { expect } from 'chai';
import { execa } from 'execa';
import { changesOf, provision, provisionJson, succeed } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { attachLab, waitFor } from './harness/index.ts';
import { balancerInventory, haproxyWorker, setUpBalancers } from './support/nodes.ts';
import { answersOf, BUSINESS, get, isServed, openConnection, TECHNICAL, underLoad } from './support/traffic.ts';
import { holderOf, holdersOf } from './support/vips.ts';

const lab = attachLab();
const inventory = balancerInventory(lab);
const BALANCERS = ['lb-1', 'lb-2'];
const healthy = () => waitFor('a healthy cluster', () => succeed('status', inventory));
const failureOf = (promise) =>
  promise.then(
    () => undefined,
    (error) => error,
  );

describe('switches', () => {
  before(() => setUpBalancers(lab));

  describe('maintenance', () => {
    const message = `Back at 14:00; "100%" sure + $(id) é Second line`;
    const isDown = async () => (await get(`http://${BUSINESS}/`, { timeout: 500 })).status === 503;
    afterEach(() => succeed('maintenance off', inventory));

    it('answers 503 with the message, refuses other ports, loses no technical request, and ends at once', async () => {
      const workers = () => Promise.all(BALANCERS.map((name) => haproxyWorker(lab, name)));
      const before = await workers();
      const { failures } = await underLoad(`http://${TECHNICAL}/`, async () => {
        const report = await succeed(
          ['maintenance', 'on', '--message', message.replace(' Second', '\nSecond')],
          inventory,
        );
        expect(report.stillServing).to.eql([TECHNICAL, '192.0.2.11', '192.0.2.12']);
        const { status, body, headers } = await get(`http://${BUSINESS}/`);
        expect([status, body, headers['retry-after']]).to.eql([503, message, '300']);
        for (const port of [443, 6443]) expect(await isServed(`https://${BUSINESS}:${port}/`)).to.equal(false);
        expect(await succeed('maintenance status', inventory)).to.include({ mode: 'on', message });
        expect((await succeed('maintenance on', inventory)).changed).to.equal(false);
        // A client that keeps its connection must be served again at once too.
        const agent = new Agent({ keepAlive: true });
        expect((await get(`http://${BUSINESS}/`, { agent })).status).to.equal(503);
        await succeed('maintenance off', inventory);
        expect(await get(`http://${BUSINESS}/`, { agent })).to.include({ status: 200, isReused: false });
        agent.destroy();
      });
      expect(failures).to.eql([]);
      expect(await workers()).to.eql(before);
    });

    it('is refused, and so is apply while it is on, when the business VIPs are not those of the balancers', async () => {
      const errorOf = async (command, vrrpIps) =>
        (await provisionJson(command, { ...inventory, cluster: undefined, vrrpIps })).nodes[0].error;
      const swapped = [BUSINESS, { ip: TECHNICAL, purpose: 'business' }];
      expect(await errorOf('maintenance on', swapped)).to.include(`its HAProxy would stop ${BUSINESS}, but`);
      await succeed('maintenance on', inventory);
      expect(await errorOf('apply --hosts balancers', swapped)).to.include(`it would stop ${TECHNICAL}`);
      expect(await errorOf('apply --hosts balancers', undefined)).to.include('it would stop nothing');
    });

    it('ends established business connections, in old workers too, and no technical one', async () => {
      const old = await openConnection(`https://${BUSINESS}/`);
      await lab.exec(await holderOf(BUSINESS), 'systemctl reload haproxy');
      await healthy();
      const [business, technical] = await Promise.all(
        [BUSINESS, TECHNICAL].map((ip) => openConnection(`http://${ip}/`)),
      );
      const command = succeed('maintenance on --drain-timeout 4s', inventory);
      await waitFor('maintenance', isDown);
      expect((await business.ask()).status).to.equal(200);
      await command;
      for (const connection of [old, business]) expect(await failureOf(connection.ask())).to.be.an('error');
      expect((await technical.ask()).status).to.equal(200);
      technical.close();
    });

    it('survives apply, a reload, a failover and a reboot, and speaks TLS with a certificate [long]', async () => {
      const folder = scratchFolder();
      await execa({
        cwd: folder,
      })`openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=shop.test -addext subjectAltName=DNS:shop.test -days 90 -keyout key -out cert`;
      await succeed('maintenance on', inventory);
      const maintenance = { certificate: `${folder}/cert`, key: { file: `${folder}/key` }, retryAfter: 60 };
      const report = await succeed('apply --hosts balancers', { ...inventory, loadBalancer: { maintenance } });
      expect(changesOf(report, 'lb-1')).to.include('reload haproxy');
      expect(report.notes[0].message).to.match(/^maintenance is on/);
      const trusting = { ca: readFileSync(`${folder}/cert`), servername: 'shop.test', rejectUnauthorized: true };
      const { status, headers } = await get(`https://${BUSINESS}/`, trusting);
      expect([status, headers['retry-after']]).to.eql([503, '60']);
      expect((await get(`https://${TECHNICAL}/`)).status).to.equal(200);

      const holder = await holderOf(BUSINESS);
      await lab.powerOff(holder);
      await waitFor('503 from the standby', isDown);
      await lab.powerOn(holder);
      await healthy();
      await succeed(['traffic', 'drain', await holderOf(BUSINESS)], inventory);
      expect(await holderOf(BUSINESS)).to.equal(holder);
      await waitFor('503 from the rebooted balancer', isDown);
      await succeed(['traffic', 'resume', BALANCERS.find((name) => name !== holder)], inventory);
      await succeed('apply --hosts balancers', inventory);
    });

    it('refuses to cut off an API endpoint that a node resolves to the business VIP', async () => {
      await lab.exec('cp-2', `echo '${BUSINESS} api.lab.test' >>/etc/hosts`);
      const report = await provisionJson('maintenance on', {
        ...inventory,
        cluster: { ...inventory.cluster, endpoint: 'api.lab.test:6443' },
      });
      expect(report).to.include({ exitCode: 1, changed: false });
      expect(report.nodes[0].error).to.include(`api.lab.test is ${BUSINESS} on cp-2`);
      expect(await isServed(`http://${BUSINESS}/`)).to.equal(true);
    });

    it('says which balancer did not switch, and status then fails [long]', async () => {
      const standby = (await holderOf(BUSINESS)) === 'lb-1' ? 'lb-2' : 'lb-1';
      await lab.exec(standby, 'systemctl stop ssh.socket ssh', { reject: false });
      const { exitCode, stdout } = await provision('maintenance on', inventory);
      await lab.exec(standby, 'systemctl start ssh');
      expect(exitCode).to.equal(1);
      expect(stdout).to.include(`Maintenance is not on at ${standby}.`);
      expect(await isDown()).to.equal(true);
      expect(await provisionJson('maintenance status', inventory)).to.include({ exitCode: 1, mode: 'mixed' });
      expect((await provisionJson('status', inventory)).problems[0].message).to.include(`off at ${standby}`);
    });

    it('reads the manual procedure as on [long]', async () => {
      const folder = '/etc/systemd/system/haproxy.service.d';
      const script = `echo CONFIG=/etc/haproxy/haproxy-mntc.cfg >${folder}/EnvFile
        printf '[Service]\\nEnvironmentFile=${folder}/EnvFile\\n' >${folder}/select.conf
        systemctl daemon-reload && systemctl restart haproxy`;
      for (const name of BALANCERS) await lab.exec(name, script);
      await waitFor('maintenance', isDown);
      expect((await healthy()).maintenance.mode).to.equal('on');
      await succeed('maintenance off', inventory);
      await waitFor('business traffic', () => isServed(`http://${BUSINESS}/`));
    });
  });

  describe('traffic', () => {
    before(healthy);

    it('drains a worker with no failed request, and waits for its old connections', async () => {
      const connections = await Promise.all([1, 2, 3, 4].map(() => openConnection(`https://${BUSINESS}/`)));
      const toDrained = connections.find(({ body }) => body === 'w-1:443');
      const { failures } = await underLoad(
        `http://${BUSINESS}/`,
        async () => {
          const impatient = await provisionJson('traffic drain w-1 --drain-timeout 1s', inventory);
          expect(impatient.exitCode).to.equal(1);
          expect(impatient.openConnections).to.be.above(0);
          expect(await answersOf(`http://${BUSINESS}/`)).to.eql(['w-2:80']);
          expect((await toDrained.ask()).body).to.equal('w-1:443');
          for (const { close } of connections) close();
          expect((await provision('traffic drain w-1', inventory)).stdout).to.include(
            'w-1 is drained.\nNo pods were evicted',
          );
          await lab.exec('w-1', 'systemctl stop backend');
        },
        { longLived: 0 },
      );
      expect(failures).to.eql([]);
      expect((await succeed('status', inventory)).drained).to.eql(['w-1']);
      await lab.exec('w-1', 'systemctl start backend');
    });

    it('keeps the drain through apply and a restart', async () => {
      expect((await succeed('plan --hosts balancers', inventory)).changed).to.equal(false);
      await succeed('apply --hosts balancers', { ...inventory, loadBalancer: { maxconn: 300 } });
      await lab.exec('lb-1', 'systemctl restart haproxy');
      expect(await answersOf('http://192.0.2.11/')).to.eql(['w-2:80']);
    });

    it('rolls back a change that would leave a frontend with only the drained server', async () => {
      const narrowed = { ...inventory, loadBalancer: { frontends: { http: { to: 'w-1' } } } };
      const { nodes } = await provisionJson('apply --hosts balancers', narrowed);
      expect(nodes.map(({ output }) => output).join()).to.include('have none now: http');
    });

    it('needs --force for the last healthy worker', async () => {
      const refused = await provisionJson('traffic drain w-2', inventory);
      expect(refused).to.include({ exitCode: 1, changed: false });
      expect(refused.nodes[0].error).to.equal('w-2 is the last healthy server of the frontend "http"');
      await succeed('traffic drain w-2 --force', inventory);
      expect(await isServed('http://192.0.2.11/')).to.equal(false);
      expect((await provisionJson('status', inventory)).problems[0].message).to.equal('http: every server is drained');
      for (const name of ['w-1', 'w-2']) await succeed(['traffic', 'resume', name], inventory);
      await healthy();
      expect(await answersOf(`http://${BUSINESS}/`)).to.eql(['w-1:80', 'w-2:80']);
    });

    it("hands over a balancer's VIPs, and needs --force for the last one", async () => {
      const holder = await holderOf(BUSINESS);
      const other = BALANCERS.find((name) => name !== holder);
      await succeed(['traffic', 'drain', holder], inventory);
      for (const ip of [BUSINESS, TECHNICAL]) expect(await holderOf(ip)).to.equal(other);
      expect((await provisionJson(['traffic', 'drain', other], inventory)).nodes[0].error).to.include(
        'is the last healthy host',
      );
      await succeed('apply --hosts balancers', inventory);
      expect((await succeed('status', inventory)).drained).to.eql([holder]);
      await succeed(['traffic', 'resume', holder], inventory);
      expect((await healthy()).vips[0]).to.deep.include({ holders: [other], standbys: [holder] });
    });
  });

  describe('status', () => {
    it('shows one screen, and with --watch follows a backend going down [long]', async () => {
      const watch = provision('status --watch', inventory);
      let screen = '';
      watch.stdout.on('data', (chunk) => (screen += chunk));
      await waitFor('the first screen', () => screen.includes('Healthy.'));
      expect(screen)
        .to.match(/192\.0\.2\.250 +business +held by lb-\d +standby lb-\d/)
        .and.match(/api +3\/3 up/);
      await lab.exec('cp-3', 'systemctl stop backend');
      await waitFor('the change to show', () => /api +2\/3 up +down: cp-3.*Not healthy/s.test(screen));
      watch.kill('SIGINT');
      expect((await watch).exitCode).to.equal(130);
      expect((await provision('status', inventory)).exitCode).to.equal(1);
    });

    it('reports a VIP that something deleted', async () => {
      const freeze = 'systemctl stop provision-vrrp-watch && systemctl kill --signal=STOP keepalived';
      await Promise.all(BALANCERS.map((name) => lab.exec(name, freeze)));
      await lab.exec(await holderOf(BUSINESS), `ip addr del ${BUSINESS}/32 dev eth0`);
      expect(await holdersOf(BUSINESS)).to.eql([]);
      expect((await provisionJson('status', inventory)).problems[0].message).to.include(`nobody holds ${BUSINESS}`);
      await Promise.all(BALANCERS.map((name) => lab.exec(name, 'systemctl kill --signal=CONT keepalived')));
    });
  });

  describe("check, of a load balancer of the user's own", () => {
    const own = { ...inventory, cluster: { ...inventory.cluster, endpoint: '192.0.2.11' }, vrrpIps: undefined };
    own.nodes = own.nodes.filter(({ roles }) => !roles.includes('balancer'));
    const findings = async () =>
      (await provisionJson('check --hosts w-1', own)).checks.map(
        ({ check, status, message }) => `${check} ${status}: ${message}`,
      );

    it('passes when TLS is passed through', async () => {
      expect(await findings()).to.eql(
        [6443, 443].map((port) => `load balancer 192.0.2.11:${port} ok: TLS is passed through to the right nodes`),
      );
    });

    it('names a port that is closed, and one where TLS is ended', async () => {
      await lab.exec(
        'lb-1',
        `cd /etc/haproxy && openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=own -keyout own.pem.key -out own.pem
        printf 'frontend own\\n  bind :6443 ssl crt /etc/haproxy/own.pem\\n  mode http\\n' >haproxy.cfg && systemctl restart haproxy`,
      );
      expect(await findings()).to.eql([
        'load balancer 192.0.2.11:6443 failed: it shows a certificate that none of its nodes has',
        'load balancer 192.0.2.11:443 failed: the port is closed, although nodes behind it serve',
      ]);
    });
  });
});
