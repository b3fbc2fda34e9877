import { groupBy, unique } from '../../collections.ts';
import { attributeChanges } from '../../resources/file-content.ts';
import { installStep } from '../../resources/package.ts';
import { actionName, isInternal, type Operation, type Step } from '../../resources/resource.ts';
import { stopAndStart } from '../../resources/service.ts';
import type { Change, Changeset } from '../model.ts';
import { LINK_REMEDY, pathsOf } from '../plan/links.ts';
import type { NodeScript } from '../rollout/groups.ts';
import type { StateChange } from '../state/next-state.ts';
import type { RunRecord } from '../state/run-record.ts';
import { STATE_FILE, serializeState } from '../state/state.ts';
import { type Call, type FileWrite, JOURNAL_FAILED, type Runnable, TransactionScript, WRITE_REMEDY } from './script.ts';

/** What a node's rollout groups add to a transaction. */
export interface GroupScripts {
  gates: NodeScript[];
  before: NodeScript[];
  after: NodeScript[];
}

/** A changeset as files for shell/transaction.sh. */
export interface Transaction {
  files: Map<string, Buffer | string>;
  writes: FileWrite[];
  /** The call that puts it on the node's list of runs. */
  enlistment: string;
  /** By the key that the node reports. */
  failures: { message: string; remedy?: string }[];
  /** The longest that it can take, undoing included. */
  timeoutSeconds: number;
}

export function buildTransaction(
  changeset: Changeset,
  state: StateChange,
  around: GroupScripts,
  { isSwitch, rollbackOf }: Pick<RunRecord, 'isSwitch' | 'rollbackOf'>,
): Transaction {
  const operations = changeset.changes.flatMap(({ difference }) => difference?.operations ?? []);
  const writes = foldEdits(operations);
  const script = new TransactionScript();
  const { early, late } = orderSteps(changeset, operations, writes);
  const [earlySteps, lateSteps, opening, closing] = [early, late, around.before, around.after].map((some) =>
    some.map((step) => script.step(step)),
  ) as [Call[], Call[], Call[], Call[]];
  const steps = [...earlySteps, ...lateSteps];
  const gates = around.gates.map((gate) => script.gate(gate));

  // Kept originals come and go with the state file, not with the files that they are copies of.
  const files = writes.map((write, index) => ({ write, ...script.file(write, index) }));
  const visible = files.filter(({ write }) => !isInternal(write.path));
  const internal = files.filter(({ write }) => isInternal(write.path));
  const [old, interim, final] = [state.before, state.during, state.after].map(serializeState) as [
    string,
    string,
    string,
  ];
  const during = script.state('during', interim);
  const after = script.state('after', final);

  const differences = changeset.changes.flatMap(({ difference }) => difference ?? []);
  const stepPaths = unique(differences.flatMap(({ paths = [] }) => paths));
  const journal = (...words: string[]): string => script.attempt(JOURNAL_FAILED, WRITE_REMEDY, ...words);
  const kind = isSwitch ? 'switch' : 'change';
  // An interrupted rollback is finished from the same backups.
  const settings = rollbackOf === undefined ? [] : ['keeps_old_runs=yes'];

  const commit = [
    ...settings,
    ...[
      journal('enlist', kind),
      ...pathsOf(differences).map((path) =>
        script.attempt(`${path} is not safe to change`, LINK_REMEDY, 'check_links', path),
      ),
      ...visible.map(({ verify }) => verify),
      script.attempt('keeping a backup failed', WRITE_REMEDY, 'back_up', 'state', STATE_FILE),
      ...files.map(({ backUp }) => backUp),
      script.attempt('keeping a backup failed', WRITE_REMEDY, 'flush_journal'),
      ...gates.map(({ note }) => note),
      journal('mark', 'new.state'),
    ].map((line) => `${line} || finish refused`),
    ...[
      ...internal.filter(({ write }) => write.after).map(({ forward }) => forward),
      // Rollback goes by that mark, so it must be on disk before any file is.
      journal('sync', '.'),
      ...(interim === old ? [] : [during]),
      ...[...opening, ...earlySteps].map(({ forward }) => forward),
      // The new files may count on what an early step did. A stop leaves nothing, and its outage must stay short.
      ...flushAfter(visible.length > 0 && !early.every(({ label }) => label.startsWith('stop ')) ? earlySteps : []),
      ...[...visible, ...lateSteps, ...gates, ...closing].map(({ forward }) => forward),
      ...flushAfter(steps),
      ...(stepPaths.length > 0 ? [script.attempt('flushing to disk failed', WRITE_REMEDY, 'flush', ...stepPaths)] : []),
      ...(final === interim ? [] : [`${after} && state_is_final=yes`]),
      ...internal.filter(({ write }) => !write.after).map(({ forward }) => forward),
    ].map((line) => `${line} || undo`),
    ...writes.flatMap(({ after, source }) => (after?.bulk ? `rm -f ${source}` : [])),
    ...(differences.some(({ deletesBackups }) => deletesBackups)
      ? [`${script.attempt('deleting its backups failed', WRITE_REMEDY, 'purge_runs')} || finish failed`]
      : []),
  ];
  const undo = [
    ...settings,
    // After a commit nothing is pending, and must be again until the old files are in effect.
    ...(final === interim ? [] : [`[ -z "\${state_is_final-}" ] || ${during}`]),
    ...internal.filter(({ write }) => !write.after).map(({ back }) => back),
    ...opening.map(({ forward }) => forward),
    ...lateSteps.toReversed().flatMap(({ back }) => back ?? []),
    ...visible.toReversed().map(({ back }) => back),
    ...lateSteps.flatMap(({ repeat }) => repeat ?? []),
    ...earlySteps.toReversed().flatMap(({ back }) => back ?? []),
    ...[...gates, ...closing].map(({ forward }) => forward),
    ...flushAfter(steps),
    '[ -z "$troubled" ] || finish failed',
    script.attempt(`restoring ${STATE_FILE} failed`, WRITE_REMEDY, 'restore', 'state', STATE_FILE),
    ...internal.filter(({ write }) => write.after).map(({ back }) => back),
  ];
  script.files.set('commit.sh', `${commit.join('\n')}\n`).set('undo.sh', `${undo.join('\n')}\n`);
  return {
    files: script.files,
    writes,
    enlistment: `enlist ${kind}`,
    failures: script.failures,
    timeoutSeconds: 2 * script.seconds + 120,
  };
}

