import { balancerOf } from '../../../tasks/haproxy/index.ts';
import { maintenanceTask, stillServing } from '../../../tasks/maintenance/index.ts';
import { maintenanceOf, type Status, switchedProbe, switchProblems } from '../../../tasks/status/index.ts';
import { inspect } from '../../engine/cluster/inspect.ts';
import type { RunRequest } from '../../playbook/runner/request.ts';
import type { Task } from '../../engine/task.ts';
import { InputError } from '../../errors.ts';
import { attend } from '../attend.ts';
import { converge } from '../converge.ts';
import { EXIT } from '../exit-status.ts';
import type { ChangeOptions } from '../options.ts';
import { paint, print, printError, printJson, type Text } from '../output.ts';
import { siteRequest, switchRequest } from '../request.ts';
import { errorKeys } from '../views/json.ts';
import { failureLines, problemLines } from '../views/problems.ts';

type Options = ChangeOptions & { message?: string; drainTimeout?: number };

export function run(mode: 'on' | 'off' | 'status', options: Options): Promise<number> {
  if (mode !== 'on' && (options.message ?? options.drainTimeout) !== undefined) {
    throw new InputError({
      message: '--message and --drain-timeout go with `maintenance on`',
      remedy: 'Leave them out.',
    });
  }
  const site = siteRequest(undefined, options);
  const { nodes } = balancerOf(site.inventory);
  const task = maintenanceTask(
    { on: mode === 'on', message: options.message, drainSeconds: options.drainTimeout ?? 30 },
    site.inventory,
  );
  if (mode === 'status') return showStatus({ ...site, hosts: nodes }, options);

  return converge(switchRequest(site, task as Task, nodes), options, async (report, request) => {
    // Asked again, so that the answer is the balancers' and not the plan's. Those that were unreachable are not waited for twice.
    const reachable = nodes.filter(({ name }) =>
      report.nodes.some((node) => node.name === name && node.status !== 'unreachable'),
    );
    const { maintenance } = await readMode({ ...request, hosts: reachable, emit: undefined });
    const notSwitched = nodes.map(({ name }) => name).filter((name) => !maintenance[mode].includes(name));
    const lines =
      notSwitched.length === 0
        ? modeLines(maintenance, site)
        : [
            paint('red', `Maintenance is not ${mode} at ${notSwitched.join(', ')}.`),
            ...(maintenance[mode].length > 0 ? [`It is ${mode} at ${maintenance[mode].join(', ')}.`] : []),
          ];
    return { ok: notSwitched.length === 0, lines, json: { ...modeKeys(maintenance, site), notSwitched } };
  });
}

function showStatus(request: RunRequest, options: Options): Promise<number> {
  return attend(request, options, async (attended) => {
    const { maintenance, problems, nodes } = await readMode(attended);
    await attended.settle();
    const ok = problems.length === 0 && nodes.every(({ error }) => !error);
    if (options.json) {
      const modeOf = (name: string): string =>
        (['on', 'off'] as const).find((mode) => maintenance[mode].includes(name)) ?? 'unknown';
      printJson({
        ok,
        ...modeKeys(maintenance, request),
        problems,
        nodes: nodes.map(({ name, error }) => ({ name, mode: modeOf(name), ...errorKeys(error) })),
      });
    } else {
      printError(failureLines(nodes));
      print([...modeLines(maintenance, request), ...problems.flatMap((problem) => problemLines('error', problem))]);
    }
    return ok ? EXIT.done : EXIT.failed;
  });
}

async function readMode(
  request: RunRequest,
): Promise<Pick<Status, 'maintenance' | 'problems'> & { nodes: Parameters<typeof failureLines>[0] }> {
  const { service } = balancerOf(request.inventory);
  const answers = await inspect(request, (askAll) => askAll(() => switchedProbe(service)));
  const balancers = answers.flatMap(({ node, value }) => (value ? [{ name: node.name, ...value }] : []));
  return {
    maintenance: maintenanceOf(balancers),
    problems: switchProblems(balancers, service),
    nodes: answers.map(({ node, error }) => ({ name: node.name, error })),
  };
}

function modeKeys({ mode, message }: Status['maintenance'], { inventory }: RunRequest): object {
  return { mode, message, stillServing: mode === 'on' ? stillServing(inventory, balancerOf(inventory)) : undefined };
}

function modeLines({ mode, on, off, message }: Status['maintenance'], { inventory }: RunRequest): Text[] {
  const serving = stillServing(inventory, balancerOf(inventory));
  return [
    ...(on.length > 0 ? [[paint('yellow', 'Maintenance is on'), ` at ${on.join(', ')}: ${message}`]] : []),
    ...(off.length > 0 ? [[paint('green', 'Maintenance is off'), ` at ${off.join(', ')}.`]] : []),
    ...(mode === 'on' ? [`Still serving: ${serving.join(', ') || 'nothing'}.`] : []),
    ...(mode === 'mixed' ? [paint('red', 'The balancers disagree.')] : []),
  ];
}
