import { expect } from 'chai';
import { removeCluster } from '../harness/cluster/index.ts';
import { labInventory, waitFor } from '../harness/index.ts';
import { controlPlanesOf, setUpCluster, underKubectl } from '../support/kubernetes.ts';
import { TECHNICAL } from '../support/traffic.ts';
import { watchHolders } from '../support/vips.ts';
import { ALL, cover, expectExactly, LIKE_A_MACHINE, lab, onEach, preflight } from './support.ts';

const BALANCERS = ['lb-1', 'lb-2'];
const inventory = { ...labInventory(lab), vrrpIps: [{ ip: '192.0.2.250', unicast: false }, TECHNICAL] };
const PKI = '/etc/kubernetes/pki/etcd';
const ETCDCTL = `etcdctl --cacert ${PKI}/ca.crt --cert ${PKI}/healthcheck-client.crt --key ${PKI}/healthcheck-client.key`;

export function runningCluster(this: Mocha.Suite) {
  this.timeout(600_000);
  before(async () => {
    await setUpCluster(lab, inventory);
    await onEach(ALL, LIKE_A_MACHINE);
  });
  after(async () => {
    await removeCluster();
    await lab.reset();
  });

  it('passes, loses no write, and goes unnoticed by Keepalived', async () => {
    const logs = async () => (await onEach(BALANCERS, 'journalctl -qu keepalived')).map(({ stdout }) => stdout);
    const before = await logs();
    const watched = await watchHolders(TECHNICAL, () => underKubectl(lab, () => preflight(inventory)));
    const { result, failures, lost, reconnectsMs } = watched.result;
    expect(result.failed).to.eql([]);
    expect(result.passed).to.include.members([
      'etcd: the member is healthy, and has a quorum (cp-1, cp-2, cp-3)',
      "etcd's members: one cluster of 3 (cp-1, cp-2, cp-3)",
      "etcd's database: below 90% of its quota (cp-1, cp-2, cp-3)",
      "port 2380/tcp (etcd's peers): open (cp-1, cp-2, cp-3)",
      'port 6443/tcp (load balancer): open (lb-1, lb-2)',
      'VRRP: open (lb-1, lb-2)',
      'VRRP to 224.0.0.18: open (lb-1, lb-2)',
    ]);
    // The lab's control planes have no kubelet, and its port must stay free for one.
    expect(result.skipped.join('\n')).to.match(/^port 10250.*part of a cluster \(cp-1, cp-2, cp-3\)$/m);
    expect([failures, lost, reconnectsMs, watched.wasSplit]).to.eql([[], [], [], false]);
    expect(await logs()).to.eql(before);
  });

  it("finds what kubeadm's own preflight finds", async () => {
    const judges = {
      NumCPU: /^processors/,
      Swap: /^swap/,
      'proc-sys-net-ipv4-ip_forward': /^IPv4 forwarding/,
      'missing required cgroups: memory': /^cgroups.*memory/,
    };
    const verdicts = async (prefix = '') => {
      // It stops at the ports that are in use, before it would pull images.
      const kubeadm = `${prefix} kubeadm init phase preflight --config /etc/lab/kubeadm.yaml 2>&1`;
      const { stdout } = await lab.exec('cp-3', kubeadm, { reject: false });
      expect(stdout).to.include('Port-6443');
      const { failed } = await preflight(inventory, '--hosts cp-3');
      return Object.entries(judges).map(([theirs, ours]) => [
        stdout.includes(theirs),
        failed.some((each) => ours.test(each)),
      ]);
    };
    expect(await verdicts()).to.eql(Object.keys(judges).map(() => [false, false]));
    const faults = [
      cover('/proc/swaps', 'Filename Type Size Used Priority\\n/swapfile file 1048572 0 -2'),
      cover('/sys/fs/cgroup/cgroup.controllers', 'cpuset cpu io pids'),
      'echo 0 >/proc/sys/net/ipv4/ip_forward',
      'taskset -p 1 "$(systemctl show --value -p MainPID ssh)"',
    ];
    await lab.exec('cp-3', faults.join(' && '));
    expect(await verdicts('taskset 1')).to.eql(Object.keys(judges).map(() => [true, true]));
  });

  const etcdFailures = async () =>
    (await preflight(inventory, '--hosts control-planes')).failed.filter((line) => line.startsWith('etcd'));

  it('names a database of etcd that is nearly full, and then its alarm', async () => {
    const manifest = '/etc/kubernetes/manifests/etcd.yaml';
    const restartWith = async (edit) => {
      await lab.exec('cp-1', `sed -i "${edit}" ${manifest} && systemctl restart static-pod@etcd`);
      await waitFor('the member', () => lab.exec('cp-1', `${ETCDCTL} get nothing`));
    };
    // Any write would raise the alarm.
    await onEach(controlPlanesOf(inventory), 'systemctl stop static-pod@kube-{apiserver,controller-manager,scheduler}');
    const { stdout } = await lab.exec('cp-1', `${ETCDCTL} endpoint status -w json`);
    const size = JSON.parse(stdout)[0].Status.dbSize;
    await restartWith(`/^    - etcd$/a\\    - --quota-backend-bytes=${size}`);
    expectExactly(await etcdFailures(), [/^etcd's database: at \d+% of its quota.*\(cp-1\)$/]);
    await lab.exec('cp-1', `! ${ETCDCTL} put one more`);
    await waitFor('the alarm', () => lab.exec('cp-2', `${ETCDCTL} alarm list | grep NOSPACE`));
    expectExactly(await etcdFailures(), ['etcd: the member is not healthy: ALARM NOSPACE (cp-1, cp-2, cp-3)']);
    await restartWith('/quota-backend-bytes/d');
    await lab.exec('cp-1', `${ETCDCTL} alarm disarm`);
  });

  it('names a member of etcd that no node has, and one that is down', async () => {
    const add = `${ETCDCTL} member add gone --learner --peer-urls https://192.0.2.2:2380`;
    await waitFor('etcd to take a member', () => lab.exec('cp-1', add));
    await lab.exec('cp-3', 'systemctl stop static-pod@etcd');
    expectExactly(await etcdFailures(), [
      /^etcd's members: it has 4 \(cp-1, cp-2, cp-3, one that never started\).* have 3 \(cp-1, cp-2\)$/,
      /^etcd: the member does not answer: .*connect.*\(cp-3\)$/,
    ]);
  });

  it('names a lost quorum', async () => {
    await lab.exec('cp-2', 'systemctl stop static-pod@etcd');
    expectExactly(await etcdFailures(), [
      /^etcd: the member is not healthy: .*\(cp-1\)$/,
      /^etcd: the member does not answer: .*\(cp-2, cp-3\)$/,
    ]);
  });
}
