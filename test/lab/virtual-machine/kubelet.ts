import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { changesOf, succeed } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { kubectl, PROGRAMS, removeCluster } from '../harness/cluster/index.ts';
import { labInventory, waitFor } from '../harness/index.ts';
import { startVm, vmDisk } from '../harness/vm/index.ts';
import { rollingReboot, setUpCluster } from '../support/kubernetes.ts';
import { spare } from '../support/nodes.ts';
import { lab, on, SLOWLY, WORKER } from './support.ts';

const [PAUSE, APP] = ['pause', 'app'].map((name) => `registry.corp.test/lab/${name}:1`);
// As the packages of Kubernetes have it.
const KUBELET_UNIT = `[Unit]
After=containerd.service network-online.target
StartLimitIntervalSec=0

[Service]
EnvironmentFile=-/var/lib/kubelet/kubeadm-flags.env
ExecStart=/usr/local/bin/kubelet --bootstrap-kubeconfig=/etc/kubernetes/bootstrap-kubelet.conf \\
  --kubeconfig=/etc/kubernetes/kubelet.conf --config=/var/lib/kubelet/config.yaml $KUBELET_KUBEADM_ARGS
Restart=always
RestartSec=2

[Install]
WantedBy=multi-user.target
`;
const CONTAINERD = `version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "${PAUSE}"
  cni.bin_dir = "/usr/lib/cni"
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"
  options.SystemdCgroup = true
`;
const POD_NETWORK = {
  cniVersion: '1.0.0',
  name: 'pods',
  plugins: [{ type: 'bridge', isGateway: true, ipam: { type: 'host-local', subnet: '10.32.63.0/24' } }],
};
const DEPLOYMENT = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'app' },
  spec: {
    selector: { matchLabels: { app: 'app' } },
    template: {
      metadata: { labels: { app: 'app' } },
      spec: { terminationGracePeriodSeconds: 1, containers: [{ name: 'app', image: APP }] },
    },
  },
};

// One control plane leaves the processors to the emulator.
const withoutWorker = labInventory(lab);
withoutWorker.nodes = withoutWorker.nodes.filter(({ name }) => !['cp-2', 'cp-3'].includes(name));
const inventory = { ...withoutWorker, nodes: [...withoutWorker.nodes, spare(lab, WORKER)] };

const mainPids = async () => (await on('systemctl show -P MainPID containerd kubelet')).split(/\s+/);
const appProcess = () => on("pgrep -f '^/busybox httpd'");

function nodeFiles() {
  const folder = scratchFolder({
    'etc/systemd/system/kubelet.service': KUBELET_UNIT,
    'etc/containerd/config.toml': CONTAINERD,
    'etc/cni/net.d/pods.conflist': JSON.stringify(POD_NETWORK),
  });
  mkdirSync(join(folder, 'usr/local/bin'), { recursive: true });
  for (const name of ['kubeadm', 'kubelet']) copyFileSync(join(PROGRAMS, name), join(folder, 'usr/local/bin', name));
  return folder;
}

async function pushImages() {
  await lab.exec('gateway', 'cat >/run/busybox && chmod 755 /run/busybox', {
    input: readFileSync(join(vmDisk.folder, 'busybox')),
  });
  // The first process of a container ignores SIGTERM unless it asks for it, and a shutdown would wait for it.
  const pause = ['/busybox', 'sh', '-c', 'trap exit TERM; /busybox sleep 9999d & wait'];
  await on(`/etc/lab/push-image.sh pause /run/busybox '${JSON.stringify(pause)}'`, 'gateway');
  await on(`/etc/lab/push-image.sh app /run/busybox '["/busybox", "httpd", "-f", "-h", "/etc"]'`, 'gateway');
}

function awaitPod() {
  return waitFor(
    'the pod to answer',
    async () => {
      const { items } = JSON.parse((await kubectl('get pods -l app=app -o json')).stdout);
      const [{ metadata, status }] = items;
      if (items.length > 1 || !status.containerStatuses?.[0].ready) throw new Error(JSON.stringify(status));
      expect(await on(`curl -fsS --max-time 5 http://${status.podIP}/hostname`)).to.equal(metadata.name);
      return { name: metadata.name, restarts: status.containerStatuses[0].restartCount };
    },
    SLOWLY,
  );
}

export function describeKubelet() {
  before(async () => {
    await Promise.all([
      setUpCluster(lab, withoutWorker, { workers: [] }),
      startVm(WORKER, { layers: [nodeFiles()] }),
      pushImages(),
    ]);
    await on(`set -e
      fallocate -l 16M /swap && chmod 600 /swap && mkswap -q /swap && swapon /swap
      echo '/swap none swap sw 0 0' >>/etc/fstab
      systemctl daemon-reload
      systemctl --quiet enable kubelet containerd
      systemctl start containerd`);
  });
  after(removeCluster);

  it('it joins through the VIP, and starts a pod whose image came through the decrypting proxy', async () => {
    await succeed('apply', inventory);
    await succeed(`apply --playbook kubernetes-prerequisites.yaml --hosts ${WORKER}`, inventory);
    const joining = `apply --playbook join-nodes.yaml --hosts ${WORKER}`;
    await succeed(joining, inventory);
    expect(await on('grep server: /etc/kubernetes/kubelet.conf')).to.include('192.0.2.251:6443');
    expect((await succeed(joining, inventory)).changed).to.equal(false);
    await kubectl('create -f -', { input: JSON.stringify(DEPLOYMENT) });
    await awaitPod();
    const { address } = lab.node(WORKER);
    for (const name of ['pause', 'app'])
      expect(String(lab.proxyLog())).to.include(`${address} 200 GET https://registry.corp.test/v2/lab/${name}/blobs/`);
  });

  it('a change of the proxy restarts containerd and the kubelet, and the pod runs on', async () => {
    const [pod, pid, daemons] = [await awaitPod(), await appProcess(), await mainPids()];
    const changed = { ...inventory, proxy: { ...inventory.proxy, noProxy: ['.new.test'] } };
    const report = await succeed(`apply --hosts ${WORKER}`, changed);
    expect(changesOf(report, WORKER)).to.include.members(['restart containerd', 'restart kubelet']);
    for (const daemon of await mainPids()) {
      expect(daemons).to.not.include(daemon);
      expect(await on(`cat /proc/${daemon}/environ`)).to.include('.new.test');
    }
    // The new kubelet must have looked at the pod before its survival means anything.
    await waitFor(
      'the kubelet to find its pod',
      async () => (await kubectl(`exec ${pod.name} -- /busybox true`)).exitCode === 0,
      SLOWLY,
    );
    expect([await awaitPod(), await appProcess()]).to.eql([pod, pid]);
  });

  it('rolling-reboot.yaml drains it, reboots it, and lets pods run on it again', async () => {
    const bootId = async () => (await kubectl(`get node ${WORKER} -o jsonpath={.status.nodeInfo.bootID}`)).stdout;
    const [pod, boot] = [await awaitPod(), await bootId()];
    await rollingReboot(lab, inventory, ['--hosts', WORKER]);
    expect(await bootId()).to.not.equal(boot);
    expect((await awaitPod()).name).to.not.equal(pod.name);
  });
}
