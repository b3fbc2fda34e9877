import { expect } from 'chai';
import { changesOf, provision, provisionJson, statusesOf, succeed } from '../support/cli.ts';
import { inventoryFile } from '../support/scratch.ts';
import { attachLab, labInventory, waitFor } from './harness/index.ts';
import { haproxyWorker, mainPids } from './support/nodes.ts';
import { answersOf, BUSINESS, get, isServed, TECHNICAL } from './support/traffic.ts';
import { holderOf, holdersOf } from './support/vips.ts';

const lab = attachLab();
const inventory = inventoryFile(labInventory(lab));
const names = lab.nodes.map(({ name }) => name);
const snapshotsOf = (selected) => selected.map((name) => lab.snapshot(name));

describe('the main job', () => {
  describe('from bare nodes', () => {
    let plan;
    before(() => lab.reset());

    it('plans without writing a byte', async () => {
      const before = snapshotsOf(names);
      plan = await provisionJson('plan --exit-code', inventory);
      expect(plan).to.include({ exitCode: 3, ok: true, changed: true });
      expect(snapshotsOf(names)).to.eql(before);
    });

    it('applies exactly what the plan listed, with packages through the proxy', async () => {
      const seen = lab.proxyLog().length;
      const applied = await succeed(['apply', inventory]);
      for (const name of names) expect(changesOf(applied, name), name).to.eql(changesOf(plan, name));
      expect(changesOf(applied, 'lb-1')).to.include.members(['install haproxy', 'start keepalived']);
      expect(changesOf(applied, 'w-1')).to.include('restart containerd');
      expect(lab.proxyLog().slice(seen).join('\n')).to.match(
        /^192\.0\.2\.11 200 GET https:\/\/packages\.corp\.test\/.*haproxy/m,
      );
    });

    for (const ip of [BUSINESS, TECHNICAL]) {
      it(`gives ${ip} one holder, and the right backends on 80, 443 and 6443`, async () => {
        expect(await holdersOf(ip)).to.have.length(1);
        expect(await answersOf(`http://${ip}/`)).to.eql(['w-1:80', 'w-2:80']);
        expect(await answersOf(`https://${ip}/`)).to.eql(['w-1:443', 'w-2:443']);
        expect(await answersOf(`https://${ip}:6443/`)).to.eql(['cp-1:6443', 'cp-2:6443', 'cp-3:6443']);
      });
    }

    it('changes nothing and restarts nothing the second time', async () => {
      const processes = () =>
        Promise.all([
          ...names.map((name) => mainPids(lab, name, ['containerd', 'haproxy', 'keepalived'])),
          haproxyWorker(lab, 'lb-1'),
          haproxyWorker(lab, 'lb-2'),
        ]);
      const before = [snapshotsOf(names), await processes()];
      const report = await succeed('apply', inventory);
      expect(report.changed).to.equal(false);
      expect(Object.values(statusesOf(report))).to.eql(names.map(() => 'unchanged'));
      expect([snapshotsOf(names), await processes()]).to.eql(before);
    });

    it('shows a hand edit as a diff, once for the nodes that share it, and repairs it', async () => {
      for (const name of ['lb-1', 'lb-2']) {
        await lab.exec(name, "sed -i '/server w-2 .*:80$/d' /etc/haproxy/haproxy.cfg && systemctl reload haproxy");
      }
      await waitFor('the edit to be live', async () => (await answersOf(`http://${BUSINESS}/`)).join() === 'w-1:80');
      const standby = (await holderOf(BUSINESS)) === 'lb-1' ? 'lb-2' : 'lb-1';

      const { stdout, exitCode } = await provision('plan', inventory, { env: { FORCE_COLOR: '1' } });
      expect(exitCode).to.equal(0);
      expect(stdout).to.include(' on lb-1, lb-2\n');
      expect(stdout.split('\x1b[32m+  server w-2 192.0.2.17:80\x1b[39m')).to.have.length(2);
      expect(stdout).to.match(new RegExp(`wave 1 +${standby}: .*reload haproxy.*\n +wave 2 +lb-`));

      const applied = await provision('apply', inventory);
      expect(applied.stdout).to.match(/changed +lb-1, lb-2 +4 changes made\n +unchanged +cp-1/);
      expect(await answersOf(`http://${BUSINESS}/`)).to.eql(['w-1:80', 'w-2:80']);
    });

    it("moves the VIPs when the holder's link is cut", async () => {
      const holder = await holderOf(BUSINESS);
      await lab.cutLink(holder);
      try {
        await holderOf(BUSINESS, { except: holder });
        await waitFor(
          'both VIPs to serve',
          async () => (await isServed(`http://${BUSINESS}/`)) && isServed(`https://${TECHNICAL}:6443/`),
        );
      } finally {
        await lab.restoreLink(holder);
      }
      await waitFor('the old holder to stand by', () => succeed('status', inventory));
      expect(await holdersOf(BUSINESS)).to.eql([holder === 'lb-1' ? 'lb-2' : 'lb-1']);
    });

    it('answers 503 on the business VIP during maintenance, while the technical VIP serves', async () => {
      await succeed('maintenance on', inventory);
      expect((await get(`http://${BUSINESS}/`)).status).to.equal(503);
      expect(await answersOf(`http://${TECHNICAL}/`)).to.eql(['w-1:80', 'w-2:80']);
      expect((await get(`https://${TECHNICAL}:6443/`)).status).to.equal(200);
      await succeed('maintenance off', inventory);
      expect((await get(`http://${BUSINESS}/`)).status).to.equal(200);
    });
  });

  describe('task by task', () => {
    before(() => lab.reset(['w-1', 'w-2', 'cp-1']));

    it('fails a pull with the x509 error after `task proxy` alone', async () => {
      await succeed('task proxy --hosts workers,cp-1', inventory);
      const { ok, message } = await lab.pull('w-1');
      expect(ok).to.equal(false);
      expect(message).to.include('x509: certificate signed by unknown authority');
    });

    it('pulls after `task ca-cert --hosts workers`, which logs in to no other node', async () => {
      const others = names.filter((name) => !name.startsWith('w-'));
      const logins = () =>
        Promise.all(
          others.map(async (name) => (await lab.exec(name, 'journalctl -u ssh | grep -c Accepted; true')).stdout),
        );
      const before = [snapshotsOf(others), await logins()];
      const report = await succeed('task ca-cert --hosts workers', inventory);
      expect(statusesOf(report)).to.eql({ 'w-1': 'changed', 'w-2': 'changed' });
      expect([snapshotsOf(others), await logins()]).to.eql(before);
      for (const name of ['w-1', 'w-2']) expect(await lab.pull(name)).to.include({ ok: true });
      expect((await lab.pull('cp-1')).message).to.include('x509');
    });
  });
});
