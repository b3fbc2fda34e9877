import { groupBy, runsOf, unique } from '../../../collections.ts';
import { paint, type Style, type Text } from '../../output.ts';
import { paintHunkLine } from '../diff.ts';
import { listNames } from '../words.ts';
import type { LikeChange } from './like-changes.ts';
import { FOLD_FROM, nodesIn, type PlanView } from './view.ts';

const MOST_NAMES = 15;

const SIGNS: Record<string, [string, Style]> = {
  create: ['+', 'green'],
  install: ['+', 'green'],
  start: ['+', 'green'],
  remove: ['-', 'red'],
  stop: ['-', 'red'],
  disable: ['-', 'red'],
  unknown: ['?', 'yellow'],
};

/** By task, and then by the nodes that share the changes. */
export function changeLines(changes: LikeChange[], view: PlanView): Text[] {
  return [...groupBy(changes, ({ task }) => task).values()]
    .flatMap((ofTask) => [...groupBy(ofTask, ({ nodes }) => nodes.join()).values()])
    .flatMap((shared) => {
      const [{ task, nodes }] = shared;
      const effects = shared.filter(({ isEffect }) => isEffect).map(effectOf);
      return [
        ['  ', paint('bold', task), ` on ${nodesIn(view, nodes)}`],
        ...byDiff(shared.filter(({ isEffect }) => !isEffect)).flatMap((same) => [
          ...(view.isFull ? same : withLikeNamesJoined(same)).map(changeLine),
          ...(same[0]?.hunks ?? []).map((line) => ['        ', paintHunkLine(line)]),
        ]),
        ...(effects.length > 0 ? [paint('dim', `    then ${effects.join(', ')}`)] : []),
      ];
    });
}

/** Neighbours with one diff, such as the drop-ins of all runtimes, share it. */
function byDiff(changes: LikeChange[]): LikeChange[][] {
  return runsOf(changes, ({ hunks }) => hunks?.join('\n'));
}

function effectOf({ action, resource, summary }: LikeChange): string {
  return `${action} ${resource}${summary ? ` (${summary})` : ''}`;
}

function changeLine({ action, resource, summary, omitted, irreversible }: LikeChange): Text {
  const [sign, style] = SIGNS[action] ?? ['~', 'yellow'];
  const remarks = [summary, omitted].filter(Boolean).join('; ');
  return [
    '    ',
    paint(style, `${sign} ${action} `),
    resource,
    remarks ? paint('dim', ` (${remarks})`) : '',
    irreversible ? paint('red', ' [cannot be rolled back]') : '',
  ];
}

/** Neighbours that differ in one word, or in one part of their path, become one line. */
function withLikeNamesJoined(changes: LikeChange[]): LikeChange[] {
  const likenessOf = ({ action, summary, omitted, irreversible }: LikeChange): string =>
    JSON.stringify([action, summary, omitted, irreversible]);
  return runsOf(changes, likenessOf).flatMap((run) => {
    const joined: LikeChange[] = [];
    for (let start = 0; start < run.length; ) {
      const first = run[start] as LikeChange;
      const place = differingPart(first, run[start + 1]);
      let end = start + 1;
      while (place !== undefined && differingPart(first, run[end]) === place) end++;
      if (place === undefined || end - start < FOLD_FROM) {
        joined.push(first);
        start++;
      } else {
        joined.push({ ...first, resource: joinNames(run.slice(start, end), place) });
        start = end;
      }
    }
    return joined;
  });
}

function differingPart(one: LikeChange, other: LikeChange | undefined): number | undefined {
  if (!other || /[\s,{}]/.test(one.resource + other.resource)) return undefined;
  const [parts, others] = [one.resource.split('/'), other.resource.split('/')];
  const places = parts.flatMap((part, index) => (part === others[index] ? [] : index));
  return parts.length === others.length && places.length === 1 ? places[0] : undefined;
}

function joinNames(like: LikeChange[], place: number): string {
  const parts = like[0]?.resource.split('/') ?? [];
  const names = like.map(({ resource }) => resource.split('/')[place] ?? '');
  if (parts.length === 1) return listNames(names, MOST_NAMES);
  const endings = unique(names.map((name) => /(?<=.)\..*|$/.exec(name)?.[0]));
  const ending = endings.length === 1 ? (endings[0] ?? '') : '';
  const stems = names.map((name) => name.slice(0, name.length - ending.length));
  return parts.with(place, `{${listNames(stems, MOST_NAMES).replaceAll(', ', ',')}}${ending}`).join('/');
}
