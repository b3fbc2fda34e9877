// Rolls out what the queues hold, for a run whose later steps depend on it.
import { remember } from '../../collections.ts';
import type { Connections } from '../../engine/cluster/connections.ts';
import { joinReports } from '../../engine/join-reports.ts';
import type { Changeset, Plan } from '../../engine/model.ts';
import { comparePositions } from '../../engine/plan/phases.ts';
import { makePlan, type Work } from '../../engine/plan/plan.ts';
import { buildReport, type Report } from '../../engine/report.ts';
import type { RunSettings } from '../../engine/request.ts';
import type { Rollout } from '../../engine/rollout/rollout.ts';
import { forgetIfIdle } from '../../engine/state/idle-run.ts';
import { type NodeState, readState } from '../../engine/state/state.ts';
import type { Node } from '../../inventory/inventory.ts';
import { ask } from '../../remote/probe.ts';
import { isBuilt } from '../modules/module.ts';
import { settleBuilt, settleFailed } from './answers.ts';
import { isController } from './controller.ts';
import { desiredOf } from './desired.ts';
import { isTask, type PlannedStep, type Queued, type QueuedStep } from './model.ts';
import type { Walk } from './state.ts';
import { countsAsChange } from './verdicts.ts';

const NOTHING: Plan = { nodes: new Map(), phases: [], groups: [], listedGroups: [] };

export class Committer {
  readonly #walk: Walk;
  readonly #rollout: Rollout;
  readonly #settings: RunSettings;
  readonly #connections: Connections;
  readonly #groups: Omit<Work, 'desiredOn'>;
  readonly #reports: Report[] = [];
  /** By node: its state before the run, and what was committed since. */
  readonly #histories = new Map<Node, { before: NodeState; done: Changeset[] }>();

  constructor(
    walk: Walk,
    rollout: Rollout,
    settings: RunSettings,
    connections: Connections,
    groups: Omit<Work, 'desiredOn'>,
  ) {
    this.#walk = walk;
    this.#rollout = rollout;
    this.#settings = settings;
    this.#connections = connections;
    this.#groups = groups;
  }

  /**
   * Commits the queues up to the first step that has to ask its node again. Returns whether any step is left. The queues
   * must have been compared. With `isLast`, what earlier runs have left pending is due too.
   */
  async commitPart(isLast: boolean): Promise<boolean> {
    const { queues, changing } = this.#walk;
    const stale = [...queues.values()].flatMap(
      (queue) => queue.find((queued) => !isTask(queued) && queued.isStale) ?? [],
    );
    const [cut] = stale.map(({ place, index }) => [place, index]).toSorted(comparePositions);
    const isEnd = isLast && !cut;
    const part = new Map<Node, Queued[]>();
    for (const node of this.#connections.withoutFailed(isEnd ? this.#nodes() : changing.keys())) {
      const queue = this.#walk.queueOf(node);
      const end = queue.findIndex(
        (queued) => stale.includes(queued) || (cut && comparePositions([queued.place, queued.index], cut) > 0),
      );
      if (end !== 0 || isEnd) part.set(node, queue.splice(0, end === -1 ? queue.length : end));
    }
    if (part.size > 0) await this.#rollOut(part, isEnd);
    return cut !== undefined;
  }

