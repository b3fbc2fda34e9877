import { NodeError } from '../errors.ts';
import { withFleet } from './fleet.ts';
import { makePlan } from './plan.ts';
import { buildReport, type Report } from './report.ts';
import type { RunRequest } from './request.ts';
import { Rollout } from './rollout.ts';
import { refuseUnreviewed, sealPlan } from './seal.ts';

/** Says what `applyRun` would do. Writes nothing on the nodes and takes no lock. */
export function planRun(request: RunRequest): Promise<Report> {
  return withFleet(request, async (fleet) => {
    const plan = await makePlan(request, fleet, false);
    return {
      ...buildReport(request.hosts, fleet, plan),
      seals: request.review && (await sealPlan(plan, request.review.salt)),
    };
  });
}

/** Converges the nodes. When there are changes, `approve` sees their plan first, with the locks already held. */
export function applyRun(request: RunRequest, approve?: (plan: Report) => Promise<boolean>): Promise<Report> {
  return withFleet(request, async (fleet) => {
    const plan = await makePlan({ ...request, skipSecrets: false }, fleet, true);
    const rollout = new Rollout(request, fleet, plan);
    const { salt = '', seals } = request.review ?? {};
    if (seals && (await refuseUnreviewed(plan, fleet, salt, seals)))
      rollout.stopped = new NodeError('the plan is out of date, so nothing was changed');
    if (plan.phases.length > 0 && !rollout.mustStop()) {
      if ((await approve?.(fleet.mask.apply(buildReport(request.hosts, fleet, plan)))) ?? true) await rollout.run();
      else rollout.stopped = new NodeError('the plan was not approved');
    }
    return buildReport(request.hosts, fleet, plan, rollout);
  });
}
