import { NodeError } from '../errors.ts';
import type { Connections } from './cluster/connections.ts';
import type { Plan } from './model.ts';
import { digestPlan, refuseUnreviewed } from './plan/digest.ts';
import { buildReport, type Report } from './report.ts';
import type { RunSettings } from './request.ts';
import { Rollout } from './rollout/rollout.ts';

export async function reportPlan(
  plan: Plan,
  { hosts, review }: RunSettings,
  connections: Connections,
): Promise<Report> {
  return { ...buildReport(hosts, connections, plan), seals: review && (await digestPlan(plan, review.salt)) };
}

/** When there are changes, `approve` sees their plan first. A rollout that may not begin is stopped. */
export async function approvedRollout(
  plan: Plan,
  settings: RunSettings,
  connections: Connections,
  approve?: (plan: Report) => Promise<boolean>,
): Promise<Rollout> {
  const rollout = new Rollout(settings, connections, plan);
  const { salt = '', seals: reviewed } = settings.review ?? {};
  if (reviewed && (await refuseUnreviewed(plan, connections, salt, reviewed)))
    rollout.stopped = new NodeError('the plan is out of date, so nothing was changed');
  if ((plan.phases.length > 0 || plan.changesController || plan.pendingHooks?.size) && !rollout.mustStop()) {
    const isApproved = await approve?.(connections.mask.apply(buildReport(settings.hosts, connections, plan)));
    if (isApproved === false) rollout.stopped = new NodeError('the plan was not approved');
  }
  return rollout;
}
