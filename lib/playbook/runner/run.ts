import { NodeError } from '../../errors.ts';
import { withConnections } from '../../engine/cluster/connections.ts';
import { makePlan } from '../../engine/plan/plan.ts';
import { buildReport, type Report } from '../../engine/report.ts';
import type { RunRequest } from '../../engine/request.ts';
import { Rollout } from '../../engine/rollout/rollout.ts';
import { refuseUnreviewed, digestPlan } from '../../engine/plan/digest.ts';

/** Says what `applyRun` would do. Writes nothing on the nodes and takes no lock. */
export function planRun(request: RunRequest): Promise<Report> {
  return withConnections(request, async (connections) => {
    const plan = await makePlan(request, connections, false);
    return {
      ...buildReport(request.hosts, connections, plan),
      seals: request.review && (await digestPlan(plan, request.review.salt)),
    };
  });
}

/** Converges the nodes. When there are changes, `approve` sees their plan first, with the locks already held. */
export function applyRun(request: RunRequest, approve?: (plan: Report) => Promise<boolean>): Promise<Report> {
  return withConnections(request, async (connections) => {
    const plan = await makePlan({ ...request, skipSecrets: false }, connections, true);
    const rollout = new Rollout(request, connections, plan);
    const { salt = '', seals } = request.review ?? {};
    if (seals && (await refuseUnreviewed(plan, connections, salt, seals)))
      rollout.stopped = new NodeError('the plan is out of date, so nothing was changed');
    if (plan.phases.length > 0 && !rollout.mustStop()) {
      if ((await approve?.(connections.mask.apply(buildReport(request.hosts, connections, plan)))) ?? true)
        await rollout.run();
      else rollout.stopped = new NodeError('the plan was not approved');
    }
    return buildReport(request.hosts, connections, plan, rollout);
  });
}
