import { remember } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { shardName } from '../../inventory/shard.ts';
import { awaitCheck, groupsToCheck } from './cluster-check.ts';
import { type Connections, operator } from '../cluster/connections.ts';
import { GroupLock } from './group-lock.ts';
import { groupsOf } from './groups.ts';
import { refuseRiskyWave } from './quorum.ts';
import { refreshChangeset, type StagedChangeset, stageChangeset, surroundingsOf } from '../transaction/prepare.ts';
import type { NodePlan, Phase, Plan } from '../plan/plan.ts';
import { commitAndReboot, rebootIn } from './reboot.ts';
import type { RunRequest } from '../request.ts';
import { newRunId } from '../state/run-record.ts';
import { FORMAT_VERSION } from '../state/stored.ts';
import type { Changeset } from '../plan/changesets.ts';

/** Carries out a plan, phase by phase: stage everywhere, commit in waves, check the cluster. */
export class Rollout {
  /** The changesets that were committed and still stand. */
  readonly done = new Map<Node, Changeset[]>();
  /** Why it ended early. */
  stopped: NodeError | undefined;
  readonly #request: RunRequest;
  readonly #connections: Connections;
  readonly #plan: Plan;
  readonly #lock: GroupLock;
  readonly #startedAt: string;
  readonly #id: string;

  constructor(request: RunRequest, connections: Connections, plan: Plan) {
    this.#request = request;
    this.#connections = connections;
    this.#plan = plan;
    this.#startedAt = (request.clock?.() ?? new Date()).toISOString();
    this.#id = newRunId(this.#startedAt);
    this.#lock = new GroupLock(connections, plan.groups);
  }

  async run(): Promise<void> {
    for (const [index, phase] of this.#plan.phases.entries()) {
      if (this.mustStop()) return;
      await this.#runPhase(phase, index + 1);
      await this.#lock.release();
    }
  }

