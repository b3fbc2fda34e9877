import { NodeError } from '../errors.ts';
import { probe } from '../remote/probe.ts';
import { commandLine, quote, shellScript } from '../remote/quote.ts';
import type { Action, Relations, Resource, Step } from './resource.ts';
import { isRunning, runUnit, systemctl } from './service.ts';
import { type Setting, settingResource } from './setting.ts';

type UnitState = { running: boolean; enabled: boolean; exists: boolean; isFixed: boolean };

/** A unit that runs or not, and starts at boot or not. What is left out stays as it is. */
export function unitState(options: Relations & { unit: string; running?: boolean; enabled?: boolean }): Resource {
  const { unit, running, enabled } = options;
  return { ...settingResource(unitSetting, unit, { running, enabled }, options), interrupts: running === false };
}

/** Restarts or reloads a unit unless it is stopped, which is decided on the node when the time comes. */
export function unitHandler(verb: 'restart' | 'reload', unit: string): Action {
  const subject = unit.includes('.') ? unit : `${unit}.service`;
  return {
    verb,
    subject,
    disruptive: true,
    hitless: verb === 'reload',
    followsLastCause: true,
    script: `${shellScript('lib/resources/shell/handle-unit.sh', subject)}\n${cycleUnit(verb, unit)}`,
  };
}

/** A unit that does not run is started in place of a reload. */
export function cycleUnit(verb: 'restart' | 'reload', unit: string): string {
  const restart = runUnit('restart', unit);
  if (verb === 'restart') return restart;
  return `if systemctl --quiet is-active -- ${quote(unit)}; then\n${runUnit('reload', unit)}\nelse\n${restart}\nfi`;
}

export const unitSetting: Setting<UnitState> = {
  kind: 'unit',
  idOf: (unit) => `service:${unit.replace(/\.service$/, '')}`,
  read: (unit) =>
    probe(
      commandLine('systemctl', 'show', '--property', 'ActiveState,UnitFileState,LoadState', '--', unit),
      (output) => ({
        running: isRunning(/^ActiveState=(.*)$/m.exec(output)?.[1]),
        enabled: /^UnitFileState=(enabled|static|generated|alias|indirect)$/m.test(output),
        exists: !/^LoadState=not-found$/m.test(output),
        isFixed: /^UnitFileState=(static|generated|indirect)$/m.test(output),
      }),
    ),
  change(unit, live, { running = live.running, enabled = live.enabled }, isUndoing) {
    const switchTo = (on: boolean): string => systemctl(on ? 'enable' : 'disable', '--', unit);
    const runTo = (on: boolean): string => (on ? runUnit('start', unit) : systemctl('stop', '--', unit));
    const step = (verb: string, to: (on: boolean) => string, on: boolean): Step & { verb: string } => ({
      type: 'step',
      verb,
      label: `${verb} ${unit}`,
      script: to(on),
      undo: to(!on),
      // A rollback may be about to take the unit's file away.
      early: isUndoing && !on,
    });
    const steps = [
      ...(running === live.running ? [] : [step(running ? 'start' : 'stop', runTo, running)]),
      ...(enabled === live.enabled || live.isFixed ? [] : [step(enabled ? 'enable' : 'disable', switchTo, enabled)]),
    ];
    if (!steps[0]) return undefined;
    return {
      action: steps[0].verb,
      summary: steps[1] && `and ${steps[1].verb} it`,
      operations: steps,
      disruptive: live.running && !running,
      stops: live.running && !running ? unit : undefined,
      unmet:
        live.exists || isUndoing
          ? undefined
          : new NodeError(`it has no unit ${unit}`, { remedy: 'Check the name, or install it in an earlier step.' }),
    };
  },
};
