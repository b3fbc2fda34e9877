import type { ClusterStatus } from '../../project/status.ts';
import { paint, type Text } from '../output.ts';
import { failureLines, problemLines } from './problems.ts';
import { upkeepTables } from './upkeep.ts';
import { count, listNames, titledTable } from './words.ts';

export function statusLines(status: ClusterStatus): Text[] {
  const { vips, backends, maintenance, drained, certificates, problems, warnings, pending } = status;
  const named = (label: string, names: string[]): string => (names.length > 0 ? `${label} ${listNames(names, 6)}` : '');
  const switches = [
    ['maintenance', maintenance.mode === 'on' ? paint('yellow', `on: ${maintenance.message}`) : maintenance.mode],
    ['drained', drained.length > 0 ? paint('yellow', listNames(drained)) : 'none'],
  ];
  const restarts = pending.map(({ action, nodes }) => [paint('yellow', action), listNames(nodes)]);
  const tables: Record<string, Text[][]> = {
    VIPs: vips.map(({ ip, purpose, holders, standbys }) => [
      ip,
      purpose,
      paint(holders.length === 1 ? 'green' : 'red', named('held by', holders) || 'no holder seen'),
      named('standby', standbys),
    ]),
    Backends: backends.map(({ name, up, down, drained: out }) => [
      name,
      paint(down.length > 0 ? 'red' : 'green', `${up.length}/${up.length + down.length + out.length} up`),
      [named('down:', down), named('drained:', out)].filter(Boolean).join('; '),
    ]),
    Switches: maintenance.mode === 'unknown' && vips.length === 0 ? [] : switches,
    Pending: restarts.length > 0 ? restarts : [['no restarts']],
    Certificates: certificates.map(({ subject, expires, daysLeft, nodes }) => [
      subject,
      `expires ${expires} (${count(daysLeft, 'day')})`,
      count(nodes.length, 'node'),
    ]),
    ...upkeepTables(status),
  };
  return [
    ...Object.entries(tables).flatMap(([title, rows]) => titledTable(title, rows)),
    ...warnings.flatMap((message) => problemLines('warning', { message })),
    ...problems.flatMap((problem) => problemLines('error', problem)),
    ...failureLines(status.nodes),
    status.ok ? paint('green', 'Healthy.') : paint('red', 'Not healthy.'),
  ];
}
