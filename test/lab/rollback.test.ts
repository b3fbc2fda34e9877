import { expect } from 'chai';
import { changesOf, provision, provisionJson, succeed } from '../support/cli.ts';
import { attachLab, labInventory } from './harness/index.ts';
import { balancerInventory, mainPids, setUpBalancers } from './support/nodes.ts';
import { playbook } from './support/playbooks.ts';
import { answersOf, BUSINESS, get, TECHNICAL, underLoad } from './support/traffic.ts';

const lab = attachLab();

describe('history and rollback', () => {
  describe('of proxy and trust', () => {
    const { cluster, ssh, nodes } = labInventory(lab);
    const withLogin = (password, caCertificates) => ({
      cluster,
      ssh,
      nodes: nodes.filter(({ name }) => name === 'w-1'),
      proxy: { http: lab.authProxyUrl, https: lab.authProxyUrl, username: 'svc', password },
      caCertificates,
    });
    const first = withLogin('old-secret', [lab.caFile]);
    const second = withLogin('new-secret', []);
    const files = () => Object.entries(lab.snapshot('w-1')).filter(([path]) => /^\/(etc|usr\/local)\//.test(path));
    let afterFirst;
    before(async () => {
      await lab.reset(['w-1']);
      await lab.exec('w-1', 'echo LANG=C >/etc/environment');
      for (const inventory of [first, second]) {
        await lab.setProxyLogin('svc', inventory.proxy.password);
        await succeed('apply', inventory);
        afterFirst ??= files();
      }
    });

    it('lists who did what and when', async () => {
      const { runs } = await succeed('history', second);
      expect(runs).to.have.length(2);
      expect(runs[0].operator).to.match(/^root@/);
      expect(runs[0].command).to.equal('provision apply --json');
      expect(Date.parse(runs[0].startedAt)).to.be.above(Date.parse(runs[1].startedAt));
      expect(changesOf(runs[0], 'w-1')).to.include('restart containerd');
      expect((await provision('history', second)).stdout)
        .to.include(runs[1].run)
        .and.include('committed on w-1');
    });

    it('has a plan of its own, which warns about old credentials and a removed CA', async () => {
      const before = files();
      const { all } = await provision('rollback --dry-run', second);
      expect(all).to.include('brings back old credentials in /etc/provision/proxy.env');
      expect(all).to.include('brings back a certificate that was removed: O=Lab, CN=Lab Corporate CA');
      expect(all)
        .to.match(/wave 1 +w-1: .*restart containerd/)
        .and.not.match(/-secret/);
      expect(files()).to.eql(before);
    });

    it('is stopped by the trial while the old password no longer works', async () => {
      expect((await provisionJson('rollback', second)).nodes[0].output).to.include('407');
    });

    it('restores the state before the last run, live too', async () => {
      await lab.setProxyLogin('svc', 'old-secret');
      await succeed('rollback', second);
      expect(files()).to.eql(afterFirst);
      expect(await lab.pull('w-1')).to.include({ ok: true });
      expect((await succeed('plan', first)).changed).to.equal(false);
    });

    it('has nothing left to do when it is repeated', async () => {
      expect((await succeed('rollback', second)).changed).to.equal(false);
    });

    it('takes back the repair of a hand edit, which left the record of ownership as it was', async () => {
      const profile = '/etc/profile.d/provision-proxy.sh';
      const state = async () => (await lab.exec('w-1', 'stat -c %i.%y /var/lib/provision/state.json')).stdout;
      // The first change after a rollback also brings the recorded restart scripts up to date.
      await lab.exec('w-1', `echo >>${profile}`);
      await succeed('apply', first);
      await lab.exec('w-1', `echo '# by hand' >>${profile}`);
      const before = await state();
      expect(changesOf(await succeed('apply', first), 'w-1')).to.eql([`update ${profile}`]);
      expect([await state(), files()]).to.eql([before, afterFirst]);
      await succeed('rollback', first);
      expect((await lab.exec('w-1', `tail -n 1 ${profile}`)).stdout).to.equal('# by hand');
    });

    it('goes back through several runs, to the bare node', async () => {
      const { runs } = await succeed('history', second);
      await succeed(['rollback', runs.at(-1).run], second);
      const { stdout } = await lab.exec(
        'w-1',
        "cat /etc/environment; find /etc /usr/local -name '*provision*'; grep -aic _proxy= /proc/$(systemctl show -P MainPID containerd)/environ; true",
      );
      expect(stdout).to.equal('LANG=C\n0');
    });

    it("takes back one playbook's sysctl, and leaves another's alone", async () => {
      const keys = ['net.ipv4.tcp_fin_timeout', 'net.ipv4.tcp_keepalive_probes'];
      const values = async () => (await lab.exec('w-1', `sysctl -n ${keys.join(' ')}`)).stdout.split('\n');
      const [, before] = await values();
      for (const [index, name] of keys.entries())
        await succeed(['apply', ...playbook([{ sysctl: { name, value: '33' } }], { name: `${index}.yaml` })], first);
      await lab.exec('w-1', `sysctl ${keys[0]}=44`);
      expect(changesOf(await succeed('rollback', first), 'w-1')).to.eql([`restore ${keys[1]}`]);
      expect(await values()).to.eql(['44', before]);
    });

    it('keeps 20 runs, and refuses to go back further', async () => {
      const [{ run: oldest }] = (await succeed('history', second)).runs.slice(-1);
      const copy = `cd /var/lib/provision/runs && last=$(ls | tail -n 1) && for n in $(seq 10 40); do cp -a "$last" "\${last%.*}$n.001" && sed -i "/\\"run\\"/s/\\",/$n\\",/" "\${last%.*}$n.001/run.json"; done`;
      await lab.exec('w-1', copy);
      await succeed('task proxy --no-restart', first);
      expect((await succeed('history', second)).runs).to.have.length(20);
      expect((await provisionJson(['rollback', oldest], second)).errors[0].message).to.include('remember no run');
    });

    it('leaves no password on a retired node, in a file or in a backup', async () => {
      const holders = async () =>
        (await lab.exec('w-1', 'grep -rlE "(old|new)-secret" /etc /var/lib/provision /run --devices=skip; true'))
          .stdout;
      expect(await holders()).to.include('/var/lib/provision/runs/');
      const retired = {
        ...first,
        nodes: [
          { ...first.nodes[0], state: 'absent' },
          { name: 'other', address: '192.0.2.99' },
        ],
      };
      expect(changesOf(await succeed('apply --hosts w-1', retired), 'w-1')).to.include('remove backups');
      expect(await holders()).to.equal('');
      expect((await succeed('apply --hosts w-1', retired)).changed).to.equal(false);
    });
  });

  describe('of balancers [long]', () => {
    const inventory = balancerInventory(lab);
    before(() => setUpBalancers(lab));

    it('loses no request, and keeps maintenance and drains', async () => {
      await succeed('apply --hosts balancers', { ...inventory, loadBalancer: { frontends: { api: { to: 'cp-1' } } } });
      await succeed('maintenance on', inventory);
      await succeed('traffic drain w-1', inventory);
      const { result, failures } = await underLoad(`http://${TECHNICAL}/`, () =>
        succeed('rollback --hosts balancers', inventory),
      );
      expect(failures).to.eql([]);
      expect(result.phases[0].waves).to.have.length(2);
      expect(result.notes.map(({ message }) => message).join()).to.match(/maintenance is on.*w-1 is drained/);
      expect(await answersOf(`https://${TECHNICAL}:6443/`)).to.have.length(3);
      expect(await answersOf(`http://${TECHNICAL}/`)).to.eql(['w-2:80']);
      expect((await get(`http://${BUSINESS}/`)).status).to.equal(503);
    });

    it('brings back what a run removed', async () => {
      const removal = { ...inventory, loadBalancer: false, vrrpIps: [] };
      await succeed('apply --hosts balancers', removal);
      expect(await mainPids(lab, 'lb-1', ['haproxy'])).to.eql(['0']);
      expect(changesOf(await succeed('rollback --hosts balancers', inventory), 'lb-1')).to.include.members([
        'start haproxy',
        'start keepalived',
      ]);
      expect(await answersOf(`http://${TECHNICAL}/`)).to.eql(['w-2:80']);
    });

    it('always allows a hitless reload on the last balancer, but no restart', async () => {
      await succeed('maintenance off', inventory);
      await lab.exec('lb-2', 'systemctl stop haproxy');
      const changed = { ...inventory, loadBalancer: { maxconn: 300 } };
      expect(changesOf(await succeed('apply --hosts lb-1', changed), 'lb-1')).to.include('reload haproxy');
      await lab.exec('lb-1', 'systemd-run --unit docker sleep 600');
      const report = await provisionJson('plan --hosts lb-1', { ...changed, proxy: labInventory(lab).proxy });
      expect(report.nodes[0].error).to.equal(
        '"restart docker" would take the last healthy one of the balancers: lb-2 is not healthy',
      );
    });
  });
});
