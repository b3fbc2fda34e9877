// `routesFrom`: asks a cluster for its Routes, with the operator's own kubectl.
import { resolve } from 'node:path';
import { attempt, evaluateSelector, InputError, type Node, type ReadContext, unique } from '../../lib/task-api.ts';
import type { Labels } from './label-selector.ts';
import type { Sections } from './schema.ts';

type Given = Sections['routesFrom'];

export interface RouteSource extends Given {
  /** Those of `to`. */
  nodes: Node[] | undefined;
  context: ReadContext;
  /** What the inventory says about a namespace. */
  labelsOf: (namespace: string) => Labels;
}

const TIMEOUT_SECONDS = 60;
const MAX_MEGABYTES = 256;
const KEPT = 'Nothing was changed, and the balancers keep their routes.';

export function readRouteSource(context: ReadContext, given: Given, labelsOf: RouteSource['labelsOf']): RouteSource {
  const selection = given.to === undefined ? undefined : evaluateSelector(given.to, context.allNodes);
  for (const { message, remedy } of selection?.problems ?? [])
    context.error(['routesFrom', 'to'], message, remedy, [['nodes']]);
  if (given.kubectl?.join('').includes('\0'))
    context.error(['routesFrom', 'kubectl'], 'the command holds a NUL character', 'Remove it.');
  return { ...given, nodes: selection?.nodes.filter(({ retired }) => !retired), context, labelsOf };
}

/** The Routes and what leads to their servers. Anything but a whole answer is an error. */
export async function askCluster(source: RouteSource, needsNamespaces: boolean): Promise<unknown[]> {
  const kinds = `routes.route.openshift.io,${source.nodes ? 'services' : 'endpointslices.discovery.k8s.io'}`;
  const namespaces = source.namespaces && unique(source.namespaces);
  const questions = [
    ...(namespaces?.map((name) => [kinds, '--namespace', name]) ?? [[kinds, '--all-namespaces']]),
    ...(needsNamespaces ? [['namespaces', ...(namespaces ?? [])]] : []),
  ];
  const answers: unknown[][] = [];
  // One after another, since a login may prompt.
  for (const question of questions) answers.push(await get(source, question));
  return answers.flat();
}

export function refuseAnswer({ context }: RouteSource, message: string, remedy: string): never {
  throw new InputError({ place: context.placeOf(['routesFrom']), message, remedy: `${KEPT} ${remedy}` });
}

async function get(source: RouteSource, question: string[]): Promise<unknown[]> {
  const { context, kubectl: [program = 'kubectl', ...first] = [] } = source;
  const { execa } = await import('execa');
  const args = ['get', ...question, '--output', 'json'];
  const fromFile = (path: string): string => context.resolvePath(path, ['routesFrom', 'kubectl']);
  const result = await execa(program.includes('/') ? fromFile(program) : program, [...first, ...args], {
    cwd: fromFile('.'),
    // A relative path in it starts at the operator's folder, and not at the inventory's.
    env: { KUBECONFIG: process.env.KUBECONFIG?.replaceAll(/[^:]+/g, (file) => resolve(file)) },
    reject: false,
    stdin: 'ignore',
    timeout: TIMEOUT_SECONDS * 1000,
    maxBuffer: MAX_MEGABYTES * 1024 * 1024,
  });
  // The operator's own arguments may hold a token, and the answer holds private keys.
  const command = [program, ...args].join(' ');
  const refuse = (outcome: string, remedy: string): never => refuseAnswer(source, `\`${command}\` ${outcome}`, remedy);
  if (result.code === 'ENOENT')
    refuseAnswer(
      source,
      `the program ${program} was not found`,
      'Install it, or write routesFrom.kubectl as a list: [PROGRAM, ARG...].',
    );
  if (result.isMaxBuffer)
    refuse(`printed more than ${MAX_MEGABYTES} MB`, 'List fewer namespaces in routesFrom.namespaces.');
  const byHand =
    'Make that command work. If it needs these balancers, give routesFrom.kubectl the --server of a control plane.';
  if (result.timedOut) refuse(`did not finish within ${TIMEOUT_SECONDS} s`, byHand);
  if (result.failed)
    refuse(`failed (${result.exitCode ?? result.code ?? result.signal})${causeIn(result.stderr)}`, byHand);
  const { kind, items, metadata } = Object(attempt(() => JSON.parse(result.stdout)));
  // kubectl prints one object that is asked for by name without a list around it.
  if (kind === 'Namespace') return [{ kind, metadata }];
  if (Array.isArray(items) && !metadata?.continue) return items;
  return refuse(
    result.stdout.trim() === '' ? 'printed nothing' : 'printed no complete list in JSON',
    'See that routesFrom.kubectl passes its arguments on to kubectl, and prints nothing else.',
  );
}

/** kubectl logs each attempt before it says what is wrong. */
function causeIn(stderr: string | undefined): string {
  const lines = unique((stderr ?? '').split('\n').filter((line) => line.trim() && !/^[IWE]\d{4} /.test(line)));
  return lines.length > 0 ? `: ${lines.slice(0, 3).join(' ').slice(0, 1000)}` : '';
}
