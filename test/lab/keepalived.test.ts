import { expect } from 'chai';
import { execa } from 'execa';
import { changesOf, provisionJson, statusesOf, succeed } from '../support/cli.ts';
import { attachLab, waitFor } from './harness/index.ts';
import { balancerInventory, mainPids, openRepository, setUpBalancers, spare } from './support/nodes.ts';
import { BUSINESS, get, isServed, TECHNICAL, underLoad } from './support/traffic.ts';
import { holderOf, holdersOf, watchHolders } from './support/vips.ts';

const lab = attachLab();
const THREE = ['lb-1', 'lb-2', 'lb-3'];
const withBusiness = (changes, more = []) =>
  balancerInventory(lab, { vrrpIps: [{ ip: BUSINESS, purpose: 'business', ...changes }, TECHNICAL, ...more] });
const apply = (inventory, flags = '--hosts balancers') => succeed(`apply ${flags}`, inventory);
const healthy = (inventory) => waitFor('a healthy cluster', () => succeed('status --hosts balancers', inventory));

/** Applies under load, and expects no failed request and never two holders. */
async function applySmoothly(inventory, { verb = 'apply' } = {}) {
  const { result: load, wasSplit } = await watchHolders(BUSINESS, () =>
    underLoad(`http://${BUSINESS}/`, () => succeed(`${verb} --hosts balancers`, inventory)),
  );
  expect({ wasSplit, failures: load.failures }).to.eql({ wasSplit: false, failures: [] });
  return load.result;
}

async function expectFailover(names?) {
  const holder = await holderOf(BUSINESS, { names });
  await lab.exec(holder, 'systemctl stop haproxy');
  await holderOf(BUSINESS, { names, except: holder });
  await waitFor('the new holder to serve', () => isServed(`http://${BUSINESS}/`));
  await lab.exec(holder, 'systemctl start haproxy');
}

