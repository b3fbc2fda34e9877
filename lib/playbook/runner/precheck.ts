import { unique, uniqueBy } from '../../collections.ts';
import { contextsOf } from '../../engine/cluster/context.ts';
import type { Problem } from '../../errors.ts';
import type { Inventory } from '../../inventory/inventory.ts';
import type { StepGroup } from '../playbook.ts';
import { isTask } from './model.ts';
import { walkOffline } from './offline.ts';
import type { Access } from './state.ts';
import { MANY_STEPS } from './tried-steps.ts';
import { Unknown } from './waiting.ts';

const NO_FACTS = new Unknown('reading the facts');

/** Tries provision's own steps on their nodes, as far as that needs no facts, and notes the secrets that they read. */
export function precheck(groups: StepGroup[], inventory: Inventory): Problem[] {
  const contexts = contextsOf({ inventory, hosts: inventory.nodes }, { sessions: new Map(), secrets: new Map() });
  const steps = groups.map((group, place) => ({ group, nodes: new Map(group.members.map((node) => [node, place])) }));
  const access: Access = {
    fact() {
      throw NO_FACTS;
    },
    secret(secret) {
      groups[0]?.secretsUsed.add(secret);
      return '0';
    },
    hide() {},
  };
  const problems = new Set<Problem>();
  const varied = unique([...uniqueBy(inventory.nodes, ({ roles }) => roles.join()), ...inventory.nodes]);
  let taken = 0;
  for (const [node, walk] of walkOffline({ tasks: [], steps }, varied, 'precheck', access, contexts)) {
    for (const problem of walk.problems.splice(0)) problems.add(problem);
    for (const queued of walk.queueOf(node)) {
      if (isTask(queued)) continue;
      for (const { kind, name, desiredKey } of queued.evaluated?.resources ?? [])
        if (kind === 'package' && desiredKey === 'absent') queued.group.removedPackages.add(name);
    }
    taken += walk.hostOf(node).stepsTaken;
    // The plan goes through all steps again, so a large run is not held up for a mistake that few nodes have.
    if (taken > MANY_STEPS) break;
  }
  return [...problems];
}
