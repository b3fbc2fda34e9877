import type { Node, Problem, Vip } from '../../lib/task-api.ts';
import { type HostState, hostsOf, judgeHolding } from '../keepalived/index.ts';

export interface VipStatus {
  ip: string;
  purpose: string;
  holders: string[];
  standbys: string[];
}

/** `hostStates` holds the hosts that answered. Only the selected ones are blamed for not standing by. */
export function judgeVip(
  vip: Vip,
  hostStates: Map<string, HostState>,
  balancers: Node[],
  isSelected: (name: string) => boolean,
): { status: VipStatus; problems: Problem[] } {
  const { ip, purpose } = vip;
  const { known, holders, fault } = judgeHolding(vip, hostStates, balancers);
  const standbys = known.flatMap(({ node, blocker }) => (blocker || holders.includes(node.name) ? [] : node.name));
  const status = { ip, purpose, holders, standbys };
  if (fault) return { status, problems: [fault] };
  const silent = hostsOf([vip]).flatMap(({ name }) => (hostStates.has(name) ? [] : name));
  if (holders.length === 0 && silent.length === 0) {
    const message = `nobody holds ${ip}: the health check fails on all its hosts`;
    return { status, problems: [{ message, remedy: 'Before the cluster is created, that is expected.' }] };
  }
  const problems = known.flatMap(({ node: { name }, hostState, blocker }): Problem[] => {
    const holds = holders.includes(name);
    if (holds && hostState.readiness.vips[ip]?.state === 'BACKUP')
      return [
        { message: `${name} has ${ip}, which its Keepalived does not claim`, remedy: 'Remove the address there.' },
      ];
    if (!blocker || (!holds && (hostState.drained || !isSelected(name)))) return [];
    const message = `${name} ${holds ? 'may not keep' : 'cannot take over'} ${ip}: ${blocker.message}`;
    return [{ message, remedy: blocker.remedy }];
  });
  if (holders.length === 0)
    problems.push({ message: `no holder of ${ip} was seen, and ${silent.join(', ')} could not be asked` });
  return { status, problems };
}
