import { groupBy, unique } from '../collections.ts';
import type { NodeError } from '../errors.ts';
import type { Node } from '../inventory/inventory.ts';
import { actionName, KNOWN_AFTER_APPLY } from '../resources/resource.ts';
import type { Connections } from './cluster/connections.ts';
import type { Changeset, NodePlan, Plan, PlanDigest } from './model.ts';
import { leftPending, pendingForOthers } from './plan/changesets.ts';
import { hooksOf } from './rollout/group-hooks.ts';
import type { OwnedHook } from './rollout/groups.ts';
import { Waves } from './rollout/pacing.ts';
import { type ReportedHook, type ReportedWait, reportHook, reportWait } from './rollout/report.ts';
import { validationsOf } from './transaction/prepare.ts';

export type NodeStatus = 'unchanged' | 'planned' | 'changed' | 'failed' | 'rolled-back' | 'unreachable' | 'not-reached';

export interface ReportedChange {
  task: string;
  resource: string;
  action: string;
  /** Counted from 1. */
  phase: number;
  summary?: string;
  diff?: { before: string; after: string };
  /** A restart, a reload or the like, which follows from other changes. */
  isEffect?: boolean;
  /** No rollback takes it back. */
  irreversible?: boolean;
}

export interface ReportedError {
  message: string;
  remedy?: string;
  output?: string;
}

export interface NodeReport {
  name: string;
  status: NodeStatus;
  /** In a plan: what would be done. After a rollout: what was done and still stands. */
  changes: ReportedChange[];
  /** Planned, but not done or undone again. */
  notDone: ReportedChange[];
  /** Resources that were not compared, because their secrets were skipped. */
  unchecked: string[];
  error?: ReportedError;
}

export interface PhaseReport {
  validations: string[];
  quiet: string[];
  waves: { node: string; disruptions: string[]; hooks?: ReportedHook[] }[][];
  /** What each wave waits for, if any does. */
  waits?: ReportedWait[][];
}

/** The same text about several nodes. */
export interface Remark {
  message: string;
  nodes: string[];
}

/** All that a run has to say, as plain data. */
export interface Report {
  ok: boolean;
  changed: boolean;
  nodes: NodeReport[];
  phases: PhaseReport[];
  warnings: Remark[];
  notes: Remark[];
  /** Why the rollout ended early. */
  stopped?: ReportedError;
  /** The digests of the nodes' plans, when the request asked for them. */
  seals?: Record<string, PlanDigest>;
}

/** What a rollout got done. Without it, the report is a plan. */
export interface Progress {
  done: Map<Node, Changeset[]>;
  warnings: { node: Node; message: string }[];
  stopped: NodeError | undefined;
}

export function buildReport(hosts: Node[], connections: Connections, plan: Plan, progress?: Progress): Report {
  const numbers = new Map(
    plan.phases.map(({ changesets }, index) => [[...changesets.values()][0]?.[0]?.phase, index + 1]),
  );
  const list = (changesets: Changeset[]): ReportedChange[] =>
    changesets.flatMap((changeset) => changesIn(changeset, numbers.get(changeset.phase) ?? 1, !progress));

  const nodes = hosts.map((node): NodeReport => {
    const { changesets = [], unchecked = [] } = plan.nodes.get(node) ?? {};
    const done = progress?.done.get(node) ?? [];
    const changes = list(progress ? done : changesets);
    const notDone = progress
      ? list(changesets.filter(({ index }) => !done.some((changeset) => changeset.index === index)))
      : [];
    const failure = connections.failures.get(node);
    const outcome =
      changes.length > 0 ? (progress ? 'changed' : 'planned') : notDone.length > 0 ? 'not-reached' : 'unchanged';
    return {
      name: node.name,
      status: failure?.status ?? outcome,
      changes,
      notDone,
      unchecked: unchecked.map(({ name }) => name),
      error: failure && reportError(failure.error),
    };
  });

  const stopped = plan.refusal ?? progress?.stopped;
  const selected = new Set(hosts);
  const unreadPeers = [...connections.failures].filter(([node]) => !selected.has(node));
  const remarks = (kind: 'warnings' | 'notes'): { message: string; node: Node }[] =>
    [...plan.nodes.values()].flatMap((own) => remarksOn(own, kind).map((message) => ({ message, node: own.node })));
  return {
    ok: !stopped && nodes.every(({ error }) => !error),
    changed: nodes.some(({ changes }) => changes.length > 0),
    nodes,
    phases: phasesIn(plan),
    warnings: grouped([
      ...remarks('warnings'),
      ...(progress?.warnings ?? []),
      ...unreadPeers.map(([node, { error }]) => ({
        node,
        message: `this peer could not be read, so its state is unknown: ${error.message}`,
      })),
    ]),
    notes: grouped([
      ...remarks('notes'),
      ...[...(plan.hasSequel ? [] : plan.nodes.values())].flatMap(({ node, observation }) =>
        pendingForOthers(observation).map(({ action, owner }) => ({
          node,
          message: `"${action}" is pending, until ${owner} runs again`,
        })),
      ),
      ...[...plan.nodes.values()].flatMap(({ node, observation, changesets }) =>
        leftPending(observation, changesets).map((name) => ({
          node,
          message: `"${name}" is left pending; an apply without --no-restart does it`,
        })),
      ),
    ]),
    stopped: stopped && reportError(stopped),
  };
}

