import {
  allProbes,
  type Inventory,
  known,
  mapProbe,
  type Node,
  onNodes,
  type Probe,
  type Problem,
  runningUnits,
  unique,
} from '../../lib/task-api.ts';
import { installedCertificates } from '../ca-cert/index.ts';
import { dayOf, daysLeft, SOON_DAYS, subjectOf } from '../certificates/index.ts';
import {
  balancerOf,
  type Lag,
  lagProbe,
  pathsOf,
  type ServerHealth,
  serverHealth,
  type WrongAnswer,
  wrongAnswers,
} from '../haproxy/index.ts';
import { type HostState, hostsOf, readHostState, WATCH_UNIT } from '../keepalived/index.ts';
import {
  type Backend,
  backendProblems,
  backendsOf,
  disabledUnits,
  type Maintenance,
  maintenanceOf,
  type Switched,
  serverProblems,
  switchedProbe,
  switchProblems,
} from './balancers.ts';
import { judgeLag } from './outdated.ts';
import { judgeVip, type VipStatus } from './vips.ts';

export { type Maintenance, maintenanceOf, switchedProbe, switchProblems } from './balancers.ts';

interface NodeStatus {
  certificates: { subject: string; expires: string; daysLeft: number }[];
  balancer?: Switched & { servers: ServerHealth[] | undefined; wrong: WrongAnswer[]; lag?: Lag };
  hostState?: HostState;
  /** The units that would not start at boot. */
  disabled: string[];
  /** It holds VIPs, and would not heal after a change of its network. */
  isUnwatched: boolean;
}

export interface Status {
  vips: VipStatus[];
  maintenance: Maintenance;
  backends: Backend[];
  drained: string[];
  certificates: (NodeStatus['certificates'][number] & { nodes: string[] })[];
  /** Anything here makes the cluster unhealthy. */
  problems: Problem[];
  warnings: string[];
}

/** The nodes outside a selection without which its VIPs and switches cannot be judged. */
export function statusPeers(selected: Node[], inventory: Inventory): Node[] {
  const sets = [balancerOf(inventory).nodes, ...(inventory.vips ?? []).map((vip) => hostsOf([vip]))];
  const touched = sets.filter((set) => set.some((node) => selected.includes(node)));
  return unique(touched.flat()).filter((node) => !selected.includes(node));
}

export function statusProbe(node: Node, inventory: Inventory): Probe<NodeStatus> {
  const settings = balancerOf(inventory);
  const { nodes, service, routing } = settings;
  const [isBalancer, isHost] = [nodes.includes(node), hostsOf(inventory.vips ?? []).includes(node)];
  const units = [...(isBalancer ? [service.unit] : []), ...(isHost ? ['keepalived', WATCH_UNIT] : [])];
  const probes = allProbes([
    installedCertificates([pathsOf(service).certificate, ...(isBalancer ? (routing?.certificatePaths ?? []) : [])]),
    isBalancer
      ? allProbes([
          switchedProbe(service),
          serverHealth(service),
          wrongAnswers(settings).probe,
          lagProbe(node, settings, inventory),
        ])
      : known(undefined),
    isHost ? allProbes([readHostState, runningUnits([WATCH_UNIT])]) : known(undefined),
    units.length > 0 ? disabledUnits(units) : known([]),
  ]);
  return mapProbe(probes, ([certificates, balancer, host, disabled]) => ({
    certificates: certificates.map((certificate) => ({
      subject: subjectOf(certificate),
      expires: dayOf(certificate.validTo),
      daysLeft: daysLeft(certificate),
    })),
    balancer: balancer && { ...balancer[0], servers: balancer[1], wrong: balancer[2], lag: balancer[3] },
    hostState: host?.[0],
    disabled,
    isUnwatched: host?.[1].size === 0,
  }));
}

/** `found` holds the selected nodes and then their `peers`, without a value where one could not be asked. */
export function summarize(found: Map<Node, NodeStatus | undefined>, peers: Node[], inventory: Inventory): Status {
  const { nodes, service } = balancerOf(inventory);
  const all = [...found].flatMap(([{ name }, answer]) => (answer ? { name, ...answer } : []));
  const selected = all.filter(({ name }) => !peers.some((peer) => peer.name === name));
  const isSelected = (name: string): boolean => selected.some((answer) => answer.name === name);
  const allBalancers = all.flatMap(({ name, balancer }) => (balancer ? { name, ...balancer } : []));
  const balancers = allBalancers.filter(({ name }) => isSelected(name));
  const hostStates = new Map(all.flatMap(({ name, hostState }) => (hostState ? [[name, hostState] as const] : [])));

  const vips = (inventory.vips ?? [])
    .filter((vip) => hostsOf([vip]).some(({ name }) => isSelected(name)))
    .map((vip) => judgeVip(vip, hostStates, nodes, isSelected));
  const backends = backendsOf(balancers.flatMap(({ servers = [] }) => servers));
  const problems = [
    ...vips.flatMap((vip) => vip.problems),
    ...serverProblems(balancers, service),
    ...(balancers.length > 0 ? switchProblems(allBalancers, service, inventory.nodes) : []),
    ...backendProblems(
      backends,
      balancers.flatMap(({ wrong }) => wrong),
    ),
    ...selected.flatMap(({ name, disabled }) =>
      disabled.map((unit) => ({
        message: `${unit} would not start at boot on ${name}`,
        remedy: 'Run `provision apply`.',
      })),
    ),
  ];
  const warnings = [...found].flatMap(([node, answer]) => {
    if (!answer) return peers.includes(node) ? `${node.name}, a peer of the selected nodes, could not be asked` : [];
    return answer.isUnwatched
      ? `${WATCH_UNIT} does not run on ${node.name}, so it would not heal after a change of its network: run \`provision apply\``
      : [];
  });

  const certificates = onNodes(selected.flatMap(({ name, certificates: own }) => own.map((value) => ({ name, value }))))
    .map((certificate) => ({ ...certificate, nodes: unique(certificate.nodes) }))
    .toSorted((a, b) => a.daysLeft - b.daysLeft);
  for (const { subject, expires, daysLeft: days } of certificates) {
    if (days < 0)
      problems.push({
        message: `${subject} expired on ${expires}`,
        remedy: 'Replace it in the inventory, and run `provision apply`.',
      });
    else if (days < SOON_DAYS) warnings.push(`${subject} expires on ${expires}`);
  }
  const outdated = judgeLag(allBalancers, isSelected);
  problems.push(...outdated.problems);
  warnings.push(...outdated.warnings);
  const drained = unique([
    ...balancers.flatMap(({ switches }) => switches.drained),
    ...[...hostStates].filter(([, found]) => found.drained).map(([name]) => name),
  ]);
  const maintenance = maintenanceOf(balancers);
  return { vips: vips.map(({ status }) => status), maintenance, backends, drained, certificates, problems, warnings };
}
