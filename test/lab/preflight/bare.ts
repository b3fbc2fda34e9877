import { expect } from 'chai';
import { provision } from '../../support/cli.ts';
import { labInventory, waitFor } from '../harness/index.ts';
import { openRepository } from '../support/nodes.ts';
import {
  ALL,
  cover,
  expectExactly,
  KUBELETS,
  LIKE_A_MACHINE,
  lab,
  leftoversOn,
  onEach,
  preflight,
  UUID_FILE,
} from './support.ts';

const PLUGIN = '--ports 179,4789/udp,ipip';
const NO_ETCD = /^etcd: the node has no member/;
const vrrpIps = [{ ip: '192.0.2.250', unicast: false }, '192.0.2.251', '2001:db8::250'];
const inventory = { ...labInventory(lab), vrrpIps };
const ipv6Inventory = {
  ssh: inventory.ssh,
  nodes: lab.nodes.map(({ name, address6, roles }) => ({ name, address: address6, roles })),
  vrrpIps: ['2001:db8::250'],
};

async function makeSound() {
  await lab.reset();
  await openRepository(lab, ALL);
  await Promise.all([onEach(ALL, LIKE_A_MACHINE), onEach(KUBELETS, 'systemctl stop backend')]);
}

const install = (names, packages) =>
  onEach(names, `apt-get -qq update && apt-get -qq -y --no-install-recommends install ${packages} >/dev/null`);