function flushAfter(steps: Call[]): string[] {
  return steps.length > 0 ? ['flush_steps'] : [];
}

function foldEdits(operations: Operation[]): FileWrite[] {
  const byPath = groupBy(
    operations.filter((operation) => operation.type === 'edit'),
    ({ path }) => path,
  );
  return [...byPath].map(([path, edits], index) => ({
    path,
    before: edits[0].observed,
    after: edits.reduce((current, edit) => edit.edit(current), edits[0].observed),
    source: `new.${index}`,
  }));
}

// What prepares comes first. A restart then follows the steps of the resources before its first cause.
function orderSteps(
  changeset: Changeset,
  operations: Operation[],
  writes: FileWrite[],
): { early: Runnable[]; late: Runnable[] } {
  const overwritten = new Set(changeset.changes.flatMap((change) => overwrittenSteps(change, changeset, writes)));
  const isEarly = (step: Step): boolean => step.early === true && !overwritten.has(step);
  const installs = operations.filter((operation) => operation.type === 'install');
  const actions = changeset.actions.map(({ action }) => action);
  const stopped = actions.flatMap(({ stopsFirst, unit }) => (stopsFirst && unit ? [stopAndStart(unit)] : []));
  const due = new Map(actions.filter(({ stopsFirst }) => !stopsFirst).map((action) => [actionName(action), action]));
  const take = (name: string): Runnable[] => {
    const action = due.get(name);
    due.delete(name);
    return action ? [{ label: name, script: action.script, repeatsOnUndo: true }] : [];
  };
  const lastCauses = new Map(
    changeset.changes.flatMap(({ planned }, index) =>
      planned.notify.map((action) => [actionName(action), index] as const),
    ),
  );
  const late: Runnable[] = [
    ...actions
      .filter(({ disruptive, followsLastCause }) => !disruptive && !followsLastCause)
      .map(actionName)
      .flatMap(take),
    ...(installs.length > 0 ? [installStep(installs)] : []),
    ...changeset.changes.flatMap(({ planned, difference }, index) => [
      ...stepsIn(difference?.operations ?? []).filter((step) => !isEarly(step)),
      ...planned.notify
        .filter((action) => !action.followsLastCause || lastCauses.get(actionName(action)) === index)
        .map(actionName)
        .flatMap(take),
    ]),
    ...[...due.keys()].flatMap(take),
    ...stopped.map(([, start]) => start).toReversed(),
  ];
  return { early: [...stopped.map(([stop]) => stop), ...stepsIn(operations).filter(isEarly)], late };
}

// A file is written with the mode and owner that the plan saw, so a step that sets them must follow the write.
function overwrittenSteps({ planned, difference }: Change, { changes }: Changeset, writes: FileWrite[]): Step[] {
  const { before, after } = (planned.id.startsWith('path:') && writes.find(({ path }) => path === planned.name)) || {};
  if (!before || !after) return [];
  const comesLast = changes.findLast((other) => other.planned.name === planned.name)?.planned === planned;
  return comesLast || attributeChanges(before, after).length === 0 ? stepsIn(difference?.operations ?? []) : [];
}

function stepsIn(operations: Operation[]): Step[] {
  return operations.filter((operation) => operation.type === 'step');
}
