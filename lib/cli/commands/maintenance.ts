import { InputError } from '../../errors.ts';
import {
  type MaintenanceStatus,
  maintenanceRequest,
  readMaintenance,
  readMaintenanceAfter,
} from '../../project/switches.ts';
import { converge } from '../converge.ts';
import type { ChangeOptions } from '../options.ts';
import { paint, print, printError, type Text } from '../output.ts';
import { siteRequest } from '../request.ts';
import { runQuery } from '../result.ts';
import { failureLines, problemLines } from '../views/problems.ts';

type Options = ChangeOptions & { message?: string; drainTimeout?: number };

export function run(mode: 'on' | 'off' | 'status', options: Options): Promise<number> {
  if (mode !== 'on' && (options.message ?? options.drainTimeout) !== undefined) {
    throw new InputError({
      message: '--message and --drain-timeout go with `maintenance on`',
      remedy: 'Leave them out.',
    });
  }
  const order = { on: mode === 'on', message: options.message, drainSeconds: options.drainTimeout ?? 30 };
  const site = siteRequest(undefined, options);
  const switching = maintenanceRequest(site, order);
  if (mode === 'status') {
    return runQuery({ ...site, hosts: switching.hosts }, options, readMaintenance, (status) => {
      printError(failureLines(status.nodes));
      print([...modeLines(status), ...status.problems.flatMap((problem) => problemLines('error', problem))]);
    });
  }
  return converge(switching, options, async (report, request) => {
    const status = await readMaintenanceAfter(report, request);
    const switched = namesIn(mode, status);
    const notSwitched = request.hosts.map(({ name }) => name).filter((name) => !switched.includes(name));
    const ok = notSwitched.length === 0;
    const failure = [
      paint('red', `Maintenance is not ${mode} at ${notSwitched.join(', ')}.`),
      ...(switched.length > 0 ? [`It is ${mode} at ${switched.join(', ')}.`] : []),
    ];
    const json = { mode: status.mode, message: status.message, stillServing: status.stillServing, notSwitched };
    return { ok, lines: ok ? modeLines(status) : failure, json };
  });
}

function modeLines(status: MaintenanceStatus): Text[] {
  const [on, off] = [namesIn('on', status).join(', '), namesIn('off', status).join(', ')];
  return [
    ...(on ? [[paint('yellow', 'Maintenance is on'), ` at ${on}: ${status.message}`]] : []),
    ...(off ? [[paint('green', 'Maintenance is off'), ` at ${off}.`]] : []),
    ...(status.stillServing ? [`Still serving: ${status.stillServing.join(', ') || 'nothing'}.`] : []),
    ...(status.mode === 'mixed' ? [paint('red', 'The balancers disagree.')] : []),
  ];
}

function namesIn(mode: 'on' | 'off', { nodes }: MaintenanceStatus): string[] {
  return nodes.filter((node) => node.mode === mode).map(({ name }) => name);
}
