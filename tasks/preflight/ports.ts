// Who must reach whom on which port.
import {
  type Finding,
  failed,
  type Inventory,
  type Node,
  passed,
  skipped,
  unique,
  uniqueBy,
} from '../../lib/task-api.ts';
import { API_PORT, balancerOf, isCombined } from '../haproxy/index.ts';
import { type Link, pairUp } from './links.ts';
import type { Machine } from './machine.ts';
import { isBoundTo, isListening, type Port } from './sockets.ts';
import { etcdMembers, isControlPlane, runsKubelet, type Survey } from './survey.ts';

const KUBELET_PORT = 10_250;
const ETCD_PORTS = { clients: 2379, peers: 2380 };
const CONTROLLER_PORTS = [10_257, 10_259];

interface Flow extends Port {
  purpose: string;
  sources: Node[];
  targets: Node[];
  /** Someone watches the targets, and sends real traffic to each one that accepts connections. */
  isBalanced?: boolean;
}

export function portLinks(survey: Survey, further: Port[]): Link[] {
  const flows = flowsOf(survey, further);
  const wasRead = (nodes: Node[]): Node[] => nodes.filter((node) => survey.machines.has(node));
  const live = flows.filter((flow) => flow.isBalanced && mayServe(flow, survey));
  const watched = new Set(live.flatMap(({ targets, port }) => targets.map(({ name }) => `${name} ${port}`)));
  const links = flows.flatMap(({ protocol, port, purpose, sources, targets }) =>
    pairUp(wasRead(sources), wasRead(targets)).map(({ from, to }) => ({
      check: `port ${port}/${protocol} (${purpose})`,
      from,
      to,
      over: { protocol, port },
      remedy: `Allow it in the firewalls of both nodes, and on the way: for example \`ufw allow ${port}/${protocol}\`, or \`firewall-cmd --add-port ${port}/${protocol}\` with and without --permanent.`,
      obstacle: whyNoListener(to, survey, protocol === 'tcp' && watched.has(`${to.name} ${port}`)),
    })),
  );
  return uniqueBy(links, ({ from, to, over }) => `${from.name} ${to.name} ${over.protocol} ${over.port}`);
}

function flowsOf({ inventory }: Survey, further: Port[]): Flow[] {
  const { nodes: balancers, frontends } = balancerOf(inventory);
  const [kubelets, controlPlanes] = [inventory.nodes.filter(runsKubelet), inventory.nodes.filter(isControlPlane)];
  const members = etcdMembers(inventory);
  const api = frontends.find(({ name }) => name === 'api');
  const tcp = (port: number, purpose: string, sources: Node[], targets: Node[], isBalanced = false): Flow => ({
    protocol: 'tcp',
    port,
    purpose,
    sources,
    targets,
    isBalanced,
  });
  // On a node that also runs Kubernetes, HAProxy listens on the VIPs alone.
  const entrances = balancers.filter((node) => !isCombined(node));
  return [
    // Pods reach the API servers directly, through the Service "kubernetes".
    tcp(apiPortOf(inventory), 'API', kubelets, controlPlanes, true),
    tcp(KUBELET_PORT, 'kubelet', controlPlanes, kubelets),
    tcp(ETCD_PORTS.clients, "etcd's clients", controlPlanes, members),
    tcp(ETCD_PORTS.peers, "etcd's peers", members, members),
    ...(api ? [tcp(api.port, 'load balancer', kubelets, entrances, true)] : []),
    ...frontends.flatMap(({ name, targetPort, check, servers }) =>
      unique([targetPort, check.port ?? targetPort]).map((port) =>
        tcp(port, name === 'api' ? 'API' : `servers of ${name}`, balancers, servers, true),
      ),
    ),
    ...further.map((port) => ({ ...port, purpose: 'from --ports', sources: kubelets, targets: kubelets })),
  ];
}

function apiPortOf(inventory: Inventory): number {
  return balancerOf(inventory).frontends.find(({ name }) => name === 'api')?.targetPort ?? API_PORT;
}

// A member may serve a port without any socket, as with a NodePort.
function mayServe({ targets, port }: Flow, { machines }: Survey): boolean {
  return targets.some((node) => {
    const machine = machines.get(node);
    return !machine || machine.isMember || isListening(machine.sockets, node.address, { protocol: 'tcp', port });
  });
}

function whyNoListener(node: Node, { machines, selected }: Survey, mayDrawTraffic: boolean): string | undefined {
  if (!selected.has(node)) return 'outside --hosts';
  // It could keep the port's own program from starting again.
  if (machines.get(node)?.isMember) return 'on a node that is part of a cluster';
  return mayDrawTraffic ? 'where a load balancer could send it real traffic' : undefined;
}

/** The ports that kubeadm wants to find free. */
export function judgeFreePorts(node: Node, machine: Machine, isEtcdMember: boolean, inventory: Inventory): Finding {
  const check = 'free ports';
  if (machine.isMember) return skipped(check, 'the node is part of a cluster already');
  if (machine.values.first('other-run')) return skipped(check, 'another preflight check is running');
  const wanted = [
    ...(isEtcdMember ? Object.values(ETCD_PORTS) : []),
    ...(isControlPlane(node) ? [apiPortOf(inventory), ...CONTROLLER_PORTS] : []),
    ...(runsKubelet(node) ? [KUBELET_PORT] : []),
  ].toSorted((a, b) => a - b);
  // HAProxy may have the API's port on a VIP.
  const vips = inventory.vips?.map(({ ip }) => ip) ?? [];
  const sockets = machine.sockets.filter((each) => each.protocol === 'tcp' && !vips.some((ip) => isBoundTo(each, ip)));
  const taken = wanted.filter((port) => sockets.some((socket) => socket.port === port));
  if (taken.length === 0) return passed(check, wanted.join(', '));
  return failed(check, `another program listens on ${taken.join(', ')}`, 'Stop or move it. `ss -ltnp` shows its name.');
}
