// "Stop, copy, start": a node takes all the steps between a unit's stop and its start in one wave, so the unit is never
// down everywhere at once, and a failure brings it back with its old files.
import { mapProbe } from '../../remote/probe.ts';
import type { Action, Difference, Step } from '../../resources/resource.ts';
import { restart, shortName, systemctl } from '../../resources/service.ts';
import { SLOT } from '../modules/module.ts';
import type { EvaluatedStep } from './model.ts';

/** `units` says which units the node's earlier steps leave running, and is brought up to date. */
export function withDowntimes(given: EvaluatedStep[], units: Map<string, boolean>): EvaluatedStep[] {
  const steps = given.map((step) => afterEarlierSteps(step, units));
  for (const [first, stop] of steps.entries()) {
    const { name = '', running } = stop.unit ?? {};
    if (running !== false) continue;
    const last = steps.findIndex(
      ({ unit, placement }, index) =>
        index > first && (placement.isLast || (unit?.running && shortName(unit.name) === shortName(name))),
    );
    const start = steps[last];
    // Nothing can be undone across a reboot.
    if (!start?.unit) continue;
    const together = stop.together ?? {};
    for (const step of steps.slice(first, last + 1)) step.together = together;
    for (const step of steps.slice(first + 1, last)) {
      if (!step.unit) step.onRollback = [...(step.onRollback ?? []), stopAndStart(name)];
    }
    // A plain stop goes before the files of its transaction, which can then hold the start too.
    const early = stop.unit?.reversing?.isBlind === true;
    if (early) stop.placement = { slot: SLOT.attributes };
    start.mayShare = early;
    amend(stop, { early });
    // A restart has no undo of its own, and would leave the unit running with the files that are taken back.
    if (!start.unit.reversing) amend(start, { undo: systemctl('stop', '--', name) });
  }
  return steps;
}

/** A node is rebooted in the same wave as the upgrade right before that, and so is drained only once. */
export function joinReboots(steps: EvaluatedStep[]): EvaluatedStep[] {
  for (const [index, step] of steps.entries()) {
    const last = steps[index - 1];
    const isUpgrade = last?.resources.some(({ id, interrupts }) => id.startsWith('packages:') && interrupts);
    if (last && isUpgrade && step.placement.isLast) step.together = last.together ??= {};
  }
  return steps;
}

function afterEarlierSteps(step: EvaluatedStep, units: Map<string, boolean>): EvaluatedStep {
  if (!step.unit) return { ...step };
  const { name, running, reversing } = step.unit;
  const reverses = units.get(shortName(name)) === !running;
  units.set(shortName(name), running);
  if (!reverses || !reversing) return { ...step };
  const resources = step.resources.map(({ notify }) => ({ ...reversing.resource, notify }));
  return { ...step, resources, placement: { ...step.placement, isBlind: reversing.isBlind }, isAssumed: true };
}

/** Amends the scripts that stop or start the unit. It is not left stopped, so the guards need not count it as lost. */
function amend(step: EvaluatedStep, fields: Partial<Step>): void {
  const amended = (found: Difference): Difference => ({
    ...found,
    stops: undefined,
    operations: found.operations.map((operation) => ({ ...operation, ...fields }) as Step),
  });
  step.resources = step.resources.map((resource, index, all) =>
    index < all.length - 1
      ? resource
      : { ...resource, look: (record) => mapProbe(resource.look(record), (found) => found && amended(found)) },
  );
}

function stopAndStart(unit: string): Action {
  return { ...restart(unit), verb: 'stop and start', stopsFirst: true };
}
