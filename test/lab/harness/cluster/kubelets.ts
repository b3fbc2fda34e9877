// A process that does for the named container nodes what their kubelets would: it registers each Node, reports it
// while its machine runs, and says that its pods have started or ended.
import { readFileSync } from 'node:fs';
import { setTimeout as pause } from 'node:timers/promises';
import { initPid } from '../machine/exec.ts';
import { findMachine } from '../topology.ts';
import { apiClient } from './api.ts';

const REPORT_MS = 10_000;
const [version, ...names] = process.argv.slice(2);
const machines = names.map(findMachine);
const servers = machines.filter(({ roles }) => roles.includes('control-plane'));
const client = apiClient();
const reported = new Map<string, { bootID: string; at: number }>();
let server = 0;
const api = (method: string, path: string, body?: object) =>
  client(servers[server % servers.length].address, method, `/api/v1/${path}`, body);

for (; ; await pause(300)) {
  await act().catch((error) => {
    console.error(error.message);
    server++;
  });
}

async function act() {
  const running = machines.filter(({ name }) => bootIdOf(name));
  for (const machine of running) await report(machine);
  for (const pod of (await api('GET', 'pods')).items)
    if (running.some(({ name }) => name === pod.spec.nodeName)) await run(pod);
}

function bootIdOf(name: string) {
  try {
    return readFileSync(`/proc/${initPid(name)}/root/proc/sys/kernel/random/boot_id`, 'utf8').trim();
  } catch {
    return '';
  }
}

async function report({ name, address, roles }) {
  const [last, bootID] = [reported.get(name), bootIdOf(name)];
  if (last?.bootID === bootID && Date.now() - last.at < REPORT_MS) return;
  const role = 'node-role.kubernetes.io/control-plane';
  const isControlPlane = roles.includes('control-plane');
  const metadata = { name, labels: { 'kubernetes.io/hostname': name, ...(isControlPlane && { [role]: '' }) } };
  const spec = { taints: isControlPlane ? [{ key: role, effect: 'NoSchedule' }] : [] };
  await api('GET', `nodes/${name}`).catch(() => api('POST', 'nodes', { metadata, spec }));
  const capacity = { cpu: '2', memory: '4Gi', pods: '110' };
  const status = {
    capacity,
    allocatable: capacity,
    addresses: [{ type: 'InternalIP', address }],
    nodeInfo: { bootID, kubeletVersion: version },
    conditions: [{ type: 'Ready', status: 'True', lastHeartbeatTime: new Date().toISOString() }],
  };
  await api('PATCH', `nodes/${name}/status`, { status });
  reported.set(name, { bootID, at: Date.now() });
}

async function run({ metadata, status }) {
  const path = `namespaces/${metadata.namespace}/pods/${metadata.name}`;
  const ready = { type: 'Ready', status: 'True' };
  if (metadata.deletionTimestamp) await api('DELETE', path, { gracePeriodSeconds: 0 });
  else if (!status.conditions?.some((found) => found.type === ready.type && found.status === ready.status))
    await api('PATCH', `${path}/status`, { status: { phase: 'Running', conditions: [ready] } });
}
