import { once } from 'node:events';
import { connect } from 'node:net';
import { expect } from 'chai';
import { succeed } from '../support/cli.ts';
import { attachLab, waitFor } from './harness/index.ts';
import { balancerInventory, openRepository, setUpBalancers } from './support/nodes.ts';
import { BUSINESS, isServed, openConnection, underLoad } from './support/traffic.ts';
import { holderOf, holdersOf } from './support/vips.ts';

const lab = attachLab();
const [IPV6, UNSHARED, ON_CONTROL_PLANES] = ['2001:db8::250', '192.0.2.252', '192.0.2.253'];
const inventory = balancerInventory(lab, { vrrpIps: [BUSINESS, IPV6, { ip: UNSHARED, hosts: ['lb-1'] }] });
const NETWORK_SETTINGS = `cat /proc/sys/net/ipv4/conf/eth0/arp_{ignore,announce}; ip route show table local dev lo; nft list ruleset`;

/** Such a client sends nothing, so only the old holder can tell it that its connection is gone. */
async function expectListenerToLearn(ip, port, handOver) {
  const socket = connect(port, ip).on('error', () => {});
  try {
    await once(socket.resume(), 'connect');
    await handOver();
    await waitFor(`the connection to ${ip} to end`, () => socket.closed, { timeout: 10_000 });
  } finally {
    socket.destroy();
  }
}

describe('requests that are under way when a VIP is handed over', () => {
  const pair = balancerInventory(lab);
  const traces = () =>
    Promise.all(['lb-1', 'lb-2'].map(async (name) => (await lab.exec(name, NETWORK_SETTINGS)).stdout));
  before(() => setUpBalancers(lab, pair));

  it('are all answered, and neither balancer keeps a trace', async () => {
    const before = await traces();
    const thereAndBack = async () => {
      for (let count = 0; count < 2; count++) {
        const holder = await holderOf(BUSINESS);
        for (const verb of ['drain', 'resume']) await succeed(`traffic ${verb} ${holder}`, pair);
        expect(await holderOf(BUSINESS)).not.to.equal(holder);
      }
    };
    // So a few are under way at any moment.
    const { failures } = await underLoad(`http://${BUSINESS}/`, thereAndBack, { longLived: 0, slowMs: 30 });
    expect(failures).to.eql([]);
    await waitFor('the traces to go', async () => String(await traces()) === String(before));
  });
});

describe('a client that only listens [long]', () => {
  before(() => setUpBalancers(lab, inventory));

  for (const ip of [BUSINESS, IPV6]) {
    it(`learns that ${ip} was drained away, and the old holder keeps no trace`, async () => {
      const holder = await holderOf(ip);
      const { stdout: before } = await lab.exec(holder, NETWORK_SETTINGS);
      await expectListenerToLearn(ip, 80, () => succeed(`traffic drain ${holder} --force`, inventory));
      await succeed(`traffic resume ${holder}`, inventory);
      expect((await lab.exec(holder, NETWORK_SETTINGS)).stdout).to.equal(before);
    });
  }

  for (const unit of ['haproxy', 'keepalived']) {
    it(`learns that someone has stopped ${unit} on the holder`, async () => {
      const holder = await holderOf(BUSINESS);
      await expectListenerToLearn(BUSINESS, 80, () => lab.exec(holder, `systemctl stop ${unit}`));
      await succeed('apply --hosts balancers', inventory);
    });
  }

  it('keeps its connection to a VIP that no other node may hold, through a restart of Keepalived', async () => {
    await waitFor('the VIP', () => isServed(`http://${UNSHARED}/`));
    const connection = await openConnection(`http://${UNSHARED}/`);
    await lab.exec('lb-1', 'systemctl restart keepalived');
    await holderOf(UNSHARED);
    expect((await connection.ask().finally(connection.close)).status).to.equal(200);
  });

  it('loses a VIP whose last host is drained with --force', async () => {
    await succeed('traffic drain lb-1 --force', inventory);
    expect(await holdersOf(UNSHARED)).to.eql([]);
    await succeed('traffic resume lb-1', inventory);
  });

  it('learns that the holder was retired', async () => {
    const pair = { ...inventory, vrrpIps: [BUSINESS] };
    await succeed('apply --hosts balancers', pair);
    const holder = await holderOf(BUSINESS);
    const nodes = pair.nodes.map((node) => (node.name === holder ? { ...node, state: 'absent' } : node));
    await expectListenerToLearn(BUSINESS, 80, () => succeed('apply --hosts lb-1,lb-2', { ...pair, nodes }));
  });

  it('learns that a VIP has left a control plane, where no HAProxy runs', async () => {
    const names = ['cp-1', 'cp-2'];
    const direct = {
      ssh: inventory.ssh,
      nodes: inventory.nodes.filter(({ name }) => names.includes(name)),
      vrrpIps: [{ ip: ON_CONTROL_PLANES, hosts: names }],
    };
    await openRepository(lab, names);
    await succeed('apply', direct);
    const holder = await holderOf(ON_CONTROL_PLANES, { names });
    await expectListenerToLearn(ON_CONTROL_PLANES, 6443, () => succeed(`traffic drain ${holder}`, direct));
  });
});
