import { flag, openObject, text } from '../document/fields.ts';
import { allProbes, jointProbe, known, mapProbe, type Probe, probe } from '../remote/probe.ts';
import { commandLine, shellScript } from '../remote/quote.ts';
import { type Enabling, fullName, type Links, maskedError, readEnabling, switchTo } from './enabling.ts';
import type { ResourceKind } from './kind.ts';
import { type Action, type Difference, type Relations, type Resource, relationsOf, type Step } from './resource.ts';

export interface ServiceOptions extends Relations {
  unit: string;
  /** Runs after a start, and exits 0 when the service does its job. */
  verify?: string;
  /** Starting it affects what runs elsewhere, so the node waits for its wave. */
  disruptive?: boolean;
  /** That start takes nothing down, so it is allowed even on the last healthy node of a group. */
  hitless?: boolean;
  /** Nothing that serves needs it, so the same goes for its stop when it is removed. */
  stopsHitless?: boolean;
}

export type ServiceRecord = {
  unit: string;
  wasRunning: boolean;
  wasEnabled: boolean;
  /** Those that a unit had which was running, and enabled in part. */
  links?: Links;
  stopsHitless?: boolean;
};

export type LiveUnit = Enabling & { running: boolean; exists: boolean };

/** A unit that runs now and after a reboot. */
export function service(options: ServiceOptions): Resource {
  const { unit, verify } = options;
  return {
    kind: 'service',
    id: `service:${unit}`,
    name: unit,
    ...relationsOf(options),
    look: (record) =>
      mapProbe(readUnit(unit), (live) => {
        const { running, isEnabled: enabled, mask } = live;
        if (running && enabled) return undefined;
        const isPartial = !enabled && live.enabled !== false;
        const disable = isPartial ? switchTo(live, true)?.undo : systemctl('disable', live.name);
        const start = [`(${runUnit('start', unit)}) || exit`, verify ?? ''].join('\n');
        return {
          action: running ? 'enable' : 'start',
          operations: [
            // An install that was cut short may have left the unit masked.
            step(
              `enable ${unit}`,
              `${systemctl('unmask', '--runtime', unit)} && ${systemctl('enable', live.name)}`,
              enabled && record ? undefined : disable,
            ),
            ...(running ? [] : [step(`start ${unit}`, start, systemctl('stop', unit))]),
          ],
          // Debian enables a unit on installing it, which says nothing about what the operator wanted.
          memo:
            record ??
            ({
              unit,
              wasRunning: running,
              wasEnabled: running && enabled,
              stopsHitless: options.stopsHitless,
              ...(running && isPartial && { links: live.links }),
            } satisfies ServiceRecord),
          disruptive: options.disruptive && !running,
          hitless: options.hitless,
          unit: { name: unit, running: true },
          unmet: mask === undefined || mask.startsWith('/run/') ? undefined : maskedError(unit, mask),
        };
      }),
  };
}

export const serviceKind: ResourceKind<ServiceRecord> = {
  name: 'service',
  schema: openObject({ unit: text(), wasRunning: flag(), wasEnabled: flag() }),
  remove: removeService,
  revive: ({ unit, stopsHitless }, { exists, relations }) =>
    exists ? undefined : service({ unit, disruptive: true, hitless: true, stopsHitless, ...relations }),
};

function removeService({ unit, wasRunning, wasEnabled, links, stopsHitless }: ServiceRecord): Probe<Difference> {
  return mapProbe(readUnit(unit), (live) => {
    const { running } = live;
    const stops = running && !wasRunning;
    const back = wasEnabled ? undefined : switchTo(live, links ?? false);
    // A saved plan vouches for the very text of these two.
    const isPlain = !links && live.enabled === true;
    const disabling = isPlain ? { script: systemctl('disable', unit), undo: systemctl('enable', unit) } : back;
    const steps = [
      ...(stops ? [step(`stop ${unit}`, systemctl('stop', unit), runUnit('start', unit))] : []),
      ...(back && disabling ? [step(`disable ${unit}`, disabling.script, disabling.undo)] : []),
    ];
    return {
      action: stops ? 'stop' : 'disable',
      operations: steps.map((early) => ({ ...early, early: true })),
      disruptive: stops,
      hitless: stopsHitless,
      stops: stops ? unit : undefined,
      takesDown: stops ? unit : undefined,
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
  if (units.length === 0) return known(new Set());
  // is-active exits 3 or 4 for units that are not running. Any other failure means that systemd gave no answer.
  const script = `${commandLine('systemctl', 'is-active', '--', ...units)}; case $? in 0 | 3 | 4) ;; *) exit 1 ;; esac`;
  return probe(script, (output) => {
    const states = output.split('\n');
    return new Set(units.filter((_, index) => isRunning(states[index])));
  });
}

export function readUnit(unit: string): Probe<LiveUnit> {
  // systemd knows a template only by its instances.
  const shown: Probe<string> = /@\.\w+$/.test(fullName(unit))
    ? known('LoadState=not-found')
    : jointProbe('lib/resources/shell/read-units.sh', [unit], String);
  return mapProbe(allProbes([shown, readEnabling(unit)]), ([output, enabling]) => ({
    ...enabling,
    running: isRunning(/^ActiveState=(.*)$/m.exec(output)?.[1]),
    exists: enabling.hasFile || !/^LoadState=not-found$/m.test(output),
  }));
}

function isRunning(state: string | undefined): boolean {
  return state === 'active' || state === 'reloading';
}

export function runUnit(verb: 'start' | 'restart' | 'reload', unit: string): string {
  return shellScript('lib/resources/shell/run-unit.sh', verb, unit);
}

export function systemctl(...args: string[]): string {
  return commandLine('systemctl', '--quiet', ...args);
}

/** Stops a unit before the files change, and starts it after. */
export function stopAndStart(unit: string): [Step, Step] {
  const [stop, start] = [systemctl('stop', '--', unit), runUnit('start', unit)];
  return [{ ...step(`stop ${unit}`, stop, start), early: true }, step(`start ${unit}`, start, stop)];
}

/** A unit's name without ".service", so that both spellings compare equal. */
export function shortName(unit: string): string {
  return unit.replace(/\.service$/, '');
}

function step(label: string, script: string, undo: string | undefined): Step {
  return { type: 'step', label, script, undo };
}
