import type { Node, Vip } from '../../lib/task-api.ts';
import { hostsOf, judgeHolding, obstacleOf, type Standing } from '../keepalived/index.ts';
import type { Problem } from './balancers.ts';

export interface VipStatus {
  ip: string;
  purpose: string;
  holders: string[];
  standbys: string[];
}

/** `standings` holds the hosts that answered. Only the selected ones are blamed for not standing by. */
export function judgeVip(
  vip: Vip,
  standings: Map<string, Standing>,
  balancers: Node[],
  isSelected: (name: string) => boolean,
): { status: VipStatus; problems: Problem[] } {
  const { ip, purpose } = vip;
  const { holders, fault } = judgeHolding(vip, standings, balancers);
  const hosts = hostsOf([vip]).map(({ name }) => name);
  const known = hosts.flatMap((name) => {
    const standing = standings.get(name);
    return standing ? [{ name, standing, obstacle: obstacleOf(standing, ip, name) }] : [];
  });
  const standbys = known.filter(({ name, obstacle }) => !obstacle && !holders.includes(name)).map(({ name }) => name);
  const status = { ip, purpose, holders, standbys };
  if (fault) return { status, problems: [fault] };
  const silent = hosts.filter((name) => !standings.has(name));
  if (holders.length === 0 && silent.length === 0) {
    const message = `nobody holds ${ip}: the health check fails on all its hosts`;
    return { status, problems: [{ message, remedy: 'Before the cluster is created, that is expected.' }] };
  }
  const problems = known.flatMap(({ name, standing, obstacle }): Problem[] => {
    const holds = holders.includes(name);
    if (holds && standing.survey.vips[ip]?.state === 'BACKUP')
      return [
        { message: `${name} has ${ip}, which its Keepalived does not claim`, remedy: 'Remove the address there.' },
      ];
    if (!obstacle || (!holds && (standing.drained || !isSelected(name)))) return [];
    const message = `${name} ${holds ? 'may not keep' : 'cannot take over'} ${ip}: ${obstacle.message}`;
    return [{ message, remedy: obstacle.remedy }];
  });
  if (holders.length === 0)
    problems.push({ message: `no holder of ${ip} was seen, and ${silent.join(', ')} could not be asked` });
  return { status, problems };
}
