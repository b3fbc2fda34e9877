import { readFileSync } from 'node:fs';
import https from 'node:https';
import { setTimeout as pause } from 'node:timers/promises';
import { execa } from 'execa';
import { succeed } from '../../support/cli.ts';
import { createCluster, installKubernetes, KUBECTL_ENV, kubectl } from '../harness/cluster/index.ts';
import { waitFor } from '../harness/index.ts';
import { machinePaths, NAME } from '../harness/paths.ts';
import { openRepository, withFirmware } from './nodes.ts';
import { TECHNICAL } from './traffic.ts';

const WRITE_PAUSE_MS = 100;
const MAX_WRITES = 5000;
let series = 0;

export const controlPlanesOf = ({ nodes }) =>
  nodes.filter(({ roles }) => roles.includes('control-plane')).map(({ name }) => name);

/** As an operator would: provision on bare nodes, and then kubeadm behind its VIP. */
export async function setUpCluster(lab, inventory, options = {}) {
  const controlPlanes = controlPlanesOf(inventory);
  await lab.reset(['lb-1', 'lb-2', 'w-1', 'w-2'], { withPackages: true });
  await Promise.all([installKubernetes(controlPlanes), openRepository(lab, ['lb-1', 'lb-2'])]);
  await succeed('apply', inventory);
  await createCluster({ controlPlanes, ...options });
}

/** Runs rolling-reboot.yaml with the real kubectl, through `run`, which is `succeed` or `provisionJson`. */
export function rollingReboot(lab, inventory, flags = [], run = succeed) {
  const args = ['apply', '--playbook', 'rolling-reboot.yaml', '--var', 'drain_timeout=1', ...flags];
  const names = inventory.nodes.map(({ name }) => name);
  return withFirmware(lab, names, () => run(args, inventory, { env: KUBECTL_ENV }));
}

/**
 * While `work` runs, one kubectl after another creates a ConfigMap through the VIP, `kubectl get --watch` follows them
 * and is started again whenever it ends, and each member of etcd is asked for its health. No write is tried twice.
 */
export async function underKubectl(lab, work, controlPlanes = ['cp-1', 'cp-2', 'cp-3']) {
  const prefix = `s${++series}`;
  const stop = new AbortController();
  const writer = startWriter(prefix, stop.signal);
  const watch = startWatch(stop.signal);
  const etcd = startEtcdChecks(lab, controlPlanes, stop.signal);
  const moves = startMoveLog(stop.signal);
  const flows = () => {
    const count = writer.written.size;
    return waitFor(
      'a write to reach the watch',
      () => [...writer.written.keys()].slice(count).some((name) => watch.seen.has(name)),
      { timeout: 60_000 },
    );
  };
  let result;
  try {
    await flows();
    result = await work();
    await flows();
  } finally {
    stop.abort();
    await Promise.all([writer.done, watch.done, etcd.done, moves.done]);
  }
  const stored = new Set((await kubectl('get configmaps -o name')).stdout.split('\n'));
  const delays = [...writer.written].flatMap(([name, at]) => (watch.seen.has(name) ? watch.seen.get(name) - at : []));
  return {
    result,
    writes: writer.written.size,
    failures: writer.failures,
    /** Acknowledged, and not there. */
    lost: [...writer.written.keys()].filter((name) => !stored.has(name)),
    /** From a write's answer to its event. */
    longestDelayMs: Math.max(0, ...delays),
    /** For each time that the VIP left a node: how long until a new watch printed its first line. */
    reconnectsMs: moves.times.map((at) => (watch.connects.find((time) => time > at) ?? Infinity) - at),
    fewestEtcdMembers: etcd.fewest,
  };
}

export function describeFigures({ writes, failures, lost, longestDelayMs, reconnectsMs, fewestEtcdMembers }) {
  const times = reconnectsMs.map(Math.round).toSorted((a, b) => a - b);
  return [
    `${writes} writes, ${failures.length} more refused, ${lost.length} lost`,
    `an event came after ${Math.round(longestDelayMs)} ms at most`,
    `at least ${fewestEtcdMembers} of etcd healthy`,
    ...(times.length > 0 ? [`a watch was back after ${times.join(', ')} ms`] : []),
  ].join('; ');
}

function startWriter(prefix, signal) {
  const [written, failures] = [new Map(), []];
  const write = async () => {
    for (let count = 0; count < MAX_WRITES && !signal.aborted; count++) {
      const name = `${prefix}-${count}`;
      const { failed, stderr } = await kubectl(`create configmap ${name} --request-timeout=20s`, { reject: false });
      if (failed) failures.push(stderr);
      else written.set(`configmap/${name}`, performance.now());
      await pause(WRITE_PAUSE_MS);
    }
  };
  return { written, failures, done: write() };
}

function startWatch(signal) {
  const [seen, connects] = [new Map(), []];
  const follow = async () => {
    while (!signal.aborted) {
      const watch = kubectl('get configmaps --watch -o name', { reject: false, cancelSignal: signal, buffer: false });
      let isFirst = true;
      for await (const name of watch) {
        if (isFirst) connects.push(performance.now());
        isFirst = false;
        if (!seen.has(name)) seen.set(name, performance.now());
      }
      if (isFirst) await pause(WRITE_PAUSE_MS);
    }
  };
  return { seen, connects, done: follow() };
}

function startEtcdChecks(lab, names, signal) {
  const file = (name) => readFileSync(`${machinePaths(names[0]).upper}/etc/kubernetes/pki/etcd/${name}`);
  const agent = new https.Agent({
    ca: file('ca.crt'),
    cert: file('healthcheck-client.crt'),
    key: file('healthcheck-client.key'),
  });
  // A healthy answer takes a read that a quorum has confirmed. A member that runs gets the time of an election for it.
  const isHealthy = (name, tries = 3) =>
    new Promise((resolve) => {
      let isUp = false;
      const again = () => resolve(isUp && tries > 1 && pause(500).then(() => isHealthy(name, tries - 1)));
      const options = { agent, signal: AbortSignal.timeout(1500) };
      https
        .get(`https://${lab.node(name).address}:2379/health`, options, (response) =>
          response.resume().statusCode === 200 ? resolve(true) : again(),
        )
        .on('socket', (socket) => socket.on('connect', () => (isUp = true)))
        .on('error', again);
    });
  const checks = { fewest: names.length };
  const rounds = [];
  const check = async () => {
    for (; !signal.aborted; await pause(300)) {
      const round = Promise.all(names.map((name) => isHealthy(name)));
      rounds.push(round.then((answers) => (checks.fewest = Math.min(checks.fewest, answers.filter(Boolean).length))));
    }
    await Promise.all(rounds);
  };
  return Object.assign(checks, { done: check() });
}

/** When the API's VIP left a balancer. A balancer is followed until its next reboot. */
function startMoveLog(signal) {
  const times = [];
  const follow = async (name) => {
    for await (const line of execa({ reject: false, cancelSignal: signal })`ip -n ${NAME}-${name} -o monitor address`)
      if (line.startsWith('Deleted') && line.includes(`${TECHNICAL}/`)) times.push(performance.now());
  };
  return { times, done: Promise.all(['lb-1', 'lb-2'].map(follow)) };
}
