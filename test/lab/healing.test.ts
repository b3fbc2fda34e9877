import { setTimeout as pause } from 'node:timers/promises';
import { expect } from 'chai';
import { execa } from 'execa';
import { changesOf, provisionJson, succeed } from '../support/cli.ts';
import { attachLab, waitFor } from './harness/index.ts';
import { addAddresses, bootWith, FLUSH, plugIn, recreateInterface } from './support/network.ts';
import { balancerInventory, mainPids, setUpBalancers } from './support/nodes.ts';
import { playbook } from './support/playbooks.ts';
import { BUSINESS, isServed, TECHNICAL } from './support/traffic.ts';
import { holderOf, holdersOf, watchHolders } from './support/vips.ts';

const lab = attachLab();
const BALANCERS = ['lb-1', 'lb-2'];
const IPV6 = '2001:db8::250';
const WATCH = 'provision-vrrp-watch';
const otherThan = (name) => BALANCERS.find((other) => other !== name);
const onBoth = (script) => Promise.all(BALANCERS.map((name) => lab.exec(name, script)));
const apply = (inventory) => succeed('apply --hosts balancers', inventory);
const served = (ip) => waitFor(`${ip} to serve`, () => isServed(`http://${ip.includes(':') ? `[${ip}]` : ip}/`));
const standingBy = (inventory) =>
  waitFor('a standby for each VIP', async () => {
    const { vips } = await succeed('status --hosts balancers', inventory);
    return vips.every(({ standbys }) => standbys.length === 1) && vips;
  });

// The pauses are part of the events: they are how long the network stays away.
const readdress = (name) => lab.exec(name, addAddresses(lab, name));
const lateAddress = (seconds) => ({
  lose: (name) => bootWith(lab, name, FLUSH),
  seconds,
  regain: readdress,
});
const EVENTS = {
  'its address comes 8 s late at boot': lateAddress(8),
  'its interface comes late at boot': {
    lose: (name) => bootWith(lab, name, 'ip link del eth0'),
    seconds: 3,
    regain: (name) => recreateInterface(lab, name),
  },
  'its interface is deleted and made anew': {
    lose: (name) => lab.exec(name, 'ip link del eth0'),
    regain: (name) => recreateInterface(lab, name),
  },
  'its link goes down and up': {
    lose: (name) => lab.exec(name, 'ip link set eth0 down'),
    regain: (name) => lab.exec(name, `ip link set eth0 up && ${addAddresses(lab, name)}`),
  },
  'it loses its carrier': { lose: (name) => lab.cutLink(name), regain: (name) => lab.restoreLink(name) },
  'its addresses are flushed and come back later': { lose: (name) => lab.exec(name, FLUSH), regain: readdress },
  'its addresses are flushed and added at once': {
    lose: (name) => lab.exec(name, `${FLUSH} && ${addAddresses(lab, name)}`),
    seconds: 0,
  },
  'only the VIPs are deleted': {
    lose: (name) =>
      lab.exec(name, `for ip in ${BUSINESS} ${TECHNICAL} ${IPV6}; do ip addr flush dev eth0 to $ip; done`),
    seconds: 0,
  },
  'its IPv6 addresses stay tentative for a while at boot': {
    lose: (name) =>
      bootWith(
        lab,
        name,
        `cd /proc/sys/net/ipv6/conf/eth0 && echo 1 >accept_dad && echo 5 >dad_transmits && ip link set eth0 down && ip link set eth0 up && ${addAddresses(lab, name, '')}`,
      ),
    seconds: 0,
  },
};

/** The event, then a real failover to the node that had it. Nothing but `status` runs meanwhile. */
async function expectHealing(inventory, role, { lose, seconds = 2, regain }) {
  const ips = inventory.vrrpIps.map(({ ip }) => ip);
  const [{ holders, standbys }] = await standingBy(inventory);
  const [subject] = role === 'holder' ? holders : standbys;
  const happen = async () => {
    await lose(subject);
    await pause(seconds * 1000);
    if (regain) await served(ips[0]);
    await regain?.(subject);
    return standingBy(inventory);
  };
  if (role === 'holder') {
    await happen();
  } else {
    const { result, wasSplit } = await watchHolders(ips[0], happen);
    expect({ wasSplit, holders: result[0].holders }).to.eql({ wasSplit: false, holders });
  }

  // Where the event left the VIP with it, it has to be a standby first.
  if ((await holderOf(ips[0])) === subject) await expectFailover(inventory, subject);
  await expectFailover(inventory, otherThan(subject));
}

async function expectFailover(inventory, from) {
  await standingBy(inventory);
  await lab.powerOff(from);
  for (const { ip } of inventory.vrrpIps) {
    await holderOf(ip, { names: [otherThan(from)] });
    await served(ip);
  }
  await lab.powerOn(from);
}

