import { jointProbe, mapProbe, type Probe, probe } from '../remote/probe.ts';
import { commandLine, shellScript } from '../remote/quote.ts';
import { type Action, type Difference, type Relations, type Resource, relationsOf, type Step } from './resource.ts';

export interface ServiceOptions extends Relations {
  unit: string;
  /** Runs after a start, and exits 0 when the service does its job. */
  verify?: string;
  /** Starting it affects what runs elsewhere, so the node waits for its wave. */
  disruptive?: boolean;
  /** That start takes nothing down, so it is allowed even on the last healthy node of a group. */
  hitless?: boolean;
}

export type ServiceMemo = { unit: string; wasRunning: boolean; wasEnabled: boolean };

/** A unit that runs now and after a reboot. */
export function service(options: ServiceOptions): Resource {
  const { unit, verify } = options;
  return {
    kind: 'service',
    id: `service:${unit}`,
    name: unit,
    ...relationsOf(options),
    look: (memo) =>
      mapProbe(readUnit(unit), ({ running, enabled }) => {
        if (running && enabled) return undefined;
        const start = [`(${runUnit('start', unit)}) || exit`, verify ?? ''].join('\n');
        return {
          action: running ? 'enable' : 'start',
          operations: [
            // An install that was cut short may have left the unit masked.
            step(
              `enable ${unit}`,
              `${systemctl('unmask', '--runtime', unit)} && ${systemctl('enable', unit)}`,
              enabled && memo ? undefined : systemctl('disable', unit),
            ),
            ...(running ? [] : [step(`start ${unit}`, start, systemctl('stop', unit))]),
          ],
          // Debian enables a unit on installing it, which says nothing about what the operator wanted.
          memo: memo ?? ({ unit, wasRunning: running, wasEnabled: running && enabled } satisfies ServiceMemo),
          disruptive: options.disruptive && !running,
          hitless: options.hitless,
          unit: { name: unit, running: true },
        };
      }),
  };
}

export function removeService({ unit, wasRunning, wasEnabled }: ServiceMemo): Probe<Difference> {
  return mapProbe(readUnit(unit), ({ running, enabled }) => {
    const stops = running && !wasRunning;
    const steps = [
      ...(stops ? [step(`stop ${unit}`, systemctl('stop', unit), runUnit('start', unit))] : []),
      ...(enabled && !wasEnabled
        ? [step(`disable ${unit}`, systemctl('disable', unit), systemctl('enable', unit))]
        : []),
    ];
    return {
      action: stops ? 'stop' : 'disable',
      operations: steps.map((early) => ({ ...early, early: true })),
      disruptive: stops,
      stops: stops ? unit : undefined,
      unit: { name: unit, running: running && !stops },
    };
  });
}

/** Restarts the unit if it is running. `verify` then tells whether the change took effect. */
export function restart(unit: string, verify = ''): Action {
  return {
    verb: 'restart',
    subject: unit,
    unit,
    disruptive: true,
    script: `(${runUnit('restart', unit)}) || exit\n${verify}`,
  };
}

export const reloadSystemd: Action = { verb: 'reload', subject: 'systemd', script: 'systemctl daemon-reload' };

export function runningUnits(units: string[]): Probe<Set<string>> {
  if (units.length === 0) return { scripts: [], parse: () => new Set() };
  // is-active exits 3 or 4 for units that are not running, and 1 when systemd cannot be asked.
  return probe(`${commandLine('systemctl', 'is-active', '--', ...units)}; [ $? -ne 1 ]`, (output) => {
    const states = output.split('\n');
    return new Set(units.filter((_, index) => isRunning(states[index])));
  });
}

function readUnit(unit: string): Probe<{ running: boolean; enabled: boolean }> {
  return jointProbe('lib/resources/shell/read-units.sh', [unit], (output) => ({
    running: isRunning(/^ActiveState=(.*)$/m.exec(output)?.[1]),
    enabled: /^UnitFileState=(enabled|static|generated|alias)$/m.test(output),
  }));
}

export function isRunning(state: string | undefined): boolean {
  return state === 'active' || state === 'reloading';
}

export function runUnit(verb: 'start' | 'restart' | 'reload', unit: string): string {
  return shellScript('lib/resources/shell/run-unit.sh', verb, unit);
}

export function systemctl(...args: string[]): string {
  return commandLine('systemctl', '--quiet', ...args);
}

function step(label: string, script: string, undo: string | undefined): Step {
  return { type: 'step', label, script, undo };
}
