import { allProbes, type Inventory, mapProbe, type Node, groupBy, type Probe, unique } from '../../lib/task-api.ts';
import { installedCertificates } from '../ca-cert/index.ts';
import { dayOf, daysLeft, SOON_DAYS, subjectOf } from '../certificates/index.ts';
import {
  balancerOf,
  isInMaintenance,
  pathsOf,
  type ServerHealth,
  type SwitchState,
  serverHealth,
  switchesFact,
} from '../haproxy/index.ts';
import { hostsOf, judgeHolding, obstacleOf, type Standing, standing } from '../keepalived/index.ts';

export interface NodeStatus {
  certificates: { subject: string; expires: string; daysLeft: number }[];
  balancer?: { switches: SwitchState; servers: ServerHealth[] | undefined };
  standing?: Standing;
}

export interface Status {
  vips: { ip: string; purpose: string; holders: string[]; standbys: string[] }[];
  maintenance: { mode: 'on' | 'off' | 'mixed' | 'unknown'; on: string[]; off: string[]; message?: string };
  backends: { name: string; up: string[]; drained: string[]; down: string[] }[];
  drained: string[];
  certificates: (NodeStatus['certificates'][number] & { nodes: string[] })[];
  /** Anything here makes the cluster unhealthy. */
  problems: { message: string; remedy?: string }[];
  warnings: string[];
}

export function statusProbe(node: Node, inventory: Inventory): Probe<NodeStatus> {
  const { nodes, service, routing } = balancerOf(inventory);
  const when = <T>(isAsked: boolean, question: Probe<T>): Probe<T | undefined> =>
    isAsked ? question : { scripts: [], parse: () => undefined };
  const probes = allProbes([
    installedCertificates([
      pathsOf(service).certificate,
      ...(nodes.includes(node) ? (routing?.certificatePaths ?? []) : []),
    ]),
    when(nodes.includes(node), allProbes([switchesFact(service).probe, serverHealth(service)])),
    when(hostsOf(inventory.vips ?? []).includes(node), standing),
  ]);
  return mapProbe(probes, ([certificates, balancer, found]) => ({
    certificates: certificates.map((certificate) => ({
      subject: subjectOf(certificate),
      expires: dayOf(certificate.validTo),
      daysLeft: daysLeft(certificate),
    })),
    balancer: balancer && { switches: balancer[0], servers: balancer[1] },
    standing: found,
  }));
}

/** `answers` holds the nodes that could be asked. */
export function summarize(answers: Map<string, NodeStatus>, inventory: Inventory): Status {
  const problems: Status['problems'] = [];
  const warnings: string[] = [];
  const balancers = [...answers].flatMap(([name, { balancer }]) => (balancer ? [{ name, ...balancer }] : []));
  const standings = new Map(
    [...answers].flatMap(([name, answer]) => (answer.standing ? [[name, answer.standing] as const] : [])),
  );

  const vips = (inventory.vips ?? [])
    .filter((vip) => hostsOf([vip]).some(({ name }) => standings.has(name)))
    .map((vip) => {
      const { holders, fault } = judgeHolding(vip, standings, balancerOf(inventory).nodes);
      if (fault) problems.push(fault);
      const standbys = hostsOf([vip]).flatMap(({ name }) => {
        const found = standings.get(name);
        const obstacle = found && obstacleOf(found, vip.ip);
        if (obstacle && !found.drained && !fault && holders.length > 0)
          problems.push({
            message: `${name} cannot take over ${vip.ip}: ${obstacle}`,
            remedy: 'Run `provision apply`.',
          });
        return found && !obstacle && !holders.includes(name) ? [name] : [];
      });
      return { ip: vip.ip, purpose: vip.purpose, holders, standbys };
    });

  for (const { name } of balancers.filter(({ servers }) => !servers)) {
    problems.push({
      message: `HAProxy does not answer on ${name}`,
      remedy: 'Run `provision apply`, or see `systemctl status haproxy` there.',
    });
  }
  const maintenance = maintenanceOf(balancers);
  if (maintenance.mode === 'mixed') {
    problems.push({
      message: `maintenance is on at ${maintenance.on.join(', ')} and off at ${maintenance.off.join(', ')}`,
      remedy: 'Run `provision maintenance on` or `off`.',
    });
  }
  const drainedServers = unique(balancers.flatMap(({ switches }) => switches.drained));
  for (const name of drainedServers.filter((drained) =>
    balancers.some(({ switches }) => !switches.drained.includes(drained)),
  )) {
    problems.push({
      message: `only some balancers have drained ${name}`,
      remedy: `Run \`provision traffic drain ${name}\` or \`resume\`.`,
    });
  }
  const backends = backendsOf(balancers.flatMap(({ servers = [] }) => servers));
  for (const { name, up, down, drained } of backends) {
    // A route, whose name has an "@", may have weight 0 on purpose.
    if (up.length + down.length === 0 && !name.includes('@'))
      problems.push({
        message: `${name}: every server is drained`,
        remedy: `Run \`provision traffic resume ${drained[0]}\`.`,
      });
    if (down.length > 0)
      problems.push({
        message: `${name}: ${down.join(', ')} ${down.length === 1 ? 'fails its' : 'fail their'} health check`,
        remedy: up.length === 0 ? 'Before the cluster is created, that is expected.' : undefined,
      });
  }

  const certificates = certificatesOf(answers);
  for (const { subject, expires, daysLeft: days } of certificates) {
    if (days < 0)
      problems.push({
        message: `${subject} expired on ${expires}`,
        remedy: 'Replace it in the inventory, and run `provision apply`.',
      });
    else if (days < SOON_DAYS) warnings.push(`${subject} expires on ${expires}`);
  }
  const drained = unique([
    ...drainedServers,
    ...[...standings].filter(([, found]) => found.drained).map(([name]) => name),
  ]);
  return { vips, maintenance, backends, drained, certificates, problems, warnings };
}

export function maintenanceOf(balancers: { name: string; switches: SwitchState }[]): Status['maintenance'] {
  const namesWhere = (isOn: boolean): string[] =>
    balancers.filter(({ switches }) => isInMaintenance(switches) === isOn).map(({ name }) => name);
  const [on, off] = [namesWhere(true), namesWhere(false)];
  const mode = on.length > 0 ? (off.length > 0 ? 'mixed' : 'on') : off.length > 0 ? 'off' : 'unknown';
  return { mode, on, off, message: balancers.find(({ name }) => on.includes(name))?.switches.message };
}

// A server is down as soon as one balancer says so. A drained one may be down: that is what drains are for.
function backendsOf(servers: ServerHealth[]): Status['backends'] {
  return [...groupBy(servers, ({ backend }) => backend)].map(([name, views]) => {
    const namesWhere = (test: (view: ServerHealth) => boolean): string[] =>
      unique(views.filter(test).map(({ server }) => server));
    const drained = namesWhere(({ isDrained }) => isDrained);
    const down = namesWhere(({ isUp, server }) => !isUp && !drained.includes(server));
    return { name, up: namesWhere(({ server }) => !drained.includes(server) && !down.includes(server)), drained, down };
  });
}

function certificatesOf(answers: Map<string, NodeStatus>): Status['certificates'] {
  const all = [...answers].flatMap(([name, { certificates }]) =>
    certificates.map((certificate) => ({ name, certificate })),
  );
  return [...groupBy(all, ({ certificate }) => JSON.stringify(certificate)).values()]
    .map((same) => ({ ...same[0].certificate, nodes: unique(same.map(({ name }) => name)) }))
    .toSorted((a, b) => a.daysLeft - b.daysLeft);
}
