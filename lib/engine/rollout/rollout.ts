import { remember } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { shardName } from '../../inventory/shard.ts';
import { type Connections, operator } from '../cluster/connections.ts';
import type { Changeset, NodePlan, Phase, Plan } from '../model.ts';
import type { RunSettings } from '../request.ts';
import { newRunId } from '../state/run-record.ts';
import { FORMAT_VERSION } from '../state/stored.ts';
import type { Outcome } from '../transaction/outcome.ts';
import { awaitCheck, groupsToCheck } from './cluster-check.ts';
import { GroupHooks, hooksOf } from './group-hooks.ts';
import { GroupLock } from './group-lock.ts';
import { groupsOf, type OwnedHook } from './groups.ts';
import { NodePhase, type PhaseContext } from './node-phase.ts';
import { awaitWave, conditionsOf, type Wait, Waves } from './pacing.ts';
import { refuseRisky } from './quorum.ts';

/** Carries out the plans of one run, phase by phase: stage everywhere, commit in waves, check the cluster. */
export class Rollout {
  /** The changesets of the latest plan that were committed and still stand. */
  done = new Map<Node, Changeset[]>();
  /** What the cluster checks have noticed. */
  readonly warnings: { node: Node; message: string }[] = [];
  /** Why it ended early. */
  stopped: NodeError | undefined;
  /** Nodes whose failure the playbook deals with, so that it stops no other. */
  tolerated = new Set<Node>();
  /** Those of them that still fail once `always` has run. Their failure ends the waves. */
  failingAfterwards: Node[] = [];
  readonly id: string;
  readonly #settings: RunSettings;
  readonly #connections: Connections;
  readonly #lock: GroupLock;
  readonly #hooks: GroupHooks;
  readonly #waves = new Waves();
  readonly #startedAt: string;
  /** What was shown of the whole run. */
  readonly #whole: Plan;
  #plan: Plan;
  /** The wave whose gates were open at the start, as long as nothing has changed since. */
  #justAsked: Node[] | undefined;
  #hasBegun = false;
  /** How many phases there were so far, and how many numbers they have used for their transactions. */
  #phasesDone = 0;
  #numbersUsed = 0;

