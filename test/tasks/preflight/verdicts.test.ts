import { expect } from 'chai';
import { pluginPorts } from '../../../lib/cli/plugin-ports.ts';
import { judgeMemory, judgeSwap } from '../../../tasks/preflight/capacity.ts';
import { judgeClock, middleOf } from '../../../tasks/preflight/clock.ts';
import { judgeDisk } from '../../../tasks/preflight/disks.ts';
import { judgeEtcd } from '../../../tasks/preflight/etcd.ts';
import { checkModules, judgeCgroups } from '../../../tasks/preflight/kernel.ts';
import { readLines } from '../../../tasks/preflight/lines.ts';
import { judgeFreePorts } from '../../../tasks/preflight/ports.ts';
import { judgeRepositories } from '../../../tasks/preflight/repositories.ts';
import { judgeLink } from '../../../tasks/preflight/try-links.ts';
import { provision } from '../../support/cli.ts';
import { load } from '../../support/describe.ts';

const machine = (text, more = {}) => ({ values: readLines(text), ...more });
const [controlPlane, worker] = ['control-plane', 'worker'].map((role) => ({ roles: [role] }));
const memory = (node, total, available = 500) =>
  judgeMemory(node, machine(`MemTotal ${total * 1024}\nMemAvailable ${available * 1024}`));
const VERSION_1 = 'cgroup-1 cpu cpuacct cpuset devices freezer memory pids';
const clock = (ahead, error) => judgeClock({ ahead, error }, { ahead: 0, error: 10 });
const HEALTHY = 'found yes\nstatus 0\nhealth {"health":"true"}\nmembers {"members":[{"name":"a"}]}\n';
const etcd = (text, ids = ['1']) => judgeEtcd(readLines(text), { members: 1, ids });
const size = (used) => `etcd_mvcc_db_total_size_in_bytes ${used}\netcd_server_quota_backend_bytes 2e+09`;
const repositories = (output) => judgeRepositories(output, false)[0];
const COMBINED = {
  nodes: [{ name: 'cp-1', address: '192.0.2.13', roles: ['control-plane', 'worker', 'balancer'] }],
  vrrpIps: ['192.0.2.250'],
};
const onVip = { isMember: false, sockets: [{ protocol: 'tcp', address: 'FA0200C0', port: 6443 }] };

const CASES = {
  "kubeadm's least memory": [() => memory(controlPlane, 1700), /^ok/],
  'a worker with less': [() => memory(worker, 1000), /^ok/],
  'a worker that would evict': [() => memory(worker, 4000, 99), /^failed 99 MB are available/],
  'unreadable memory': [() => judgeMemory(worker, machine('')), /^skipped/],
  'swap that the kubelet bears': [() => judgeSwap(machine('swap /dev/zram0\nbears-swap yes')), /^ok/],
  'cgroup v1 for a new cluster': [() => judgeCgroups(machine(VERSION_1)), /^failed version 1/],
  'cgroup v1 for an older kubeadm': [() => judgeCgroups(machine(`${VERSION_1}\nkubeadm v1.34.3`)), /^ok.*1\.35/],
  'cgroup v1 on a member': [() => judgeCgroups(machine(VERSION_1, { isMember: true })), /^ok.*1\.35/],
  'no cgroups': [() => judgeCgroups(machine('')), /^failed/],
  'a forbidden module': [() => checkModules.parse([Buffer.from('overlay blocked')])[0], /^failed.*forbids.*overlay/],
  'a disk at the limit': [() => judgeDisk('images', '4096 10000000 1500000 100 5 rw /'), /^ok/],
  'a disk below it': [() => judgeDisk('images', '4096 10000000 1499999 100 5 rw /'), /^failed 14%/],
  'too few inodes': [() => judgeDisk('kubelet', '4096 100 50 100 4 rw /'), /^failed 4% of the inodes/],
  'a disk that counts no inodes': [() => judgeDisk('kubelet', '4096 100 50 0 0 rw,errors=remount-ro /'), /^ok/],
  'an unreadable disk': [() => judgeDisk('etcd', ''), /^skipped/],
  'a slow clock': [() => clock(-2000, 10), /^failed 2.0 s behind/],
  'a clock behind a slow line': [() => clock(600, 400), /^skipped/],
  'a lone clock': [() => judgeClock({ ahead: 0, error: 0 }, middleOf([{ ahead: 0, error: 0 }])), /^skipped/],
  "HAProxy on a control plane's VIP": [
    () => judgeFreePorts(controlPlane, machine('', onVip), true, load(COMBINED)),
    /^ok/,
  ],
  'two clusters of etcd': [() => etcd(HEALTHY, ['1', '2'])[1], /^failed the nodes form 2 clusters/],
  'a database near its quota': [() => etcd(HEALTHY + size('1.8e+09'))[2], /^failed at 90%/],
  'a full database': [
    () => etcd('found yes\nstatus 0\nhealth {"health":"false","reason":"ALARM NOSPACE"}')[0],
    /^failed.*NOSPACE.*alarm disarm/,
  ],
  'a member without HTTP': [() => etcd('found yes\nstatus 0\nhealth 404 page not found')[0], /^skipped/],
  'no package manager': [() => repositories(''), /^skipped/],
  'no repository': [() => repositories('apt-get 0\nReading package lists...\n'), /^skipped the node has none/],
  'a repository that takes too long': [() => repositories('dnf 124\n'), /^skipped/],
  'an unknown failure of a package manager': [
    () => repositories('zypper 5\nno\n'),
    /^failed zypper ended with status 5/,
  ],
  'a repository with secrets in its URL': [
    () => repositories('apt-get 100\nE: Failed to fetch https://me:p@ss@repo.test/a?token=x 403\n'),
    /^failed Failed to fetch https:\/\/repo.test\/a 403/,
  ],
};

