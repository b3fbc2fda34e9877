// A real Kubernetes cluster on the lab's nodes, made with kubeadm behind the VIP that provision has set up.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { killCgroup } from '../machine/cgroups.ts';
import { startDetached } from '../machine/detached.ts';
import { exec } from '../machine/exec.ts';
import { imageOf } from '../machine/power.ts';
import { harnessFile, STATE } from '../paths.ts';
import { reset } from '../reset.ts';
import { inParallel } from '../support.ts';
import { findMachine } from '../topology.ts';
import { waitFor } from '../wait-for.ts';
import { KUBECONFIG } from './api.ts';
import { kubeadmConfig } from './kubeadm-config.ts';
import { kubernetes, PROGRAMS } from './programs.ts';

export { KUBECONFIG } from './api.ts';
export { ENDPOINT } from './kubeadm-config.ts';
export { kubernetes, PROGRAMS } from './programs.ts';

const CONTROL_PLANES = ['cp-1', 'cp-2', 'cp-3'];
const KUBELETS = 'kubelets';
const SHARED_FILES = '{ca,front-proxy-ca,etcd/ca}.{crt,key} sa.{key,pub}';
const phase = (name: string) => `kubeadm init phase ${name} --config /etc/lab/kubeadm.yaml`;
const textOf = (name: string) => readFileSync(harnessFile(`cluster/${name}`));

/** What a process needs to run `kubectl` against the cluster. */
export const KUBECTL_ENV = { PATH: `${PROGRAMS}:${process.env.PATH}`, KUBECONFIG, KUBECACHEDIR: join(STATE, 'kube') };

/** The real kubectl, through the VIP. */
export function kubectl(args: string | string[], options = {}) {
  return execa('kubectl', typeof args === 'string' ? args.split(' ') : args, { env: KUBECTL_ENV, ...options });
}

/** Makes the control planes bare, but with Kubernetes' programs. This ends any earlier cluster. */
export async function installKubernetes(controlPlanes = CONTROL_PLANES) {
  await killCgroup(KUBELETS);
  await reset(controlPlanes, { layers: [kubernetes.folder, imageOf('kubernetes')] });
}

export async function removeCluster() {
  await killCgroup(KUBELETS);
  await reset(CONTROL_PLANES);
}

/** After `installKubernetes`, and once the balancers serve the VIP. Ends when all Nodes are Ready. */
export async function createCluster({
  controlPlanes = CONTROL_PLANES,
  workers = ['w-1', 'w-2'],
  anonymousAuth = true,
} = {}) {
  const [first] = controlPlanes;
  const { stdout: version } = await exec(first, 'kubeadm version -o short');
  await inParallel(controlPlanes, async (name) => {
    const input = kubeadmConfig(findMachine(name), controlPlanes.map(findMachine), version, anonymousAuth);
    await exec(name, 'cat >/etc/lab/kubeadm.yaml', { input });
    await exec(name, 'cat >/etc/lab/static-pod.sh', { input: textOf('static-pod.sh') });
    await exec(name, 'cat >/etc/systemd/system/static-pod@.service', { input: textOf('static-pod@.service') });
  });
  const pack = `${phase('certs all')} >&2 && cd /etc/kubernetes/pki && tar -c ${SHARED_FILES} | base64`;
  const { stdout: shared } = await exec(first, pack);
  await inParallel(controlPlanes, async (name) => {
    await exec(name, 'mkdir -p /etc/kubernetes/pki && base64 -d | tar -x -C /etc/kubernetes/pki', { input: shared });
    await asOperator(name, String(textOf('control-plane.sh')));
  });

  const isReady = (name: string) =>
    exec(
      name,
      `curl -fsk --cert /etc/kubernetes/pki/apiserver-kubelet-client.crt --key /etc/kubernetes/pki/apiserver-kubelet-client.key https://127.0.0.1:6443/readyz`,
    );
  await inParallel(controlPlanes, (name) =>
    waitFor(`the API server on ${name}`, () => isReady(name), { timeout: 90_000, longestPause: 500 }),
  );
  writeFileSync(KUBECONFIG, (await exec(first, 'cat /etc/kubernetes/admin.conf')).stdout);
  await asOperator(first, ['upload-config kubeadm', 'bootstrap-token'].map(phase).join('\n'));
  await startKubelets(version, [...controlPlanes, ...workers]);
  await waitFor(
    'all Nodes to be Ready',
    async () => {
      const { stdout } = await kubectl('get nodes');
      return stdout.match(/ Ready /g)?.length === controlPlanes.length + workers.length;
    },
    { longestPause: 500 },
  );
  await asOperator(first, ['upload-config kubelet', 'addon kube-proxy'].map(phase).join('\n'));
}

/** In root's login shell, whose proxy variables kubeadm copies into what it makes. */
function asOperator(name: string, script: string) {
  return exec(name, 'bash --login -e', { input: script });
}

function startKubelets(version: string, names: string[]) {
  const command = [process.execPath, '--import=tsx', harnessFile('cluster/kubelets.ts'), version, ...names];
  return startDetached(KUBELETS, command, join(STATE, 'kubelets.log'), import.meta.dirname);
}
