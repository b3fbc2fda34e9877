// The guard on stops and restarts that would end running containers.
import type { NodeError } from '../../errors.ts';
import { known, type Probe } from '../../remote/probe.ts';
import {
  type FragileContainers,
  objectionToDowntimes,
  readFragileContainers,
  unitRestartedBy,
} from '../../resources/containers.ts';
import { actionName } from '../../resources/resource.ts';
import type { Comparison, Observation } from '../model.ts';
import type { NodeState } from '../state/state.ts';
import { planChangesets } from './changesets.ts';

/** It asks nothing unless a unit may go down. */
export function containersAtStake(
  { differences, unknown }: Comparison,
  state: NodeState,
): Probe<FragileContainers | undefined> {
  const actions = [
    ...[...differences.keys(), ...unknown].flatMap(({ notify }) => notify),
    ...state.pending.flatMap(({ action }) => state.actions[action] ?? []),
  ];
  const isAtStake = actions.some(unitRestartedBy) || [...differences.values()].some(({ takesDown }) => takesDown);
  return isAtStake ? readFragileContainers : known(undefined);
}

export function objectionToStopping(
  containers: FragileContainers,
  observation: Observation,
  noRestart: boolean | undefined,
): NodeError | undefined {
  // Only which actions are due matters here, not in which phase.
  const restarts = planChangesets(observation, () => 0, noRestart)
    .flatMap(({ actions }) => actions)
    .flatMap(({ action }) => {
      const unit = unitRestartedBy(action);
      return unit ? { label: actionName(action), unit, canWait: !action.inevitable } : [];
    });
  const steps = [...observation.differences.values()].flatMap(({ action, takesDown: unit }) =>
    unit ? { label: `${action} ${unit}`, unit, canWait: false } : [],
  );
  return objectionToDowntimes([...steps, ...restarts], containers);
}