describe('the preflight check', () => {
  for (const [title, [judge, expected]] of Object.entries(CASES)) {
    it(`judges ${title}`, () => {
      const { status, message, remedy } = judge();
      expect(`${status} ${message} ${remedy}`).to.match(expected);
    });
  }

  it("goes by the nodes' clocks, and by this machine's only in a tie", () => {
    const middle = (...all) => middleOf(all.map((ahead) => ({ ahead, error: 0 }))).ahead;
    expect([middle(9000, 0, 9001), middle(-5000, 3), middle(5000, 3)]).to.eql([9000, 3, 3]);
  });

  it('names each repository that apt cannot use, once', () => {
    const said = [
      'apt-get 100',
      'Err:3 http://a.test stable Release',
      '  404  Not Found [IP: 192.0.2.1 80]',
      'Get:4 http://b.test stable Release [127 B]',
      "E: The repository 'http://a.test stable Release' does not have a Release file.",
      "E: The repository 'http://b.test stable Release' is not signed.",
    ];
    expect(judgeRepositories(said.join('\n'), false).map(({ message }) => message)).to.eql([
      'http://a.test stable: 404  Not Found',
      "The repository 'http://b.test stable Release' is not signed.",
    ]);
  });

  it('blames no firewall when the listener has gone', () => {
    const [from, to] = [1, 2].map((number) => ({ name: `n-${number}`, address: `192.0.2.${number}` }));
    const collected = { hasLasted: false, labels: new Set(), sockets: [] };
    for (const [protocol, attempt] of Object.entries({ tcp: 'connection refused', udp: 'sent' })) {
      const { status, cause } = judgeLink(
        { from, to, over: { protocol, port: 1 } },
        { listener: 'ready', attempt, collected },
      );
      expect(`${status} ${cause}`).to.match(/^skipped.*ended too early/);
    }
  });

  it('reads --ports as people type them, and refuses the rest', async () => {
    expect(pluginPorts('4789/UDP, ipip,', pluginPorts('179'))).to.eql([
      { protocol: 'tcp', port: 179 },
      { protocol: 'udp', port: 4789 },
      'ipip',
    ]);
    for (const text of ['', '0', '65536', '1-9', '53/sctp']) expect(() => pluginPorts(text)).to.throw('Expected PORT');
    expect(() => pluginPorts('1,'.repeat(33))).to.throw('32 ports at most');
    const { exitCode, stderr } = await provision('check --ports 179');
    expect([exitCode, stderr.includes('Add --preflight.')]).to.eql([2, true]);
  });
});