export function bareNodes() {
  before(makeSound);
  after(() => lab.reset(ALL));

  it('passes sound nodes that have no Python, and leaves nothing behind', async () => {
    const before = ALL.map((name) => lab.snapshot(name));
    const { passed, skipped, failed } = await preflight(inventory, PLUGIN);
    expect(failed).to.eql([]);
    expectExactly(skipped, [NO_ETCD]);
    expect(passed).to.include.members([
      'port 6443/tcp (API): open (cp-1, cp-2, cp-3)',
      'port 6443/tcp (load balancer): open (lb-1, lb-2)',
      "port 2380/tcp (etcd's peers): open (cp-1, cp-2, cp-3)",
      'port 443/tcp (servers of https): open (w-1, w-2)',
      `port 4789/udp (from --ports): open (${KUBELETS.join(', ')})`,
      `IP in IP: open (${KUBELETS.join(', ')})`,
      `path for packets of 1500 bytes: open (${ALL.join(', ')})`,
      'VRRP: open (lb-1, lb-2)',
      'VRRP to 224.0.0.18: open (lb-1, lb-2)',
      'VRRP to ff02::12: open (lb-1, lb-2)',
      'VIP 192.0.2.250: no other machine answers there (lb-1)',
      `package repositories: apt-get can read all of them (${ALL.join(', ')})`,
    ]);
    expect(await leftoversOn(ALL)).to.equal('');
    expect(ALL.map((name) => lab.snapshot(name))).to.eql(before);
  });

  it('works over IPv6, one node at a time', async () => {
    const nodes = ipv6Inventory.nodes.map((node) => ({ ...node, ssh: { host: lab.node(node.name).address } }));
    const { skipped, failed } = await preflight({ ...ipv6Inventory, nodes }, `${PLUGIN} --concurrency 1`);
    expectExactly(failed, [/^IPv6 forwarding: off/]);
    expectExactly(skipped, [NO_ETCD]);
  });

  it('compares the selected node with the others, and says which it could not read', async () => {
    const nodes = inventory.nodes.map((node) => (node.name === 'w-2' ? { ...node, ssh: { port: 2222 } } : node));
    const { passed, skipped, failed, errors } = await preflight({ ...inventory, nodes }, '--hosts cp-1');
    expect([failed, errors]).to.eql([[], []]);
    expect(passed).to.include("port 2380/tcp (etcd's peers): open (cp-1)");
    expect(skipped).to.include('other nodes: nothing was compared or tried with w-2 (cp-1)');
    expect(skipped.join('\n')).to.match(/^port 2380.*no listener is started outside --hosts \(cp-2, cp-3\)$/m);
    expect((await preflight({ ...inventory, nodes }, '--hosts w-2')).errors).to.have.length(1);
  });

  it('names an address that the node does not have', async () => {
    const nodes = [{ name: 'lb-1', address: lab.node('lb-3').address, ssh: { host: lab.node('lb-1').address } }];
    const { failed, skipped } = await preflight({ ssh: inventory.ssh, nodes });
    expect(failed).to.eql(['address: no interface has 192.0.2.18 (lb-1)']);
    expectExactly(skipped, [/^roles: the node has none/, /^MAC address/, /^clock: there is no other node/]);
  });

  it('starts no listener where a balancer could send it real traffic', async () => {
    await lab.exec('w-1', 'systemctl start backend');
    await waitFor('the backend', () => lab.exec('w-1', 'curl -s 127.0.0.1'));
    const { passed, skipped } = await preflight(inventory, '--hosts workers');
    await lab.exec('w-1', 'systemctl stop backend');
    expect(passed).to.include('port 80/tcp (servers of http): open (w-1)');
    expect(skipped.join('\n')).to.match(/^port 80\/.*could send it real traffic \(w-2\)$/m);
  });

  describe('that are broken', () => {
    before(() => install(['lb-2', 'cp-2', 'w-1'], 'iptables'));

    it('names each blocked way, and no other', async () => {
      const rules = {
        'lb-2': ['-p 112 -j DROP', '-p icmp -j DROP'],
        'cp-2': [
          '-p tcp --dport 2380 -s 192.0.2.13 -j DROP',
          '-p tcp --dport 2379 -j REJECT --reject-with tcp-reset',
          '-p tcp --dport 6443 -s 192.0.2.11 -j REJECT --reject-with icmp-host-prohibited',
        ],
        'w-1': [
          '-p tcp --dport 10250 -j DROP',
          '-p udp --dport 4789 -j DROP',
          '-p 4 -j DROP',
          '! -s 192.0.2.0/30 -m length --length 1401: -j DROP',
        ],
      };
      for (const [name, own] of Object.entries(rules))
        await lab.exec(name, own.map((rule) => `iptables -A INPUT ${rule}`).join(' && '));
      const { failed, skipped } = await preflight(inventory, PLUGIN);
      expectExactly(failed, [
        "port 2380/tcp (etcd's peers): no answer from cp-1 (cp-2)",
        "port 2379/tcp (etcd's clients): connection refused from cp-1, cp-3 (cp-2)",
        'port 6443/tcp (API): no route to host from lb-1 (cp-2)',
        'port 10250/tcp (kubelet): no answer from cp-1, cp-2, cp-3 (w-1)',
        /^port 4789\/udp .*: nothing arrives from .* \(w-1\)$/,
        /^IP in IP: nothing arrives from .* \(w-1\)$/,
        /^path for packets of 1500 bytes: nothing arrives from .* \(w-1\)$/,
        'VRRP: nothing arrives from lb-1 (lb-2)',
        'VRRP to 224.0.0.18: nothing arrives from lb-1 (lb-2)',
      ]);
      expectExactly(skipped, [NO_ETCD, /^path for packets.*no ping arrives.*\(lb-2\)$/]);
    });

    it('ends its listeners when the controller is killed', async () => {
      // The dropped connections keep the check waiting.
      const run = provision(`check --preflight ${PLUGIN}`, inventory);
      await waitFor('a listener', () => lab.exec('cp-2', 'ss -Hltn | grep :2380'));
      run.kill('SIGKILL');
      expect((await run).signal).to.equal('SIGKILL');
      await waitFor('the listeners to end', async () => (await leftoversOn(ALL)) === '');
    });

    it('names each fault of a machine, and no other', async () => {
      const copy = async (path) => `echo ${(await lab.exec('w-1', `cat ${path}`)).stdout} >${path}`;
      const faults = {
        'lb-1': [
          'printf \'#!/bin/sh\\nexec /bin/date -d "3 seconds" "$@"\\n\' >/usr/local/bin/date',
          'chmod +x /usr/local/bin/date',
          "echo 'deb https://svc:hidden@blocked.corp.test/ stable main' >>/etc/apt/sources.list",
        ],
        'lb-2': ['hostname localhost', 'rm /etc/apt/apt.conf.d/lab'],
        'cp-1': [
          cover('/proc/meminfo', 'MemTotal: 1739776 kB\\nMemAvailable: 900000 kB'),
          'taskset -p 1 "$(systemctl show --value -p MainPID ssh)"',
          'systemctl start backend',
          'mkdir /var/lib/kubelet && mount -t tmpfs -o nr_inodes=2 none /var/lib/kubelet && touch /var/lib/kubelet/last',
          'ip addr add 192.0.2.251/32 dev eth0',
        ],
        'cp-2': [
          cover('/proc/swaps', 'Filename Type Size Used Priority\\n/swapfile file 1048572 0 -2'),
          'echo 0 >/proc/sys/net/ipv4/ip_forward',
          'mkdir /var/lib/etcd && mount -t tmpfs -o size=1g none /var/lib/etcd',
        ],
        'cp-3': [
          cover('/sys/fs/cgroup/cgroup.controllers', 'cpuset cpu io pids'),
          "echo '/dev/vdb none swap sw 0 0' >>/etc/fstab",
          'rmdir /sys/module/overlay',
          cover('/proc/filesystems', 'nodev\\tproc'),
          'ip link set eth0 mtu 1400',
          'ip addr add 10.96.5.1/24 dev eth0',
        ],
        'w-1': [
          'mkdir /var/lib/kubelet && mount -t tmpfs -o size=1m none /var/lib/kubelet',
          'head -c 972k /dev/zero >/var/lib/kubelet/filler',
          'mount -t tmpfs -o nosuid none /var/lib/containerd',
        ],
        'w-2': [
          'hostname W-1',
          cover('/proc/meminfo', 'MemTotal: 4000000 kB\\nMemAvailable: 51200 kB'),
          cover('/etc/machine-id', (await lab.exec('w-1', 'cat /etc/machine-id')).stdout),
          await copy(UUID_FILE),
          // On the bridge itself, a second machine with this MAC address would cut off SSH.
          'ip link add twin address 02:00:00:00:00:10 up type bridge && ip addr add 192.0.2.17/32 dev twin',
          'ip addr del 192.0.2.17/24 dev eth0 && ip route add 192.0.2.0/24 dev eth0 src 192.0.2.17',
        ],
      };
      await onEach(['lb-2', 'cp-2', 'w-1'], 'iptables -F');
      await Promise.all(Object.entries(faults).map(([name, steps]) => lab.exec(name, steps.join(' && '))));
      // The gateway's address is taken, and the inventory does not know it.
      const { failed } = await preflight({ ...inventory, vrrpIps: ['192.0.2.2', '192.0.2.251'] });
      expectExactly(failed, [
        /^clock: (2\.[5-9]|3\.[0-5]) s ahead of the other nodes \(lb-1\)$/,
        /^package repositories: https:\/\/blocked.corp.test stable: .*403.*\(lb-1\)$/,
        'VIP 192.0.2.2: a machine outside the inventory answers there (lb-1)',
        'host name: "localhost" cannot be the name of a Node (lb-2)',
        /^package repositories: https:\/\/packages.corp.test \.\/: .*resolv.*\(lb-2\)$/,
        'memory: 1699 MB, and a control plane needs 1700 (cp-1)',
        'processors: 1, and a control plane needs 2 (cp-1)',
        'disk for the kubelet: 0% of the inodes of /var/lib/kubelet are free, and it needs 5% (cp-1)',
        'VIP 192.0.2.251: it is an address of cp-1 (lb-1)',
        'memory: 50 MB are available, and the kubelet evicts pods below 100 (w-2)',
        'free ports: another program listens on 6443 (cp-1)',
        'swap: on (/swapfile), so the kubelet does not start (cp-2)',
        /^IPv4 forwarding: off.*\(cp-2\)$/,
        'disk for etcd: /var/lib/etcd has 1024 MiB free, and needs 2 GiB (cp-2)',
        'cgroups: these controllers are missing: memory (cp-3)',
        'swap: off, but /etc/fstab turns on /dev/vdb at the next boot (cp-3)',
        'kernel modules: the kernel lacks overlay (cp-3)',
        'MTU: eth0 has 1400, against 1500 on cp-1, cp-2, w-1, w-2 (cp-3)',
        'address: the network of eth0 overlaps 10.96.0.0/12 (cp-3)',
        'disk for the kubelet: 5% of /var/lib/kubelet is free, and the kubelet evicts pods below 10% (w-1)',
        'disk for images: /var/lib/containerd is mounted with nosuid (w-1)',
        'host name: w-1, w-2 share w-1 (w-1, w-2)',
        /^machine id: w-1, w-2 share [\da-f]{32} \(w-1, w-2\)$/,
        /^product UUID: w-1, w-2 share [\da-f-]{36} \(w-1, w-2\)$/,
        'MAC address: w-1, w-2 share 02:00:00:00:00:10 (w-1, w-2)',
      ]);
    });
  });

  describe('without Perl', () => {
    const pair = { ssh: inventory.ssh, nodes: inventory.nodes.slice(0, 2), vrrpIps };
    const aboutPackets = (lines) => lines.filter((line) => /^(VRRP|path)/.test(line));
    before(async () => {
      await lab.reset(['lb-1', 'lb-2']);
      await openRepository(lab, ['lb-2']);
      await install(['lb-2'], 'python3');
    });

    it('sends and hears VRRP with Python', async () => {
      await lab.exec('lb-2', 'rm /usr/bin/perl');
      expect(aboutPackets((await preflight(pair)).passed)).to.have.members(
        ['VRRP', 'VRRP to 224.0.0.18', 'VRRP to ff02::12', 'path for packets of 1500 bytes'].map(
          (check) => `${check}: open (lb-1, lb-2)`,
        ),
      );
    });

    it('says that it could not, on a node that has neither', async () => {
      await lab.exec('lb-1', 'rm /usr/bin/perl');
      const { passed, failed, skipped } = await preflight(pair);
      expect(aboutPackets([...passed, ...failed])).to.eql([]);
      expect(skipped).to.include.members([
        'VRRP: no listener could be started: it has neither Perl nor Python (lb-1)',
        'VRRP: lb-1 could not send: it has neither Perl nor Python (lb-2)',
      ]);
    });
  });
}
