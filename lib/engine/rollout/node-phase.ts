import { unique, uniqueBy } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import type { Shell } from '../../remote/shell.ts';
import type { Changeset, NodePlan } from '../model.ts';
import { refreshChangeset } from '../plan/refresh.ts';
import type { GroupScripts } from '../transaction/build.ts';
import type { Outcome } from '../transaction/outcome.ts';
import { type StagedChangeset, type StagingContext, stageChangeset } from '../transaction/prepare.ts';
import { commitInHooks } from './around.ts';
import { awaitGates, passing } from './gates.ts';
import type { GroupHooks } from './group-hooks.ts';
import { type GroupHook, groupsOf, type RolloutGroup } from './groups.ts';
import { commitAndReboot, rebootIn } from './reboot.ts';

export interface PhaseContext extends StagingContext {
  groups: RolloutGroup[];
  hooks: GroupHooks;
  adopt: boolean;
  /** The name of a node's transaction, by its place among those of the phase. */
  folderOf: (place: number) => string;
}

/**
 * One node's part of a phase, which it takes completely or not at all. That is one transaction, or several that go
 * together: each of those is staged once the one before it is committed, and a failure undoes them all.
 */
export class NodePhase {
  readonly #plan: NodePlan;
  readonly #changesets: Changeset[];
  readonly #done: Changeset[];
  readonly #context: PhaseContext;
  readonly #committed: StagedChangeset[] = [];
  #staged: StagedChangeset | undefined;
  #next = 0;

  /** `done` lists the node's changesets that stand. This adds to it, and takes from it what it undoes. */
  constructor(plan: NodePlan, changesets: Changeset[], done: Changeset[], context: PhaseContext) {
    this.#plan = plan;
    this.#changesets = changesets;
    this.#done = done;
    this.#context = context;
  }

