// Units as Ansible sees them. The records are those of unit.ts, which takes them back.
import { posix } from 'node:path';
import { NodeError } from '../errors.ts';
import { allProbes, jointProbe, known, mapProbe, type Probe } from '../remote/probe.ts';
import { shellScript } from '../remote/quote.ts';
import { fullName, maskedError, readEnabling, switchTo } from './enabling.ts';
import { oneStep } from './one-step.ts';
import type { Difference, Relations, Resource, Step } from './resource.ts';
import { type LiveUnit, shortName, systemctl } from './service.ts';
import { type Setting, settingResource } from './setting.ts';

export interface UnitRequest extends Relations {
  unit: string;
  force?: boolean;
  /** It does not wait for a start or a stop. */
  noBlock?: boolean;
  /** A unit that does not exist is as good as a stopped one. */
  mayBeMissing?: boolean;
}

type Verb = 'start' | 'stop' | 'restart' | 'reload';

/** `isRunning` is how an earlier step leaves the unit, whatever it does now. */
export function switchedUnit(
  request: UnitRequest,
  wanted: { running?: boolean; enabled?: boolean },
  isRunning?: boolean,
): Resource {
  const setting: Setting<LiveUnit> = {
    kind: 'unit',
    idOf: (unit) => `service:${shortName(unit)}`,
    read: readLiveUnit,
    change: (_unit, live) => switchUnit(request, { ...live, running: isRunning ?? live.running }, wanted),
  };
  return { ...settingResource(setting, request.unit, wanted, request), interrupts: wanted.running === false };
}

/** A unit that does not run is started, which disturbs nothing. */
export function cycledUnit(request: UnitRequest, verb: 'restart' | 'reload', owner: string): Resource {
  const { unit, needs } = request;
  const script = changeUnit(verb, request);
  const compare = (live: LiveUnit): Difference =>
    live.running
      ? {
          ...oneStep(verb, unit, { script }, 'always'),
          disruptive: true,
          ...(verb === 'reload' ? { hitless: true } : { takesDown: unit }),
        }
      : {
          ...oneStep(verb, unit, { script, undo: stopIfKnown(unit) }, 'or start it, since it does not run yet'),
          unmet: obstacleTo(request, live, true),
        };
  const id = `command:${owner}:${verb} ${shortName(unit)}`;
  return { kind: 'command', id, name: unit, needs, intent: script, look: () => mapProbe(readLiveUnit(unit), compare) };
}

function switchUnit(
  request: UnitRequest,
  live: LiveUnit,
  { running, enabled }: { running?: boolean; enabled?: boolean },
): Difference | undefined {
  const { unit, force } = request;
  const step = (verb: string, script: string, undo: string): Step => ({
    type: 'step',
    label: `${verb} ${unit}`,
    script,
    undo,
  });
  const [start, stop] = [changeUnit('start', request), changeUnit('stop', request)];
  const switching = enabled === undefined || (enabled && hasOwnLink(live)) ? undefined : switchTo(live, enabled);
  const forced = force && switching && systemctl(switching.verb, '--force', '--', live.name);
  const steps = [
    ...(switching ? [step(switching.verb, forced || switching.script, switching.undo)] : []),
    ...(running && !live.running ? [step('start', start, stopIfKnown(unit))] : []),
    ...(running === false && live.running ? [step('stop', stop, start)] : []),
  ];
  const unmet = obstacleTo(request, live, running === true || switching?.verb === 'enable');
  // With a step, an earlier one of the same transaction may still bring the unit.
  if (unmet && steps.length === 0) {
    const check = running === false ? stop : systemctl('disable', '--', unit);
    steps.push(step(running === false ? 'stop' : 'disable', check, 'true'));
  }
  const [action, second] = steps.map(({ label }) => label.split(' ')[0]).toReversed();
  if (!action) return undefined;
  const stops = live.running && running === false ? unit : undefined;
  const summary = second && `and ${second} it`;
  return { action, summary, operations: steps, disruptive: stops !== undefined, stops, takesDown: stops, unmet };
}

// To systemctl, and so to Ansible, one link is enough: an Also= unit that someone has disabled stays so.
function hasOwnLink({ name, links, isDisabled }: LiveUnit): boolean {
  return (
    !isDisabled &&
    Object.keys(links).some((path) => /\.(wants|requires)\//.test(path) && posix.basename(path) === fullName(name))
  );
}

function obstacleTo({ unit, mayBeMissing }: UnitRequest, live: LiveUnit, isBrought: boolean): NodeError | undefined {
  // Roles look for these very words in the result.
  if (!live.exists && !live.running && !mayBeMissing)
    return new NodeError(`Could not find the requested service ${unit}: host`, {
      remedy: 'Check the name, or install it in an earlier step.',
    });
  return isBrought && !live.running && live.mask !== undefined ? maskedError(unit, live.mask) : undefined;
}

/** A unit that is starting counts as running, as one does that systemd restarts again and again. */
function readLiveUnit(unit: string): Probe<LiveUnit> {
  const shown: Probe<string> = /@\.\w+$/.test(fullName(unit))
    ? known('LoadState=not-found')
    : jointProbe('lib/resources/shell/read-units.sh', [unit], String);
  return mapProbe(allProbes([shown, readEnabling(unit)]), ([output, enabling]) => ({
    ...enabling,
    running: /^ActiveState=(active|activating|reloading)$/m.test(output),
    exists: enabling.hasFile || !/^LoadState=not-found$/m.test(output),
  }));
}

function changeUnit(verb: Verb, { unit, noBlock }: UnitRequest): string {
  return shellScript('lib/resources/shell/change-unit.sh', verb, unit, ...(noBlock ? ['--no-block'] : []));
}

// systemctl exits 5 for a unit that never came to exist.
function stopIfKnown(unit: string): string {
  return `${systemctl('stop', '--', unit)} || [ $? -eq 5 ]`;
}
