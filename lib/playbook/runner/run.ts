import { type Connections, withConnections } from '../../engine/cluster/connections.ts';
import { contextsOf } from '../../engine/cluster/context.ts';
import type { Plan } from '../../engine/model.ts';
import { makePlan, type Work } from '../../engine/plan/plan.ts';
import type { Report } from '../../engine/report.ts';
import { rollbackEvaluator } from '../../engine/rollback/evaluate.ts';
import { applyPlan, reportPlan } from '../../engine/run.ts';
import { NodeError } from '../../errors.ts';
import { factsNeeded, rolloutGroups, secretsNeeded } from './needs.ts';
import type { RunRequest } from './request.ts';
import { scheduleOf } from './schedule.ts';
import { walk } from './walk.ts';

/** Says what `applyRun` would do. Writes nothing on the nodes and takes no lock. */
export function planRun(request: RunRequest): Promise<Report> {
  return withConnections(request, async (connections) =>
    reportPlan(await planOf(request, connections, false), request, connections),
  );
}

/** Converges the nodes. When there are changes, `approve` sees their plan first, with the locks already held. */
export function applyRun(request: RunRequest, approve?: (plan: Report) => Promise<boolean>): Promise<Report> {
  return withConnections(request, async (connections) =>
    applyPlan(await planOf({ ...request, skipSecrets: false }, connections, true), request, connections, approve),
  );
}

async function planOf(request: RunRequest, connections: Connections, takesLocks: boolean): Promise<Plan> {
  const { hosts, lockedPeers = [], rollback, skipSecrets, playbook } = request;
  const schedule = scheduleOf(request);
  await connections.connect(
    factsNeeded(request, schedule),
    new Set(takesLocks ? [...hosts, ...lockedPeers] : []),
    skipSecrets || rollback ? [] : secretsNeeded(schedule),
  );
  const contexts = contextsOf(request, connections);
  let desiredOn: Work['desiredOn'] = (node) => walk(schedule, node, contexts);
  try {
    if (rollback) desiredOn = await rollbackEvaluator(rollback.run, hosts, schedule.tasks, connections, contexts);
  } catch (refusal) {
    if (!(refusal instanceof NodeError)) throw refusal;
    return { nodes: new Map(), phases: [], groups: [], listedGroups: [], refusal };
  }
  const work = { desiredOn, listedGroups: playbook.rollout, otherGroups: () => rolloutGroups(schedule, contexts) };
  return makePlan(work, request, connections);
}