  /** Stages the next changeset that still has work. Returns whether there is one. */
  async stage(): Promise<boolean> {
    const { connections, adopt, folderOf } = this.#context;
    this.#staged = undefined;
    for (const planned of this.#changesets.slice(this.#next)) {
      const folder = folderOf(this.#next++);
      const changeset = await refreshChangeset(
        connections.sessionOf(this.#plan.node),
        this.#plan,
        planned,
        this.#done,
        adopt,
      );
      if (changeset.changes.length + changeset.actions.length === 0) {
        this.#done.push(changeset);
        continue;
      }
      // Between transactions that go together, a unit is stopped and cannot pass its gates.
      const scripts = { ...this.#scriptsFor([changeset]), ...(this.#changesets.length > 1 && { gates: [] }) };
      this.#staged = await stageChangeset(this.#plan, changeset, { folder, scripts }, this.#context);
      return true;
    }
    return false;
  }

  async commit(): Promise<Outcome> {
    if (this.#changesets.length === 1) return this.#commitStaged();
    const shell = (): Shell => this.#context.connections.sessionOf(this.#plan.node).shell;
    const gates = await passing(shell(), this.#scriptsFor(this.#changesets).gates);
    const outcome = await this.#commitAll().catch((error): Outcome => {
      if (!(error instanceof NodeError)) throw error;
      return { status: this.#staged ? 'failed' : 'refused', error };
    });
    const cause = outcome.error ?? (await awaitGates(shell(), gates));
    if (!cause || this.#committed.length === 0) return outcome;
    // Nothing is undone across a reboot.
    if (this.#committed.some(({ changeset }) => rebootIn(changeset))) return { status: 'committed', error: cause };
    // The older transactions' backups cannot be put over one whose own undo failed.
    return outcome.status === 'failed' ? { status: 'failed', error: unfinished(cause) } : this.undo(cause);
  }

  /** Takes back what was committed, newest first. */
  async undo(cause: NodeError): Promise<Outcome> {
    for (const staged of this.#committed.toReversed()) {
      const { status, error } = await staged
        .undo()
        .catch((lost: NodeError): Outcome => ({ status: 'failed', error: lost }));
      if (status === 'rolled-back') {
        this.#done.splice(this.#done.indexOf(staged.changeset));
        this.#context.connections.sessionOf(this.#plan.node).state = staged.stateBefore;
        continue;
      }
      const both = new NodeError(unique([cause.message, error?.message]).join(', and '), error);
      return { status: 'failed', error: this.#changesets.length > 1 ? unfinished(both) : both };
    }
    return (await this.#repeatHandlers(cause)) ?? { status: 'rolled-back', error: cause };
  }

  async discard(): Promise<void> {
    await this.#staged?.discard();
  }

  /** What was committed, in a few words. */
  summary(): string {
    const changesets = this.#committed.map(({ changeset }) => changeset);
    const changes = changesets.flatMap((changeset) => changeset.changes);
    const files = changes.filter(({ planned }) => /^(file|block):/.test(planned.id));
    return [
      ...(files.length > 0 ? [`${files.length} ${files.length === 1 ? 'file' : 'files'}`] : []),
      ...changes
        .filter((change) => !files.includes(change))
        .map(({ planned, difference }) => `${difference?.action} ${planned.name}`),
      ...changesets.flatMap(({ actions }) => actions.map(({ action }) => `${action.verb} ${action.subject}`)),
    ].join(', ');
  }

  /** A handler with a transaction of its own has run with files that an earlier one has now taken back. */
  async #repeatHandlers(cause: NodeError): Promise<Outcome | undefined> {
    const { shell } = this.#context.connections.sessionOf(this.#plan.node);
    const steps = (this.#changesets.length > 1 ? this.#changesets.slice(0, this.#next) : [])
      .flatMap(({ changes }) => changes)
      .flatMap(({ planned, difference }) => (planned.resolves && difference?.operations) || [])
      .filter((operation) => operation.type === 'step');
    for (const { script, label, timeoutSeconds } of steps) {
      const { status, stdout, stderr } = await shell.run(script, { timeoutSeconds });
      if (status === 0) continue;
      const message = `${cause.message}, and "${label}" failed with the old files too`;
      return {
        status: 'failed',
        error: new NodeError(message, { output: `${String(stdout)}${stderr}`, remedy: cause.remedy }),
      };
    }
    return undefined;
  }

  async #commitAll(): Promise<Outcome> {
    for (;;) {
      const outcome = await this.#commitStaged();
      if (outcome.error || outcome.status !== 'committed' || !(await this.stage())) return outcome;
    }
  }

  async #commitStaged(): Promise<Outcome> {
    const staged = this.#staged as StagedChangeset;
    const { changeset } = staged;
    const { node } = this.#plan;
    const { connections, hooks } = this.#context;
    const reboot = rebootIn(changeset);
    const outcome = await (reboot
      ? commitAndReboot({ node, reboot, gates: this.#scriptsFor([changeset]).gates, connections, hooks }, staged)
      : commitInHooks(node, staged, connections));
    if (outcome.status !== 'committed') return outcome;
    connections.sessionOf(node).state = staged.stateAfter;
    this.#committed.push(staged);
    this.#done.push(changeset);
    return outcome;
  }

  #scriptsFor(changesets: Changeset[]): GroupScripts {
    const { node } = this.#plan;
    const groups = changesets.some(({ disruptive }) => disruptive) ? groupsOf(node, this.#context.groups) : [];
    const applies = ({ nodes }: GroupHook): boolean => nodes?.includes(node) ?? true;
    return {
      gates: uniqueBy(
        groups.flatMap(({ gates }) => gates?.(node) ?? []),
        ({ label }) => label,
      ),
      before: groups.flatMap(({ before = [] }) => before).filter(applies),
      after: groups.flatMap(({ after = [] }) => after).filter(applies),
    };
  }
}

function unfinished({ message, output, remedy = '' }: NodeError): NodeError {
  return new NodeError(`${message}, so its phase is half done and a unit may still be stopped`, {
    output,
    remedy: `Run the command again to finish it, or \`provision rollback\` to go back. ${remedy}`.trim(),
  });
}
