import { unique } from '../../collections.ts';
import { probe } from '../../remote/probe.ts';
import type { Difference } from '../../resources/resource.ts';
import type { DesiredState, PlannedResource } from '../model.ts';
import type { RunSettings } from '../request.ts';
import { RUNS_FOLDER } from '../state/run-record.ts';
import { isAdoptable, type NodeState, type ResourceRecord } from '../state/state.ts';
import { ownResource, removalOf } from './resources.ts';

/**
 * A retired node keeps no secret. Once its tasks have removed what they own, the secrets that playbooks wrote go, and
 * then its backups. Until then the backups stay, since they hold the originals that a removal needs.
 */
export function retirementOf(
  desired: DesiredState,
  state: NodeState,
  { only, noRestart }: RunSettings,
): PlannedResource[] {
  const left = state.resources.filter(({ owner }) => !desired.pruning.has(owner));
  if (desired.rollback) return [];
  const unmanaged = unique(left.map(({ owner }) => owner).filter((owner) => only || !isAdoptable(owner)));
  if (unmanaged.length > 0) {
    desired.warnings.push(
      `it keeps its backups, and what ${unmanaged.join(', ')} installed, since this run does not manage that. Both may hold secrets`,
    );
    return [];
  }
  if (noRestart) {
    desired.warnings.push('it keeps its backups, which may hold secrets, until an apply without --no-restart');
    return [];
  }
  // Taking back the removal of a secret file would bring it back.
  const secrets = left.filter((record) => holdsSecret(record) && !Object(record.memo).isAbsent);
  const difference: Difference = {
    action: 'remove',
    summary: 'they may hold secrets',
    irreversible: true,
    operations: [],
    deletesBackups: true,
    forgets: left.map(({ id }) => id),
  };
  const look = probe(`for run in ${RUNS_FOLDER}/*; do [ ! -e "$run/transaction.sh" ] || echo kept; done`, (output) =>
    output !== '' || state.resources.length > 0 ? difference : undefined,
  );
  return [
    ...secrets.toReversed().map((record) => removalOf(record, state, true)),
    { ...ownResource('backups', 'backups', look), position: [Infinity] },
  ];
}

function holdsSecret({ memo, isNameSecret }: ResourceRecord): boolean {
  return isNameSecret === true || (Object(memo).file ?? Object(memo)).sensitive === true;
}
