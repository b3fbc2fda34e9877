import { unique } from '../../collections.ts';
import { probe } from '../../remote/probe.ts';
import type { Difference } from '../../resources/resource.ts';
import type { DesiredState } from './evaluate.ts';
import { type PlannedResource, ownItem, removalItem } from './observe.ts';
import { isPlaybook } from './ownership.ts';
import type { RunRequest } from '../request.ts';
import { RUNS_FOLDER } from '../state/run-record.ts';
import type { NodeState, ResourceRecord } from '../state/state.ts';

/**
 * A retired node keeps no secret. Once its tasks have removed what they own, the secrets that playbooks wrote go, and
 * then its backups. Until then the backups stay, since they hold the originals that a removal needs.
 */
export function retirementItems(
  wanted: DesiredState,
  state: NodeState,
  { rollback, only, noRestart }: RunRequest,
): PlannedResource[] {
  const left = state.resources.filter(({ owner }) => !wanted.owners.includes(owner));
  if (rollback) return [];
  const unmanaged = unique(left.map(({ owner }) => owner).filter((owner) => only || !isPlaybook(owner)));
  if (unmanaged.length > 0) {
    wanted.warnings.push(
      `it keeps its backups, and what ${unmanaged.join(', ')} installed, since this run does not manage that. Both may hold secrets`,
    );
    return [];
  }
  if (noRestart) {
    wanted.warnings.push('it keeps its backups, which may hold secrets, until an apply without --no-restart');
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
    ...secrets.toReversed().map((record) => removalItem(record, state, true)),
    { ...ownItem('backups', 'backups', look), rank: Infinity },
  ];
}

function holdsSecret({ memo, isNameSecret }: ResourceRecord): boolean {
  return isNameSecret === true || (Object(memo).file ?? Object(memo)).sensitive === true;
}