  /** Ends the run. */
  async finish(): Promise<Report> {
    const nodes = this.#connections.withoutFailed(this.#histories.keys());
    await this.#connections.each({ title: undefined, nodes }, async (node) => {
      const { before, done } = this.#historyOf(node);
      await forgetIfIdle(this.#rollout.id, done, before, this.#connections.sessionOf(node));
    });
    const progress = { done: new Map(), warnings: [], stopped: this.#rollout.stopped };
    const last = buildReport(this.#nodes(), this.#connections, NOTHING, progress);
    return joinReports(this.#reports, last);
  }

  #historyOf(node: Node): { before: NodeState; done: Changeset[] } {
    return remember(this.#histories, node, () => ({ before: this.#connections.sessionOf(node).state, done: [] }));
  }

  #nodes(): Node[] {
    return nodesOf(this.#walk, this.#settings);
  }

  async #rollOut(part: Map<Node, Queued[]>, isEnd: boolean): Promise<void> {
    const [walk, rollout, connections] = [this.#walk, this.#rollout, this.#connections];
    const hosts = this.#nodes().filter((node) => part.has(node));
    const waiting = (node: Node): QueuedStep[] =>
      (part.get(node) ?? []).filter((queued): queued is QueuedStep => !isTask(queued) && !queued.isSettled);
    rollout.tolerated = new Set(
      hosts.filter((node) => waiting(node).length > 0 && waiting(node).every(({ mayFail }) => mayFail)),
    );
    rollout.failingAfterwards = [...rollout.tolerated].filter(
      (node) => !waiting(node).every(({ mayRecover }) => mayRecover),
    );
    const desiredOn: Work['desiredOn'] = (node) => desiredOf(walk, node, part.get(node) ?? [], isEnd);
    const plan = await makePlan(
      { ...this.#groups, desiredOn, isPart: true },
      { ...this.#settings, hosts },
      connections,
    );
    for (const node of hosts) this.#historyOf(node);
    await rollout.run(plan);
    if (plan.phases.length > 0) connections.forgetAnswers();
    noteStops(walk, plan, rollout);
    for (const [node, done] of rollout.done) this.#historyOf(node).done.push(...done);
    const report = buildReport(hosts, connections, { ...plan, hasSequel: !isEnd }, rollout);
    const nodes = report.nodes.map((one, index) =>
      rollout.tolerated.has(hosts[index] as Node) ? { ...one, notDone: [] } : one,
    );
    // The last report tells of the peers that could not be read.
    this.#reports.push({
      ...report,
      nodes,
      warnings: report.warnings.filter(({ nodes: names }) =>
        names.some((name) => hosts.some((node) => node.name === name)),
      ),
    });
    await Promise.all(hosts.map((node) => this.#settle(node, waiting(node))));
    rollout.tolerated = new Set();
  }

  async #settle(node: Node, steps: QueuedStep[]): Promise<void> {
    const [walk, rollout, connections] = [this.#walk, this.#rollout, this.#connections];
    const session = connections.sessionOf(node);
    const { error } = connections.failures.get(node) ?? {};
    walk.changing.delete(node);
    for (const queued of walk.queueOf(node)) reopen(queued);
    await connections.each({ title: undefined, nodes: [node] }, async () => {
      if (error) {
        for (const step of steps) settleFailed(step, error);
        if (!rollout.tolerated.has(node)) return;
        walk.warnings.push({ node, message: `${error.message}. The playbook deals with that failure` });
        connections.failures.delete(node);
        session.state = await ask(session.shell, readState);
      } else if (!rollout.stopped) {
        const done = (rollout.done.get(node) ?? []).flatMap(({ changes }) => changes);
        const changed = new Set(done.filter(countsAsChange).map(({ planned }) => (planned as PlannedStep).source));
        await settleBuilt(
          steps.map((step) => [step, changed.has(step)]),
          session,
        );
      }
    });
  }
}

/** The walk runs ahead of the rollout, so it may have passed steps that a node has never got to. */
export function noteStops(walk: Walk, plan: Plan, { done, tolerated }: Rollout): void {
  for (const [node, { changesets }] of plan.nodes) {
    const left = changesets[done.get(node)?.length ?? 0];
    const { source } = (left?.changes.at(-1)?.planned ?? {}) as Partial<PlannedStep>;
    if (source && !tolerated.has(node)) walk.stoppedAt.set(node, [source.place, source.index]);
  }
}

/** The selected nodes, and those that steps are delegated to. */
export function nodesOf({ queues }: Walk, { hosts }: RunSettings): Node[] {
  return [...new Set([...hosts, ...queues.keys()])].filter((node) => !isController(node));
}

function reopen(queued: Queued): void {
  if (isTask(queued)) queued.isCompared = false;
  else if (!queued.isSettled) {
    const evaluated = isBuilt(queued.first) ? queued.evaluate(queued.first) : undefined;
    Object.assign(queued, { work: queued.first, evaluated, verdict: undefined, isStale: false });
  }
}
