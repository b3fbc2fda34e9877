import { NodeError } from '../errors.ts';
import { allProbes, mapProbe } from '../remote/probe.ts';
import { quote, shellScript } from '../remote/quote.ts';
import { type Enabled, fullName, maskedError, type Switch, switchTo } from './enabling.ts';
import type { Action, Relations, Resource, Step } from './resource.ts';
import { type LiveUnit, readUnit, runUnit, shortName, systemctl } from './service.ts';
import { type Setting, type SettingRecord, settingKind, settingResource } from './setting.ts';

type UnitState = LiveUnit & {
  /** In a record's `wanted`: `enabled` covers the Also= units. Records without it call an indirect unit enabled. */
  withAlso?: boolean;
  /** In a record's `original`: how the unit was when a run found it no longer fully enabled, and enabled it again. */
  beforeRepair?: Enabled;
};

export interface UnitOptions extends Relations {
  unit: string;
  running?: boolean;
  enabled?: boolean;
}

/** A unit that runs or not, and starts at boot or not. What is left out stays as it is. */
export function unitState(options: UnitOptions): Resource {
  return unitStateAfter(undefined, options);
}

/** The same, for a unit that an earlier step leaves running or stopped, whatever it does now. */
export function unitStateAfter(isRunning: boolean | undefined, options: UnitOptions): Resource {
  const { unit, running, enabled } = options;
  const change: typeof unitSetting.change = (name, live, ...rest) =>
    unitSetting.change(name, { ...live, running: isRunning ?? live.running }, ...rest);
  const resource = settingResource({ ...unitSetting, change }, unit, { running, enabled }, options);
  return {
    ...resource,
    interrupts: running === false,
    look: (stored) =>
      mapProbe(allProbes([resource.look(stored), readUnit(unit)]), ([difference, live]) => {
        if (!difference || enabled === undefined) return difference;
        const { name, wanted, original } = difference.memo as SettingRecord;
        const wasWanted = enabled && (stored as SettingRecord | undefined)?.wanted.enabled === true;
        const beforeRepair = wasWanted ? (live.isEnabled ? original.beforeRepair : live.enabled) : undefined;
        return {
          ...difference,
          memo: { name, wanted: { ...wanted, withAlso: true }, original: { ...original, beforeRepair } },
        };
      }),
  };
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

const unitSetting: Setting<UnitState> = {
  kind: 'unit',
  idOf: (unit) => `service:${shortName(unit)}`,
  read: readUnit,
  change(unit, live, wanted, isUndoing) {
    const { running = live.running } = wanted;
    const runTo = (on: boolean): string => (on ? runUnit('start', unit) : systemctl('stop', '--', unit));
    const step = (verb: string, script: string, undo: string): Step & { verb: string } => ({
      type: 'step',
      verb,
      label: `${verb} ${unit}`,
      script,
      undo,
      // A rollback may be about to take the unit's file away.
      early: isUndoing && (verb === 'stop' || verb === 'disable'),
    });
    const switching = switchOf(live, wanted, isUndoing);
    const steps = [
      ...(running === live.running ? [] : [step(running ? 'start' : 'stop', runTo(running), runTo(!running))]),
      ...(switching ? [step(switching.verb, switching.script, switching.undo)] : []),
    ];
    // An alias exists only while its unit is enabled.
    if (!live.exists && typeof wanted.enabled === 'object') steps.reverse();
    if (!steps[0]) return undefined;
    const stoppedUnit = live.running && !running ? unit : undefined;
    const brings = (running && !live.running) || switching?.verb === 'enable';
    return {
      action: steps[0].verb,
      summary: steps[1] && `and ${steps[1].verb} it`,
      operations: steps,
      disruptive: live.running && !running,
      stops: stoppedUnit,
      takesDown: stoppedUnit,
      unit: isUndoing ? { name: unit, running } : undefined,
      unmet: isUndoing || !brings ? undefined : unmetFor(unit, live, running),
    };
  },
};

export const unitKind = settingKind(unitSetting);

function switchOf(live: LiveUnit, wanted: Partial<UnitState>, isUndoing: boolean): Switch | undefined {
  const { enabled, beforeRepair, withAlso } = wanted;
  if (enabled === undefined) return undefined;
  if (!isUndoing || enabled !== true) return switchTo(live, enabled);
  if (beforeRepair !== undefined) return switchTo(live, beforeRepair);
  return withAlso || (live.isDisabled && !live.isIndirect) ? switchTo(live, true) : undefined;
}

function unmetFor(unit: string, live: LiveUnit, shouldRun: boolean): NodeError | undefined {
  if (!live.exists)
    return new NodeError(`it has no unit ${unit}`, { remedy: 'Check the name, or install it in an earlier step.' });
  if (live.mask !== undefined) return maskedError(unit, live.mask);
  return live.needsInstance || (shouldRun && fullName(unit).includes('@.'))
    ? new NodeError(`${unit} is a template`, { remedy: `Name an instance: ${unit.replace('@', '@NAME')}` })
    : undefined;
}