  constructor(settings: RunSettings, connections: Connections, plan: Plan) {
    this.#settings = settings;
    this.#connections = connections;
    this.#whole = this.#plan = plan;
    this.#hooks = new GroupHooks(connections, settings.command);
    this.#startedAt = (settings.clock?.() ?? new Date()).toISOString();
    this.id = newRunId(this.#startedAt);
    this.#lock = new GroupLock(connections, plan.groups);
  }

  /** Finishes the hooks that earlier runs have left, and asks the windows and gates, so that a closed one changes nothing. */
  async begin(): Promise<void> {
    if (this.mustStop()) return;
    this.#hasBegun = true;
    const { phases, groups, nodes } = this.#whole;
    const waves = phases.flatMap((phase) => phase.waves);
    const disturbed = new Set(waves.flat());
    // This run may be what mends such a node, so its hook must not fail it first.
    await this.#finishPending((node) => !disturbed.has(node) && !nodes.get(node)?.desired.rollback);
    const firstWaves = groups.flatMap((group) => {
      const wave = waves.find((some) => some.some((node) => group.members.includes(node)));
      return wave ? [{ wave, waits: conditionsOf(wave, [group]) }] : [];
    });
    const windowsFirst = firstWaves.flatMap(({ waits }) => waits.filter(({ type }) => type === 'window'));
    for (const { wave, waits } of [{ wave: [], waits: windowsFirst }, ...firstWaves]) await this.#await(waits, wave);
    this.#justAsked = waves[0];
  }

  /** Runs the hooks of earlier runs that no turn of this one has run. Gives all that are done now. */
  async finish(): Promise<Map<Node, OwnedHook[]>> {
    if (this.#hasBegun) await this.#finishPending(() => true);
    const done = [...(this.#whole.pendingHooks ?? [])].map(([node, hooks]) => {
      const left = this.#hooks.stillPending(node, hooks);
      return [node, hooks.filter((one) => !left.includes(one))] as const;
    });
    return new Map(done);
  }

  async #finishPending(isDue: (node: Node) => boolean): Promise<void> {
    const { pendingHooks = new Map<Node, OwnedHook[]>() } = this.#whole;
    const leftOn = (node: Node): OwnedHook[] => this.#hooks.stillPending(node, pendingHooks.get(node) ?? []);
    const nodes = this.#connections
      .withoutFailed(pendingHooks.keys())
      .filter((node) => isDue(node) && leftOn(node).length > 0);
    if (this.#settings.signal?.aborted) return;
    await this.#hooks.connect(nodes.flatMap(leftOn));
    await this.#connections.each(
      { title: 'Finish the hooks of an earlier run', nodes, changesNodes: true },
      async (node) => {
        const error = await this.#hooks.finish(node, leftOn(node));
        if (error) throw error;
      },
    );
  }

  async #await(waits: Wait[], wave: Node[]): Promise<void> {
    if (!this.mustStop()) this.stopped = await awaitWave(waits, wave, this.#settings, this.#connections);
  }

  /** Carries out the whole plan; or, where that left things open, the next part as it has turned out. */
  async run(part?: Plan): Promise<void> {
    this.#plan = part ?? this.#plan;
    this.done = new Map();
    const { phases } = this.#plan;
    for (const phase of phases) {
      if (this.mustStop()) return;
      const number = ++this.#phasesDone;
      const prefix = part ? `Phase ${number}: ` : phases.length > 1 ? `Phase ${number}/${phases.length}: ` : '';
      await this.#runPhase(phase, number, prefix);
      await this.#lock.release();
    }
  }

  /** Whether an interrupt or too many failures forbid any further change. */
  mustStop(): boolean {
    const { signal, maxFailures = 0, hosts } = this.#settings;
    const failed = hosts.filter((node) => this.#countsAsFailure(node)).map(({ name }) => name);
    if (signal?.aborted) {
      this.stopped ??= new NodeError('interrupted', { remedy: 'Run the command again to carry on.' });
    } else if (failed.length > maxFailures) {
      this.stopped ??= new NodeError(`${failed.length} failed, and --max-failures is ${maxFailures}`, {
        remedy: `Fix the cause and run again${this.#wayAround(failed)}`,
      });
    }
    return this.stopped !== undefined;
  }

  // An exclusion by itself would widen a run that has a selection.
  #wayAround(failed: string[]): string {
    const { hosts, inventory } = this.#settings;
    if (this.#connections.withoutFailed(hosts).length === 0) return '.';
    const excluded = failed.map((name) => `!${name}`).join(',');
    return inventory.allNodes.every((node) => hosts.includes(node))
      ? `, or go on without: --hosts '${excluded}'`
      : `, or go on without: add '${excluded}' to --hosts, after a comma`;
  }

  #countsAsFailure(node: Node): boolean {
    const failure = this.#connections.failures.get(node);
    if (!failure || this.tolerated.has(node)) return false;
    return !failure.neverConnected || groupsOf(node, this.#plan.groups).some(({ skipUnreachable }) => !skipUnreachable);
  }

  async #runPhase(phase: Phase, number: number, prefix: string): Promise<void> {
    const connections = this.#connections;
    const staged = await this.#stage(phase, number, `${prefix}Stage and validate`);
    const uncommitted = new Map(staged);
    const committed: Node[][] = [];
    for (const [index, planned] of [phase.quiet, ...phase.waves].entries()) {
      const wave = planned.filter((node) => staged.has(node));
      if (index > 0) await this.#pace(planned, connections.withoutFailed(wave));
      if (index > 0) await this.#guard(phase, wave);
      const hooksFor = (node: Node): OwnedHook[] =>
        index > 0 ? hooksOf(node, phase.changesets.get(node) ?? [], this.#plan.groups) : [];
      const nodes = connections.withoutFailed(wave);
      if (nodes.length === 0 || this.mustStop()) continue;
      const title = `${prefix}${index === 0 ? 'Change' : `Wave ${index}/${phase.waves.length}`}`;
      this.#justAsked = undefined;
      await this.#hooks.connect(nodes.flatMap(hooksFor));
      await connections.each({ title, nodes, changesNodes: true }, async (node) => {
        // A wave may be wider than --concurrency.
        if (this.#settings.signal?.aborted) return 'not reached';
        const part = staged.get(node) as NodePhase;
        const turn = (): Promise<Outcome> => {
          uncommitted.delete(node);
          return part.commit();
        };
        this.#note(node, await this.#hooks.around(node, hooksFor(node), turn));
        return part.summary();
      });
      committed.push(connections.withoutFailed(nodes).filter((node) => !uncommitted.has(node)));
    }
    await Promise.all([...uncommitted.values()].map((part) => part.discard()));
    if (connections.withoutFailed(uncommitted.keys()).length > 0) return void this.mustStop();
    const fault = committed.flat().length > 0 && (await this.#checkCluster(phase, prefix));
    if (!fault) return;

    this.stopped = new NodeError('a cluster check failed, so the phase was undone');
    for (const nodes of committed.toReversed()) {
      await connections.each({ title: `${prefix}Undo`, nodes, changesNodes: true }, async (node) =>
        this.#note(node, await (staged.get(node) as NodePhase).undo(fault)),
      );
    }
  }

  #note(node: Node, { status, error }: Outcome): void {
    if (error || status !== 'committed')
      this.#connections.fail(node, error, status === 'rolled-back' ? status : 'failed');
  }

  async #pace(planned: Node[], wave: Node[]): Promise<void> {
    const waits = this.#waves.next(wave, this.#plan.groups);
    await this.#await(planned === this.#justAsked ? waits.filter(({ type }) => type !== 'gate') : waits, wave);
  }

  // Health is asked again before each wave, and under the lock: a peer may have failed, or be another run's to change.
  async #guard({ changesets }: Phase, wave: Node[]): Promise<void> {
    const { force, signal, maxFailures = 0 } = this.#settings;
    if (wave.length === 0 || this.mustStop()) return;
    const failed = this.failingAfterwards.filter((node) => this.#connections.failures.has(node));
    const blocker =
      failed.length > maxFailures
        ? new NodeError('it was left alone, since a node of an earlier wave has failed')
        : await this.#lock.take(wave, signal);
    if (blocker) for (const node of wave) this.#connections.fail(node, blocker);
    if (blocker || force || signal?.aborted) return;
    const going = new Map(wave.map((node) => [node, changesets.get(node) ?? []]));
    await refuseRisky('wave', going, this.#plan.groups, this.#connections);
  }

  async #stage({ changesets }: Phase, number: number, title: string): Promise<Map<Node, NodePhase>> {
    const context = this.#contextOf(number);
    this.#numbersUsed += [...changesets.values()].reduce((most, { length }) => Math.max(most, length), 1);
    const staged = new Map<Node, NodePhase>();
    await this.#connections.each({ title, nodes: this.#connections.withoutFailed(changesets.keys()) }, async (node) => {
      const done = remember(this.done, node, () => []);
      const part = new NodePhase(this.#plan.nodes.get(node) as NodePlan, changesets.get(node) ?? [], done, context);
      if (await part.stage()) staged.set(node, part);
    });
    // The others skipped that validation, so no allowance for failures lets them go on.
    const failed = [...context.validators.values()].find((node) => !staged.has(node));
    if (failed) this.stopped ??= new NodeError(`${failed.name} had to validate the change for all nodes, and failed`);
    return staged;
  }

  #contextOf(phase: number): PhaseContext {
    const { inventory, adopt = false, command, shard, isSwitch } = this.#settings;
    const { groups, listedGroups, nodes } = this.#plan;
    const first = this.#numbersUsed + 1;
    return {
      connections: this.#connections,
      hooks: this.#hooks,
      groups,
      listedGroups,
      cluster: inventory.cluster.name,
      adopt,
      validators: new Map(),
      folderOf: (place) => `${this.id}.${String(first + place).padStart(3, '0')}`,
      record: {
        version: FORMAT_VERSION,
        run: this.id,
        phase,
        startedAt: this.#startedAt,
        operator: operator(),
        command,
        shard: shard && shardName(shard),
        isSwitch,
        rollbackOf: [...nodes.values()][0]?.desired.rollback?.run,
      },
    };
  }

  /** Returns what is wrong. */
  async #checkCluster(phase: Phase, prefix: string): Promise<NodeError | undefined> {
    for (const { check, members } of groupsToCheck(this.#plan.groups, this.#plan.phases, phase)) {
      if (!check) continue;
      const title = `${prefix}Check that ${check.name}`;
      this.#connections.emit({ type: 'activity-started', title, nodes: [], changesNodes: false });
      const { fault, warnings } = await awaitCheck(check, members, this.#connections);
      this.warnings.push(...warnings);
      this.#connections.emit({ type: 'activity-finished', ok: !fault });
      if (fault) return fault;
    }
    return undefined;
  }
}
