import { uniqueBy } from '../../collections.ts';
import { type Connections, withConnections } from '../../engine/cluster/connections.ts';
import { contextsOf } from '../../engine/cluster/context.ts';
import { joinRemarks } from '../../engine/join-reports.ts';
import type { Plan } from '../../engine/model.ts';
import { comparePositions } from '../../engine/plan/phases.ts';
import { makePlan, type Work } from '../../engine/plan/plan.ts';
import { buildReport, grouped, type Report, withPendingHooks } from '../../engine/report.ts';
import { rollbackEvaluator } from '../../engine/rollback/evaluate.ts';
import type { Rollout } from '../../engine/rollout/rollout.ts';
import { approvedRollout, reportPlan } from '../../engine/run.ts';
import { InputError, NodeError } from '../../errors.ts';
import { isQuestion } from '../modules/module.ts';
import { Committer, nodesOf, noteStops } from './commit.ts';
import { CONTROLLER } from './controller.ts';
import { desiredOf } from './desired.ts';
import { isTask, type PlannedStep } from './model.ts';
import { factsNeeded, groupCommands, rolloutGroups, secretsNeeded, withDependents } from './needs.ts';
import { Driver, onlineAccess } from './online.ts';
import type { RunRequest } from './request.ts';
import { type Schedule, scheduleOf } from './schedule.ts';
import { Walk } from './state.ts';
import { walkPlays } from './walk.ts';

interface Forecast {
  plan: Plan;
  walk: Walk;
  schedule: Schedule;
  groups: Omit<Work, 'desiredOn'>;
  /** With the nodes that steps are delegated to. */
  settings: RunRequest;
}

/** Says what `applyRun` would do. Writes nothing on the nodes and takes no lock. */
export function planRun(request: RunRequest): Promise<Report> {
  return withConnections(request, async (connections) => {
    const { plan, walk, settings } = await forecast(request, connections, false);
    const report = withPendingHooks(await reportPlan(plan, settings, connections), plan.pendingHooks, true);
    return withRemarks(report, walk, true);
  });
}

/** Converges the nodes. When there are changes, `approve` sees their plan first, with the locks already held. */
export function applyRun(given: RunRequest, approve?: (plan: Report) => Promise<boolean>): Promise<Report> {
  const request = { ...given, skipSecrets: false };
  return withConnections(request, async (connections) => {
    const planned = await forecast(request, connections, true);
    const { plan, walk, settings } = planned;
    const shown = (report: Report): Report =>
      connections.mask.apply(withRemarks(withPendingHooks(report, plan.pendingHooks, true), walk, true));
    const rollout = await approvedRollout(plan, settings, connections, approve && ((report) => approve(shown(report))));
    await rollout.begin();
    if (!walk.isComplete && !rollout.mustStop()) return applyInParts(request, planned, rollout, connections);
    await rollout.run();
    noteStops(walk, plan, rollout);
    const finished = await rollout.finish();
    return withRemarks(
      withPendingHooks(buildReport(settings.hosts, connections, plan, rollout), finished),
      walk,
      false,
    );
  });
}