function describeTable(inventory, isInCi = (_role, _event) => false) {
  for (const [title, event] of Object.entries(EVENTS)) {
    for (const role of title.startsWith('only the VIPs') ? ['holder'] : ['standby', 'holder']) {
      it(`the ${role} takes over after ${title}${isInCi(role, title) ? '' : ' [long]'}`, () =>
        expectHealing(inventory, role, event));
    }
  }
}

describe('balancers heal', () => {
  const loadBalancer = { stats: { listen: 'node', password: 'lab stats' } };
  const inventory = balancerInventory(lab, {
    vrrpIps: [{ ip: BUSINESS, purpose: 'business' }, { ip: IPV6 }],
    loadBalancer,
  });
  before(() => setUpBalancers(lab, inventory));

  describe('with unicast', () => {
    const IN_CI = [
      'standby: its interface is deleted and made anew',
      'holder: its addresses are flushed and come back later',
    ];
    describeTable(inventory, (role, title) => IN_CI.includes(`${role}: ${title}`));

    it('the standby takes over after its address comes a minute late at boot [long]', () =>
      expectHealing(inventory, 'standby', lateAddress(60)));

    it('the standby takes over after Keepalived has hit its start limit [long]', () =>
      expectHealing(inventory, 'standby', {
        lose: (name) =>
          waitFor('the start limit', () =>
            lab.exec(name, 'systemctl kill --signal=KILL keepalived; journalctl -b -u keepalived | grep "too quickly"'),
          ),
        seconds: 0,
      }));
  });

  describe('and one that could not take over', () => {
    let holder;
    let standby;
    const problems = async (flags = '--hosts balancers') =>
      (await provisionJson(`status ${flags}`, inventory)).problems.map(({ message }) => message).join('\n');
    beforeEach(async () => {
      [
        {
          holders: [holder],
          standbys: [standby],
        },
      ] = await standingBy(inventory);
    });

    it('is no standby, keeps the holder from going, and is mended by apply', async () => {
      await lab.exec(standby, `systemctl stop ${WATCH} && echo 1 >/run/provision-haproxy-down`);
      const restart = playbook([{ service: { name: 'keepalived', state: 'restarted' } }]);
      const [status, drain, refused] = await Promise.all([
        provisionJson('status --hosts balancers', inventory),
        provisionJson(['traffic', 'drain', holder], inventory),
        provisionJson(['plan', '--hosts', holder, ...restart], inventory),
      ]);
      expect(status).to.include({ exitCode: 1 });
      expect(status.vips[0].standbys).to.eql([]);
      expect(status.problems[0].message).to.equal(
        `${standby} cannot take over ${BUSINESS}: Keepalived is in the state FAULT`,
      );
      expect(drain.nodes[0].error).to.include('is the last healthy host');
      expect(refused.nodes[0].error).to.include(`the last healthy one of the hosts of ${BUSINESS}`);

      expect(changesOf(await apply(inventory), standby).join()).to.include('mend Keepalived');
      expect((await succeed('status --hosts balancers', inventory)).vips[0]).to.deep.include({
        holders: [holder],
        standbys: [standby],
      });
    });

    for (const [unit, problem] of [
      ['keepalived', 'Keepalived hangs'],
      ['haproxy', 'its health check fails'],
    ]) {
      it(`is mended by apply when ${unit} hangs [long]`, async () => {
        await lab.exec(standby, `systemctl stop ${WATCH} && systemctl kill --signal=STOP ${unit}`);
        expect(await problems()).to.include(`${standby} cannot take over ${BUSINESS}: ${problem}`);
        await apply(inventory);
        expect((await standingBy(inventory))[0].holders).to.eql([holder]);
      });
    }

    it('is not taken for healthy while a unit is disabled or a switch is unreadable', async () => {
      await lab.exec(standby, 'systemctl disable keepalived && echo junk >/etc/haproxy/provision-maintenance.map');
      expect(await problems())
        .to.include(`keepalived would not start at boot on ${standby}`)
        .and.include(`the maintenance mode is unknown at ${standby}`);
      const { exitCode, nodes } = await provisionJson('maintenance status', inventory);
      expect([exitCode, nodes.find(({ name }) => name === standby).mode]).to.eql([1, 'unknown']);
      await apply(inventory);
      expect((await succeed(['status', '--hosts', standby], inventory)).vips[0].holders).to.eql([holder]);
    });

    it('lets both be restarted one after the other, and never at once [long]', async () => {
      const before = await Promise.all(BALANCERS.map((name) => mainPids(lab, name, ['keepalived'])));
      const restart = playbook([{ service: { name: 'keepalived', state: 'restarted' } }]);
      await succeed(['apply', '--hosts', 'balancers', ...restart], inventory);
      for (const [index, name] of BALANCERS.entries())
        expect(await mainPids(lab, name, ['keepalived'])).not.to.eql(before[index]);
      await succeed(['traffic', 'drain', standby], inventory);
      const { nodes } = await provisionJson(['apply', '--hosts', holder, ...restart], inventory);
      await succeed(['traffic', 'resume', standby], inventory);
      expect(nodes[0].error).to.include('would take the last healthy one');
    });
  });

  it('and refuse a VIP that is a static address, of a standby, of the holder or of another node', async () => {
    const [{ holders, standbys }] = await standingBy(inventory);
    for (const [name, prefix] of [
      [standbys[0], 32],
      [holders[0], 24],
      ['w-1', 24],
    ]) {
      await lab.exec(name, `ip addr add ${BUSINESS}/${prefix} dev eth0`);
      const report = await provisionJson('plan', inventory);
      await lab.exec(name, `ip addr del ${BUSINESS}/${prefix} dev eth0`);
      expect(report.exitCode).to.equal(1);
      expect(report.nodes[0].error).to.match(new RegExp(`address of ${name}, .*: ${BUSINESS}/${prefix} on eth0`));
    }
  });

  describe('with multicast [long]', () => {
    const multicast = { ...inventory, vrrpIps: inventory.vrrpIps.map((vip) => ({ ...vip, unicast: false })) };
    before(() => apply(multicast));
    describeTable(multicast);
  });

  describe('with IPv6 unicast [long]', () => {
    const nodes = inventory.nodes.map((node) =>
      BALANCERS.includes(node.name)
        ? { ...node, address: lab.node(node.name).address6, ssh: { host: node.address } }
        : node,
    );
    const ipv6 = { ...inventory, cluster: undefined, nodes, vrrpIps: [{ ip: IPV6 }] };
    before(() => setUpBalancers(lab, ipv6));

    for (const title of Object.keys(EVENTS).filter((event) => /tentative|anew|come back later/.test(event)))
      it(`the standby takes over after ${title}`, () => expectHealing(ipv6, 'standby', EVENTS[title]));
  });

  describe('in other settings [long]', () => {
    const plain = balancerInventory(lab, { vrrpIps: [{ ip: BUSINESS }] });
    before(() => setUpBalancers(lab, plain));

    it('a VIP stays where it is while the interface of another goes and comes', async () => {
      const [{ holders }] = await standingBy(plain);
      const [holder] = holders;
      const addSecond = async (name) => {
        await plugIn(name, { device: 'eth1', port: `${name}b` });
        await lab.exec(name, 'ip link set eth1 up');
      };
      await Promise.all(BALANCERS.map(addSecond));
      const two = { ...plain, vrrpIps: [{ ip: BUSINESS }, { ip: '198.51.100.250', interface: 'eth1' }] };
      await apply(two);
      await lab.exec(holder, 'ip link del eth1');
      await waitFor('the other VIP to move', () => lab.exec(otherThan(holder), 'ip addr show eth1 | grep 100.250'));
      const { problems } = await provisionJson('status --hosts balancers', two);
      expect(problems[0].message).to.equal(`${holder} cannot take over 198.51.100.250: eth1 does not exist`);
      await addSecond(holder);
      await standingBy(two);
      expect(await holdersOf(BUSINESS)).to.eql([holder]);
      await lab.exec(otherThan(holder), 'systemctl stop haproxy');
      await waitFor('the failover', () => lab.exec(holder, 'ip addr show eth1 | grep 100.250'));
      await apply(plain);
      for (const name of BALANCERS) await execa`ip link del ${name}b`;
    });

    it('an interface that does not exist is refused', async () => {
      const report = await provisionJson('apply --hosts balancers', {
        ...plain,
        vrrpIps: [{ ip: BUSINESS, interface: 'eth9' }],
      });
      expect(report).to.include({ exitCode: 1, changed: false });
      expect(report.nodes[0].output).to.include('"eth9" does not exist');
    });

    it('HAProxy waits for the address of a raw bind, past the start limit', async () => {
      const addAddress = 'ip addr add 198.51.100.1/32 dev lo';
      await onBoth(addAddress);
      const raw = { ...plain, loadBalancer: { raw: { sections: 'frontend own\n  bind 198.51.100.1:81' } } };
      await apply(raw);
      await expectHealing(raw, 'standby', {
        lose: (name) => bootWith(lab, name, 'true'),
        seconds: 8,
        regain: (name) => lab.exec(name, addAddress),
      });
    });
  });
});
