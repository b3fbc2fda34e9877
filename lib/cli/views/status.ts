import type { ClusterStatus } from '../../project/status.ts';
import { paint, type Text } from '../output.ts';
import { failureLines, problemLines } from './problems.ts';
import { count, listNames, table } from './words.ts';

export function statusLines(status: ClusterStatus): Text[] {
  const { vips, backends, maintenance, drained, certificates, problems, warnings, pending } = status;
  const part = (title: string, rows: Text[][]): Text[] =>
    rows.length > 0 ? [paint('bold', title), ...table(rows), ''] : [];
  const named = (label: string, names: string[]): string => (names.length > 0 ? `${label} ${listNames(names, 6)}` : '');
  const mode = maintenance.mode === 'on' ? paint('yellow', `on: ${maintenance.message}`) : maintenance.mode;
  return [
    ...part(
      'VIPs',
      vips.map(({ ip, purpose, holders, standbys }) => [
        ip,
        purpose,
        paint(holders.length === 1 ? 'green' : 'red', named('held by', holders) || 'no holder seen'),
        named('standby', standbys),
      ]),
    ),
    ...part(
      'Backends',
      backends.map((backend) => [
        backend.name,
        paint(
          backend.down.length > 0 ? 'red' : 'green',
          `${backend.up.length}/${backend.up.length + backend.down.length + backend.drained.length} up`,
        ),
        [named('down:', backend.down), named('drained:', backend.drained)].filter(Boolean).join('; '),
      ]),
    ),
    ...part(
      'Switches',
      maintenance.mode === 'unknown' && vips.length === 0
        ? []
        : [
            ['maintenance', mode],
            ['drained', drained.length > 0 ? paint('yellow', listNames(drained)) : 'none'],
          ],
    ),
    ...part(
      'Pending',
      pending.length > 0
        ? pending.map(({ action, nodes }) => [paint('yellow', action), listNames(nodes)])
        : [['no restarts']],
    ),
    ...part(
      'Certificates',
      certificates.map(({ subject, expires, daysLeft, nodes }) => [
        subject,
        `expires ${expires} (${count(daysLeft, 'day')})`,
        count(nodes.length, 'node'),
      ]),
    ),
    ...warnings.flatMap((message) => problemLines('warning', { message })),
    ...problems.flatMap((problem) => problemLines('error', problem)),
    ...failureLines(status.nodes),
    status.ok ? paint('green', 'Healthy.') : paint('red', 'Not healthy.'),
  ];
}