/** Walks the playbook without changing anything. */
async function forecast(request: RunRequest, connections: Connections, takesLocks: boolean): Promise<Forecast> {
  const { hosts, lockedPeers = [], rollback, skipSecrets, playbook, noRestart } = request;
  const schedule = scheduleOf(request);
  for (const { task, settings, nodes } of rollback ? [] : schedule.tasks)
    if (nodes.size > 0) await task.refresh?.(settings, [...nodes.keys()]);
  const needed = factsNeeded(request, schedule);
  await connections.connect(
    rollback ? needed : withDependents(needed, schedule),
    new Set(takesLocks ? [...hosts, ...lockedPeers] : []),
    skipSecrets || rollback ? [] : secretsNeeded(schedule),
  );
  const contexts = contextsOf(request, connections);
  const walk = new Walk('plan', onlineAccess(request, connections, takesLocks), contexts, noRestart);
  const groups = {
    listedGroups: playbook.rollout,
    commands: groupCommands(playbook, contexts),
    otherGroups: () => rolloutGroups(schedule, contexts),
  };
  let desiredOn: Work['desiredOn'] = (node) => desiredOf(walk, node, walk.queueOf(node), true);
  try {
    if (rollback) desiredOn = await rollbackEvaluator(rollback.run, hosts, schedule.tasks, connections, contexts);
    else await walkAhead(walk, schedule, request, connections);
  } catch (refusal) {
    if (!(refusal instanceof NodeError)) throw refusal;
    const plan = { nodes: new Map(), phases: [], groups: [], listedGroups: [], refusal };
    return { plan, walk, schedule, groups, settings: request };
  }
  const settings = { ...request, hosts: nodesOf(walk, request) };
  const plan = await makePlan({ ...groups, desiredOn }, settings, connections);
  if (keepsOutput(plan)) walk.isComplete = false;
  Object.assign(plan, { unlisted: [...walk.unlisted].toSorted(), changesController: walk.changing.has(CONTROLLER) });
  return { plan, walk, schedule, groups, settings };
}

/** Only a run in parts collects the output of a command from the node. */
function keepsOutput({ nodes }: Plan): boolean {
  return [...nodes.values()]
    .flatMap(({ changesets }) => changesets.flatMap(({ changes }) => changes))
    .some(({ planned }) => planned.resource?.kind === 'command' && (planned as PlannedStep).source?.needsResult);
}

async function walkAhead(walk: Walk, schedule: Schedule, request: RunRequest, connections: Connections): Promise<void> {
  const driver = new Driver(walk, request, connections);
  await driver.drive(walkPlays(schedule, walk));
  if ([...walk.queues.values()].flat().some((queued) => !isTask(queued) && isQuestion(queued.work)))
    await driver.compare();
  driver.noteFailures();
  if (walk.problems.length > 0)
    throw new InputError(...uniqueBy(walk.problems, ({ place, message }) => `${place} ${message}`));
  const failure = connections.failures.get(CONTROLLER);
  connections.failures.delete(CONTROLLER);
  if (failure) throw failure.error;
}

/** Walks the playbook again, and commits what has gathered whenever a step needs to know how it went. */
async function applyInParts(
  request: RunRequest,
  { plan, walk: planned, schedule, groups }: Forecast,
  rollout: Rollout,
  connections: Connections,
): Promise<Report> {
  // The operator may have taken a while to approve.
  if (plan.phases.length > 0) connections.forgetAnswers();
  const mustStop = (): boolean => {
    rollout.stopped ??= connections.failures.get(CONTROLLER)?.error;
    return rollout.mustStop();
  };
  const walk = new Walk('apply', { ...planned.access, mustStop }, planned.contexts, request.noRestart);
  const committer = new Committer(walk, rollout, request, connections, groups);
  const driver = new Driver(walk, request, connections, committer);
  await driver.drive(walkPlays(schedule, walk));
  await driver.commit(true);
  mustStop();
  connections.failures.delete(CONTROLLER);
  const finished = await rollout.finish();
  return withRemarks(withPendingHooks(await committer.finish(), finished), walk, false);
}

function withRemarks(report: Report, walk: Walk, isPlan: boolean): Report {
  const reached = walk.notes.filter(({ node, position }) => {
    const stop = walk.stoppedAt.get(node);
    return !stop || !position || comparePositions(position, stop) < 0;
  });
  return {
    ...report,
    changed: report.changed || (isPlan && walk.changing.has(CONTROLLER)),
    warnings: joinRemarks([...report.warnings, ...grouped(walk.warnings)]),
    notes: joinRemarks([...report.notes, ...grouped([...reached, ...(isPlan ? walk.planNotes : [])])]),
  };
}
