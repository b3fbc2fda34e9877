// What firewalld keeps, in its running or its permanent configuration.
import { NodeError } from '../../../../errors.ts';
import { mapProbe } from '../../../../remote/probe.ts';
import { oneStep } from '../../../../resources/one-step.ts';
import { type Difference, type Resource, unknownUntil } from '../../../../resources/resource.ts';
import { undoable } from '../../../../resources/undoable.ts';
import { type Answers, ask, askForItem, inZone, type Place, run } from './firewalld-answers.ts';
import { missingProgram } from './missing-program.ts';
import { IN_WAVES } from './ufw-rule.ts';

/** Something that a zone has or lacks. `item` is the end of firewall-cmd's flags, such as "port=80/tcp". */
export function zoneItem(place: Place, item: string, isWanted: boolean, timeout?: number): Resource {
  const [add, remove] = [inZone(place, `--add-${item}`), inZone(place, `--remove-${item}`)];
  return setting(
    place,
    item.replace('=', ' '),
    { isWanted, timeout },
    askForItem(place, item),
    ([has, other = ''], name) => {
      if (has !== 'yes' && has !== 'no') return undecided(has, isWanted ? add : remove, isWanted ? remove : add, name);
      if ((has === 'yes') === isWanted) return undefined;
      if (!isWanted) return { ...oneStep('remove', name, { script: remove, undo: add }), ...IN_WAVES };
      // A source or an interface is in one zone at a time.
      if (other) {
        const scripts = {
          script: inZone(place, `--change-${item}`),
          undo: inZone({ ...place, zone: other }, `--change-${item}`),
        };
        return { ...oneStep('move', name, scripts, `from the zone ${other}`), ...IN_WAVES };
      }
      const script = timeout ? inZone(place, `--add-${item}`, `--timeout=${timeout}`) : add;
      return {
        ...oneStep('add', name, { script, undo: remove }),
        ...(!/^(port|service|protocol)=/.test(item) && IN_WAVES),
      };
    },
  );
}

export function zoneTarget(place: Place, wanted: string): Resource {
  const set = (target: string): string => inZone(place, `--set-target=${target}`);
  const tidy = (target: string): string => target.replaceAll('%', '');
  return setting(place, 'target', { wanted }, ask(inZone(place, '--get-target')), ([live = ''], name) => {
    if (!/^[\w%]+$/.test(live)) return undecided(live, set(wanted), set('default'), name);
    if (tidy(live) === tidy(wanted)) return undefined;
    return oneStep('set', name, { script: set(wanted), undo: set(live) }, `${live} to ${wanted}`);
  });
}

export function wholeZone(place: Place, isWanted: boolean): Resource {
  const [add, remove] = [run(place, `--new-zone=${place.zone}`), run(place, `--delete-zone=${place.zone}`)];
  return setting(place, 'zone', { isWanted }, ask(run(place, '--get-zones')), ([zones = ''], name) => {
    if (!zones.split(' ').includes('public')) return unknownUntil(refusal(zones));
    if (zones.split(' ').includes(place.zone ?? '') === isWanted) return undefined;
    return isWanted
      ? oneStep('create', name, { script: add, undo: remove })
      : { ...oneStep('remove', name, { script: remove }), irreversible: true };
  });
}

function setting(
  place: Place,
  subject: string,
  request: object,
  asking: Answers,
  compare: (answers: string[], name: string) => Difference | undefined,
): Resource {
  const { where, zone = 'default', mayBeStopped } = place;
  const name = `firewalld ${subject} (${zone}, ${where === 'running' ? where : 'permanent'})`;
  const look = mapProbe(asking, (answers) => {
    if (!answers) return unknownUntil(missingProgram('firewall-cmd', 'firewalld'));
    return mayBeStopped && answers[0]?.includes('not running') ? undefined : compare(answers, name);
  });
  return undoable({ id: name, name, request, watches: ['/etc/firewalld', 'firewalld'], look: () => look });
}

// An earlier step of the same transaction may bring the zone. What a stopped daemon has, nobody knows yet.
function undecided(answer: string | undefined, script: string, undo: string, name: string): Difference {
  if (!answer?.includes('INVALID_ZONE')) return unknownUntil(refusal(answer));
  return { ...oneStep('set', name, { script, undo: `(\n${undo}\n) || true` }), unmet: refusal(answer) };
}

function refusal(answer = 'nothing'): NodeError {
  return new NodeError(`firewall-cmd says: ${answer}`, {
    remedy: 'Check the names. firewalld must be running, unless the step says `offline: true` and `permanent: true`.',
  });
}