function remarksOn({ desired, changesets }: NodePlan, kind: 'warnings' | 'notes'): string[] {
  const changing = changesets.flatMap(({ changes, actions }) => [...changes.map(({ planned }) => planned), ...actions]);
  const owners = unique(changing.map(({ owner }) => owner));
  return [...desired[kind], ...owners.flatMap((owner) => desired.onChange?.get(owner)?.[kind] ?? [])];
}

function phasesIn({ phases, nodes, groups }: Plan): PhaseReport[] {
  const order = new Waves();
  return phases.map(({ changesets, quiet, waves }) => {
    const waits = waves.map((wave) => order.next(wave, groups).map(reportWait));
    const turnOf = (node: Node): PhaseReport['waves'][number][number] => {
      const own = changesets.get(node) ?? [];
      const hooks = hooksOf(node, own, groups).map(reportHook);
      return { node: node.name, disruptions: own.flatMap(disruptionsIn), ...(hooks.length > 0 && { hooks }) };
    };
    return {
      validations: unique(
        [...changesets].flatMap(([node, own]) =>
          own.flatMap((changeset) => validationsOf(nodes.get(node) as NodePlan, changeset)).map(({ name }) => name),
        ),
      ),
      quiet: quiet.map(({ name }) => name),
      waves: waves.map((wave) => wave.map(turnOf)),
      ...(waits.flat().length > 0 && { waits }),
    };
  });
}

/** Adds the `after` hooks of earlier runs: in a plan those that are due, and afterwards those that were run. */
export function withPendingHooks(report: Report, byNode: Map<Node, OwnedHook[]> = new Map(), isPlan = false): Report {
  const byName = new Map([...byNode].filter(([, hooks]) => hooks.length > 0).map(([{ name }, hooks]) => [name, hooks]));
  if (byName.size === 0) return report;
  const nodes = report.nodes.map((node): NodeReport => {
    const changes = (byName.get(node.name) ?? []).map(reportHook).map(({ group, on, after = '' }) => ({
      task: `rollout group ${group}`,
      resource: after,
      action: 'run',
      phase: 1,
      summary: `the after hook, on ${on.join(' or ')}, pending from an earlier run`,
    }));
    const status = changes.length > 0 && node.status === 'unchanged' ? (isPlan ? 'planned' : 'changed') : node.status;
    return { ...node, status, changes: [...changes, ...node.changes] };
  });
  const phases = report.phases.length > 0 ? report.phases : [{ validations: [], quiet: [...byName.keys()], waves: [] }];
  return { ...report, changed: true, nodes, phases };
}

export function reportError({ message, remedy, output }: NodeError): ReportedError {
  return { message, remedy, output };
}

export function grouped(entries: { message: string; node: { name: string } }[]): Remark[] {
  return [...groupBy(entries, ({ message }) => message)].map(([message, same]) => ({
    message,
    nodes: same.map(({ node }) => node.name),
  }));
}

function changesIn({ changes, actions }: Changeset, phase: number, isPlan: boolean): ReportedChange[] {
  // `state: absent` is two resources of one name, and one line says it all.
  const listed = new Set(
    changes.flatMap(({ planned, difference }) => (difference?.action === 'remove' ? planned.name : [])),
  );
  const shown = changes
    .filter(({ planned, difference }) => difference || !listed.has(planned.name))
    .filter(({ planned, difference }) => !planned.isQuiet || (isPlan && difference?.action !== 'skip'));
  return [
    ...shown.map(({ planned, difference }) => ({
      task: planned.heading ?? planned.owner,
      resource: planned.name,
      action: difference?.action ?? 'unknown',
      phase,
      summary: difference ? difference.summary : KNOWN_AFTER_APPLY,
      ...((difference?.irreversible || planned.resource?.irreversible) && { irreversible: true }),
      diff: difference?.diff,
    })),
    ...actions.map(({ owner, action, wasPending }) => ({
      task: owner,
      resource: action.subject,
      action: action.verb,
      phase,
      summary: wasPending ? 'pending from an earlier run' : undefined,
      isEffect: true,
    })),
  ];
}

function disruptionsIn({ changes, actions }: Changeset): string[] {
  return [
    ...changes.flatMap(({ planned, difference }) =>
      difference?.disruptive ? [`${difference.action} ${planned.name}`] : [],
    ),
    ...actions.filter(({ action }) => action.disruptive).map(({ action }) => actionName(action)),
  ];
}
