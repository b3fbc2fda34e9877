import { groupBy, onNodes, unique } from '../../collections.ts';
import type { PhaseReport, Report, ReportedChange } from '../../engine/report.ts';
import type { ReportedWait } from '../../engine/rollout/report.ts';
import { paint, type Style, type Text } from '../output.ts';
import { diffLines } from './diff.ts';
import { count, listNames } from './words.ts';

type SharedChange = ReportedChange & { nodes: string[] };

const SIGNS: Record<string, [string, Style]> = {
  create: ['+', 'green'],
  install: ['+', 'green'],
  start: ['+', 'green'],
  remove: ['-', 'red'],
  stop: ['-', 'red'],
  disable: ['-', 'red'],
  unknown: ['?', 'yellow'],
};

/** The changes of each phase, with equal ones shown once, and then the order in which the nodes take them. */
export function planLines({ nodes, phases }: Report): Text[] {
  const shared = onNodes(nodes.flatMap(({ name, changes }) => changes.map((value) => ({ name, value }))));
  return phases.flatMap((phase, index) => {
    const own = shared.filter((change) => change.phase === index + 1);
    const [changes, effects] = [own.filter(({ isEffect }) => !isEffect), own.filter(({ isEffect }) => isEffect)];
    return [
      ...(phases.length > 1 ? [paint('bold', `Phase ${index + 1} of ${phases.length}`), ''] : []),
      ...[...groupBy(changes, ({ task }) => task).values()].flatMap(taskLines),
      ...orderLines(phase, effects),
      '',
    ];
  });
}

export function planSummary({ nodes }: Report): Text {
  const planned = nodes.filter(({ changes }) => changes.length > 0);
  const changes = planned.reduce((sum, node) => sum + node.changes.length, 0);
  const unchanged = nodes.filter(({ status }) => status === 'unchanged').length;
  const failed = nodes.filter(({ error }) => error).length;
  if (unchanged === nodes.length) return paint('green', `No changes on ${count(unchanged, 'node')}.`);
  const parts = [
    `${count(changes, 'change')} on ${count(planned.length, 'node')}`,
    ...(unchanged > 0 ? [`${unchanged} unchanged`] : []),
    ...(failed > 0 ? [`${failed} failed`] : []),
  ];
  return paint('bold', `Plan: ${parts.join(', ')}.`);
}

function taskLines(changes: SharedChange[]): Text[] {
  return [...groupBy(changes, ({ nodes }) => nodes.join()).values()].flatMap((onSameNodes) => {
    const [{ task, nodes }] = onSameNodes;
    // Several files with one diff, such as the drop-ins of all runtimes, share it.
    const byDiff = groupBy(onSameNodes, (change) => (change.diff ? JSON.stringify(change.diff) : change));
    return [
      [paint('bold', task), ` on ${listNames(nodes)}`],
      ...[...byDiff.values()].flatMap((same) => [
        ...same.map(changeLine),
        ...(same[0].diff ? diffLines(same[0].diff).map((line) => ['      ', line]) : []),
      ]),
      '',
    ];
  });
}

function changeLine({ action, resource, summary, irreversible }: ReportedChange): Text {
  const [sign, style] = SIGNS[action] ?? ['~', 'yellow'];
  return [
    '  ',
    paint(style, `${sign} ${action} `),
    resource,
    summary ? paint('dim', ` (${summary})`) : '',
    irreversible ? paint('red', ' [cannot be rolled back]') : '',
  ];
}

function orderLines({ validations, quiet, waves, waits }: PhaseReport, effects: SharedChange[]): Text[] {
  const wordingOf = ({ action, resource, summary }: ReportedChange): string =>
    `${action} ${resource}${summary ? ` (${summary})` : ''}`;
  const effectsByNode = groupBy(
    effects.flatMap((effect) => effect.nodes.map((node) => ({ node, effect }))),
    ({ node }) => node,
  );
  const stepLines = (label: string, members: PhaseReport['waves'][number]): Text[] => {
    const byWork = groupBy(members, ({ node, disruptions }) => {
      const own = (effectsByNode.get(node) ?? []).map(({ effect }) => effect);
      const named = own.map(({ action, resource }) => `${action} ${resource}`);
      return unique([...own.map(wordingOf), ...disruptions.filter((name) => !named.includes(name))]).join(', ');
    });
    return [...byWork].map(([work, same], index) => [
      `  ${(index === 0 ? label : '').padEnd(9)}`,
      listNames(same.map(({ node }) => node)),
      work ? [': ', paint('yellow', work)] : '',
    ]);
  };
  const atOnce = quiet.map((node) => ({ node, disruptions: [] }));
  return [
    paint('bold', 'Order'),
    ...validations.map((name) => `  ${'first'.padEnd(9)}${name}`),
    ...stepLines('at once', atOnce),
    ...waves.flatMap((wave, index) => [
      ...waitLines(waits?.[index] ?? []),
      ...stepLines(`wave ${index + 1}`, wave),
      ...hookLines(wave),
    ]),
  ];
}

function waitLines(waits: ReportedWait[]): Text[] {
  return [...groupBy(waits, ({ group, type }) => `${type} ${group}`).values()].flatMap(
    ([{ type, group, summary, on }, ...others]) => {
      const remarks = [
        ...(on ? [`on ${on.join(' or ')}`] : []),
        ...(others.length > 0 ? [`${others.length} more like it`] : []),
      ];
      return commandLines(`  ${type.padEnd(9)}`, summary ?? `whether to go on with ${group}`, remarks);
    },
  );
}

/** A group's commands differ from node to node in little but the name, so those of the wave's first stand for all. */
function hookLines(wave: PhaseReport['waves'][number]): Text[] {
  const hooks = wave.flatMap(({ hooks: own = [] }) => own);
  const byGroup = [...groupBy(hooks, ({ group }) => group).values()];
  const linesOf = (part: 'before' | 'after', [first, ...others]: (typeof byGroup)[number]): Text[] => {
    const remarks = [`on ${first.on.join(' or ')}`, ...(others.length > 0 ? [`${others.length} more like it`] : [])];
    return first[part] === undefined ? [] : commandLines(`${' '.repeat(13)}${part}: `, first[part], remarks);
  };
  return [
    ...byGroup.flatMap((same) => linesOf('before', same)),
    ...byGroup.toReversed().flatMap((same) => linesOf('after', same)),
  ];
}

function commandLines(label: string, command: string, remarks: string[]): Text[] {
  const [first = '', ...rest] = command.split('\n');
  return [
    [label, first, remarks.length > 0 ? paint('dim', ` (${remarks.join('; ')})`) : ''],
    ...rest.map((line) => ' '.repeat(label.length) + line),
  ];
}