  /** Whether an interrupt or too many failures forbid any further change. */
  mustStop(): boolean {
    const { signal, maxFailures = 0, hosts } = this.#request;
    const failed = hosts.filter((node) => this.#countsAsFailure(node)).map(({ name }) => name);
    if (signal?.aborted) {
      this.stopped ??= new NodeError('interrupted', { remedy: 'Run the command again to carry on.' });
    } else if (failed.length > maxFailures) {
      this.stopped ??= new NodeError(`${failed.length} failed, and --max-failures is ${maxFailures}`, {
        remedy: `Mend the cause and run again, or go on without: --hosts '${failed.map((name) => `!${name}`).join(',')}'`,
      });
    }
    return this.stopped !== undefined;
  }

  #countsAsFailure(node: Node): boolean {
    const failure = this.#connections.failures.get(node);
    if (!failure) return false;
    return !failure.neverConnected || groupsOf(node, this.#plan.groups).some(({ skipUnreachable }) => !skipUnreachable);
  }

  async #runPhase(phase: Phase, number: number): Promise<void> {
    const prefix = this.#plan.phases.length > 1 ? `Phase ${number}/${this.#plan.phases.length}: ` : '';
    const staged = await this.#stage(phase, number, `${prefix}Stage and validate`);
    const uncommitted = new Map(staged);
    const committed: Node[][] = [];
    for (const [index, wave] of [phase.quiet, ...phase.waves].entries()) {
      if (index > 0)
        await this.#guard(
          phase,
          wave.filter((node) => staged.has(node)),
        );
      const nodes = wave.filter((node) => staged.has(node) && !this.#connections.failures.has(node));
      if (nodes.length === 0 || this.mustStop()) continue;
      const title = `${prefix}${index === 0 ? 'Change' : `Wave ${index}/${phase.waves.length}`}`;
      await this.#connections.each({ title, nodes, changesNodes: true }, async (node) => {
        // A wave may be wider than --concurrency.
        if (this.#request.signal?.aborted) return 'not reached';
        uncommitted.delete(node);
        return this.#commit(node, staged.get(node) as StagedChangeset);
      });
      committed.push(nodes.filter((node) => !uncommitted.has(node) && !this.#connections.failures.has(node)));
    }
    await Promise.all([...uncommitted.values()].map((changeset) => changeset.discard()));
    if ([...uncommitted.keys()].some((node) => !this.#connections.failures.has(node))) this.mustStop();
    else if (committed.flat().length > 0) await this.#checkCluster(phase, prefix, committed, staged);
  }

  // Health is asked again before each wave, and under the lock: a peer may have failed, or be another run's to change.
  async #guard({ changesets }: Phase, wave: Node[]): Promise<void> {
    const { force, signal } = this.#request;
    if (wave.length === 0 || this.mustStop()) return;
    const obstacle = await this.#lock.take(wave, signal);
    if (obstacle) for (const node of wave) this.#connections.fail(node, obstacle);
    else if (!force && !signal?.aborted)
      await refuseRiskyWave(
        new Map(wave.map((node) => [node, changesets.get(node) as Changeset])),
        this.#plan.groups,
        this.#connections,
      );
  }

  async #stage(phase: Phase, number: number, title: string): Promise<Map<Node, StagedChangeset>> {
    const { inventory, adopt = false, command, shard, isSwitch } = this.#request;
    const record = {
      version: FORMAT_VERSION,
      run: this.#id,
      phase: number,
      startedAt: this.#startedAt,
      operator: operator(),
      command,
      shard: shard && shardName(shard),
      isSwitch,
      rollbackOf: [...this.#plan.nodes.values()][0]?.wanted.rollbackOf,
    };
    const name = `${this.#id}.${String(number).padStart(3, '0')}`;
    const context = {
      groups: this.#plan.groups,
      listedGroups: this.#plan.listedGroups,
      mask: this.#connections.mask,
      cluster: inventory.cluster.name,
      adopt,
      name,
      record,
      validators: new Map<string, Node>(),
    };
    const staged = new Map<Node, StagedChangeset>();
    await this.#connections.each(
      { title, nodes: [...phase.changesets.keys()].filter((node) => !this.#connections.failures.has(node)) },
      async (node) => {
        const { shell, state } = this.#connections.sessionOf(node);
        const plan = this.#plan.nodes.get(node) as NodePlan;
        const planned = phase.changesets.get(node) as Changeset;
        const changeset = await refreshChangeset(shell, plan, planned, this.done.get(node) ?? [], adopt);
        if (changeset.changes.length + changeset.actions.length === 0)
          return void remember(this.done, node, () => []).push(changeset);
        staged.set(node, await stageChangeset(shell, plan, changeset, state, context));
      },
    );
    // The others skipped that validation, so no allowance for failures lets them go on.
    const failed = [...context.validators.values()].find((node) => !staged.has(node));
    if (failed) this.stopped ??= new NodeError(`${failed.name} was to try the change for the others, and failed`);
    return staged;
  }

  async #commit(node: Node, staged: StagedChangeset): Promise<string | undefined> {
    const reboot = rebootIn(staged.changeset);
    const plan = this.#plan.nodes.get(node) as NodePlan;
    const { status, error } = await (reboot
      ? commitAndReboot(
          {
            node,
            reboot,
            gates: surroundingsOf(plan, staged.changeset, this.#plan.groups).gates,
            connections: this.#connections,
          },
          staged,
        )
      : staged.commit());
    if (status !== 'committed') {
      this.#connections.fail(node, error, status === 'rolled-back' ? status : 'failed');
      return undefined;
    }
    this.#connections.sessionOf(node).state = staged.stateAfter;
    remember(this.done, node, () => []).push(staged.changeset);
    if (error) this.#connections.fail(node, error);
    return describeChangeset(staged.changeset);
  }

  async #checkCluster(
    phase: Phase,
    prefix: string,
    committed: Node[][],
    staged: Map<Node, StagedChangeset>,
  ): Promise<void> {
    for (const { check, members } of groupsToCheck(this.#plan.groups, this.#plan.phases, phase)) {
      if (!check) continue;
      this.#connections.emit({
        type: 'activity-started',
        title: `${prefix}Check that ${check.name}`,
        nodes: [],
        changesNodes: false,
      });
      const fault = await awaitCheck(check, members, this.#connections);
      this.#connections.emit({ type: 'activity-finished', ok: !fault });
      if (!fault) continue;

      this.stopped = new NodeError('a cluster check failed, so the phase was undone');
      for (const nodes of committed.toReversed()) {
        await this.#connections.each({ title: `${prefix}Undo`, nodes, changesNodes: true }, async (node) => {
          const { status, error } = await (staged.get(node) as StagedChangeset).undo();
          this.done.get(node)?.pop();
          const both = error && new NodeError(`${fault.message}, and ${error.message}`, error);
          this.#connections.fail(node, both ?? fault, status === 'rolled-back' ? status : 'failed');
        });
      }
      return;
    }
  }
}

function describeChangeset({ changes, actions }: Changeset): string {
  const files = changes.filter(({ item }) => /^(file|block):/.test(item.id));
  return [
    ...(files.length > 0 ? [`${files.length} ${files.length === 1 ? 'file' : 'files'}`] : []),
    ...changes
      .filter((change) => !files.includes(change))
      .map(({ item, difference }) => `${difference?.action} ${item.name}`),
    ...actions.map(({ action }) => `${action.verb} ${action.subject}`),
  ].join(', ');
}
