// The tables of `status` for the cluster's own certificates and for reboots.
import { groupBy } from '../../collections.ts';
import type { Upkeep } from '../../project/upkeep.ts';
import { paint, type Text } from '../output.ts';
import { count, listNames } from './words.ts';

type Certificate = Upkeep['clusterCertificates'][number];

export function upkeepTables({ clusterCertificates, reboots }: Upkeep): Record<string, Text[][]> {
  const byPath = groupBy(
    clusterCertificates.toSorted((a, b) => a.daysLeft - b.daysLeft),
    ({ path, port }) => path ?? `port ${port}`,
  );
  const due = [
    ...(reboots.required.length > 0 ? [[paint('yellow', 'required'), listNames(reboots.required)]] : []),
    ...reboots.unknown.map(({ reason, nodes }) => ['unknown', `${listNames(nodes)}: ${reason.replaceAll('\n', ' ')}`]),
  ];
  return {
    'Cluster certificates': [...byPath].map(([path, same]) => {
      const [{ node, expires, daysLeft }] = same;
      const expiry =
        daysLeft < 0 ? paint('red', `expired ${expires}`) : `expires ${expires} (${count(daysLeft, 'day')})`;
      const isFirst = same.some((other) => other.expires !== expires);
      const nodes = same.length === 1 ? node : `${same.length} nodes${isFirst ? `, first ${node}` : ''}`;
      return [path, expiry, nodes, useOf(same)];
    }),
    Reboots: due.length > 0 ? due : [['none required']],
  };
}

function useOf(same: Certificate[]): Text {
  const where = (test: (one: Certificate) => unknown): string =>
    listNames(
      same.filter(test).map(({ node }) => node),
      3,
    );
  const outdated = where(({ served, staleIn }) => served?.matchesFile === false || staleIn);
  const silent = where(({ port, served }) => port && !served);
  if (outdated) return paint('yellow', `another in use on ${outdated}`);
  if (silent) return `not served on ${silent}`;
  return same.every(({ served }) => served) ? 'served' : '';
}