describe('Keepalived', () => {
  describe('on two balancers', () => {
    before(() => setUpBalancers(lab));

    it('gives up the VIP when HAProxy hangs, and does not take it back', async () => {
      const holder = await holderOf(BUSINESS);
      const signal = (name) => lab.exec(holder, `systemctl kill --signal=${name} haproxy`);
      await signal('STOP');
      const next = await holderOf(BUSINESS, { except: holder });
      await waitFor('the new holder to serve', () => isServed(`http://${BUSINESS}/`));
      await signal('CONT');
      await healthy(balancerInventory(lab));
      // Keepalived's own check would have taken seconds.
      const { stdout } = await lab.exec(holder, 'journalctl --output cat --unit provision-vrrp-watch');
      expect(stdout).to.match(/HAProxy hangs.*HAProxy answers again/s);
      expect(await holdersOf(BUSINESS)).to.eql([next]);
    });

    it('keeps the VIP on a machine so busy that each check takes over a second [long]', async () => {
      const holder = await holderOf(BUSINESS);
      const slow = `#!/bin/sh
if grep -q keepalived /proc/self/cgroup; then echo >>/run/slow-checks && sleep 1.5; fi
exec /usr/bin/socat "$@"
`;
      await lab.exec(holder, 'cat >/run/socat && install /run/socat /usr/local/bin/', { input: slow });
      await waitFor('five checks', () => lab.exec(holder, '[ "$(wc -l </run/slow-checks)" -ge 5 ]'));
      await lab.exec(holder, 'rm /usr/local/bin/socat');
      expect(await holdersOf(BUSINESS)).to.eql([holder]);
    });

    it('gives up the VIP when HAProxy is killed', async () => {
      const holder = await holderOf(BUSINESS);
      await lab.exec(holder, 'systemctl kill --signal=KILL haproxy');
      expect(await holderOf(BUSINESS, { except: holder })).not.to.equal(holder);
      await healthy(balancerInventory(lab));
    });

    it('leaves one holder when Keepalived is killed', async () => {
      const holder = await holderOf(BUSINESS);
      const [pid] = await mainPids(lab, holder, ['keepalived']);
      await lab.exec(holder, 'systemctl kill --signal=KILL keepalived');
      await waitFor(
        'a new Keepalived',
        async () => ![pid, '0'].includes((await mainPids(lab, holder, ['keepalived']))[0]),
      );
      expect((await healthy(balancerInventory(lab))).vips[0].holders).to.have.length(1);
    });

    it('adds an IPv6 VIP and one with a clashing last byte, and removes them, without moving the others [long]', async () => {
      const holder = await holderOf(BUSINESS);
      await applySmoothly(
        withBusiness({}, [
          '2001:db8::250',
          { ip: '192.0.2.249', routerId: 7, hosts: ['lb-2', 'lb-1'] },
          '198.51.100.250',
        ]),
      );
      await waitFor('the IPv6 VIP to serve', () => isServed('http://[2001:db8::250]/'));
      for (const ip of ['2001:db8::250', '192.0.2.249', '198.51.100.250'])
        expect(await holdersOf(ip), ip).to.have.length(1);
      await applySmoothly(balancerInventory(lab));
      expect(await holdersOf('2001:db8::250')).to.eql([]);
      expect(await holdersOf(BUSINESS)).to.eql([holder]);
    });

    it('refuses a selection that would leave the peers disagreeing', async () => {
      const report = await provisionJson('apply --hosts lb-1', withBusiness({ routerId: 50 }));
      expect(report).to.include({ exitCode: 1, changed: false });
      expect(report.nodes[0]).to.include({
        error: `lb-2 would disagree with this node about ${BUSINESS}, and both would hold it`,
        remedy: 'Add lb-2 to --hosts.',
      });
    });

    for (const [what, changes] of Object.entries({
      'the router id': { routerId: 50 },
      'the version, for a password': { routerId: 50, password: 'first' },
      'the password': { routerId: 50, password: 'second' },
      'back to version 3, with multicast': { unicast: false },
    })) {
      it(`changes ${what} with no failed request and never two holders${what === 'the router id' ? '' : ' [long]'}`, async () => {
        const report = await applySmoothly(withBusiness(changes));
        expect(JSON.stringify(report)).not.to.match(/first|second/);
      });
    }

    it('rolls such a change back just as smoothly [long]', async () => {
      await apply(withBusiness({ unicast: false, routerId: 51 }));
      await applySmoothly(balancerInventory(lab), { verb: 'rollback' });
      expect((await succeed('plan --hosts balancers', withBusiness({ unicast: false }))).changed).to.equal(false);
    });

    it('fails over afterwards', () => expectFailover());

    it('fails the run, names the protocol and undoes the change when peers do not hear each other [long]', async () => {
      const inventory = withBusiness({ unicast: false });
      await healthy(inventory);
      const isolate = (state) =>
        Promise.all(['lb-1', 'lb-2'].map((name) => execa`bridge link set dev ${name} isolated ${state}`));
      await isolate('on');
      const report = await provisionJson('apply --hosts balancers', { ...inventory, loadBalancer: { maxconn: 300 } });
      await isolate('off');
      expect(statusesOf(report)).to.eql({ 'lb-1': 'rolled-back', 'lb-2': 'rolled-back' });
      expect(report.nodes[0].error).to.match(/^lb-1 and lb-2 hold 192\.0\.2\.25\d at once/);
      expect(report.nodes[0].remedy).to.include('IP protocol 112');
      await healthy(inventory);
    });
  });

  describe('as balancers come and go [long]', () => {
    const withNodes = (states) => {
      const inventory = balancerInventory(lab);
      const others = inventory.nodes.filter(({ name }) => !name.startsWith('lb-'));
      return {
        ...inventory,
        nodes: [...Object.entries(states).map(([name, state]) => spare(lab, name, { state })), ...others],
      };
    };
    const three = withNodes({ 'lb-1': 'present', 'lb-2': 'present', 'lb-3': 'present' });
    before(async () => {
      await setUpBalancers(lab);
      await lab.powerOn('lb-3');
      await openRepository(lab, ['lb-3']);
    });

    it('refuses to add one by itself', async () => {
      expect((await provisionJson('plan --hosts lb-3', three)).nodes[0].remedy).to.match(/^Add lb-\d,lb-\d to --hosts/);
    });

    it('refuses to retire the only one that is not drained', async () => {
      await succeed('traffic drain lb-1', balancerInventory(lab));
      const report = await provisionJson('apply --hosts lb-2', withNodes({ 'lb-1': 'present', 'lb-2': 'absent' }));
      await succeed('traffic resume lb-1', balancerInventory(lab));
      expect(report).to.include({ exitCode: 1, changed: false });
      expect(report.nodes[0].error).to.include('no other host is known to be ready');
    });

    it('refuses to drop a peer that the selection leaves running', async () => {
      const inventory = balancerInventory(lab);
      inventory.nodes[1].roles = [];
      expect((await provisionJson('plan --hosts balancers', inventory)).nodes[0].remedy).to.match(
        /^Add lb-2 to --hosts/,
      );
    });

    it('warns when one is added while another is dead', async () => {
      const inventory = structuredClone(three);
      inventory.nodes[1].ssh = { port: 9 };
      const { warnings } = await succeed('plan --hosts lb-1,lb-3', inventory);
      expect(warnings.map(({ message }) => message).join()).to.include('lb-2 cannot be told of the new VRRP peer');
    });

    it('adds one, which joins in the mode and with the drains of its peers', async () => {
      await succeed('maintenance on --message Later', balancerInventory(lab));
      await succeed('traffic drain w-1', balancerInventory(lab));
      const load = () => underLoad(`http://${TECHNICAL}/`, () => apply(three));
      const { result, wasSplit } = await watchHolders(TECHNICAL, load, THREE);
      expect({ wasSplit, failures: result.failures }).to.eql({ wasSplit: false, failures: [] });
      const status = await healthy(three);
      expect(status.maintenance).to.eql({ mode: 'on', on: THREE, off: [], message: 'Later' });
      expect(status.drained).to.eql(['w-1']);
      await succeed('maintenance off', three);
    });

    it('warns when a peer is deleted from the file', async () => {
      const { warnings } = await succeed('plan --hosts balancers', balancerInventory(lab));
      expect(warnings[0].message).to.include('the VRRP peer 192.0.2.18 is not in the inventory');
    });

    it('retires the holder while another one is dead, and then the dead one', async () => {
      const holder = await holderOf(BUSINESS, { names: THREE });
      const [dead, survivor] = THREE.filter((name) => name !== holder);
      await lab.powerOff(dead);
      // Otherwise each login to it waits for its whole time limit.
      await execa`ip neigh flush all`;
      const alive = [holder, survivor];
      const retired = withNodes({ [holder]: 'absent', [dead]: 'present', [survivor]: 'present' });
      const { wasSplit } = await watchHolders(BUSINESS, () => apply(retired, `--hosts ${alive.join()}`), alive);
      expect(wasSplit).to.equal(false);
      expect(await holdersOf(BUSINESS, alive)).to.eql([survivor]);
      expect(await mainPids(lab, holder, ['haproxy', 'keepalived'])).to.eql(['0', '0']);

      await waitFor('the survivor to serve', () => isServed(`http://${BUSINESS}/`));
      const { result, failures } = await underLoad(`http://${BUSINESS}/`, () =>
        provisionJson('apply --hosts balancers', withNodes({ [dead]: 'absent', [survivor]: 'present' })),
      );
      expect(statusesOf(result)).to.eql({ [dead]: 'unreachable', [survivor]: 'changed' });
      expect(failures).to.eql([]);
    });
  });

  describe('on control planes without HAProxy [long]', () => {
    const names = ['cp-1', 'cp-2'];
    const inventory = balancerInventory(lab, { vrrpIps: [{ ip: TECHNICAL, hosts: names }] });
    inventory.nodes = inventory.nodes.filter(({ name }) => names.includes(name));
    before(async () => {
      await lab.reset();
      await openRepository(lab, names);
    });

    it('waits for a cluster that does not exist yet, and then follows the API server', async () => {
      const backend = (verb, name) => lab.exec(name, `systemctl ${verb} backend`);
      await Promise.all(names.map((name) => backend('stop', name)));
      expect(changesOf(await succeed('apply', inventory), 'cp-1')).not.to.include('install haproxy');
      expect(await holdersOf(TECHNICAL, names)).to.eql([]);
      const answeredBy = (name) =>
        waitFor(
          `${name} to answer`,
          async () => (await get(`https://${TECHNICAL}:6443/`, { timeout: 500 })).body === `${name}:6443`,
        );
      await backend('start', 'cp-2');
      await answeredBy('cp-2');
      await backend('start', 'cp-1');
      await backend('stop', 'cp-2');
      await answeredBy('cp-1');
    });
  });
});
