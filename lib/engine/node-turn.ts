import { uniqueBy } from '../collections.ts';
import { ask } from '../remote/probe.ts';
import type { Shell } from '../remote/shell.ts';
import { groupsOf, type Hook, type RolloutGroup } from './groups.ts';
import { nextState } from './next-state.ts';
import { observe } from './observe.ts';
import type { NodePlan } from './plan.ts';
import { type StagedTransaction, stage } from './staging.ts';
import type { NodeState } from './state.ts';
import type { Validation } from './task.ts';
import { buildTransaction, type Surroundings } from './transaction.ts';
import type { Turn } from './turns.ts';

export interface StagingContext {
  groups: RolloutGroup[];
  cluster: string | undefined;
  adopt: boolean;
  /** The folder's name, and the record of the run that is kept in it. */
  name: string;
  record: object;
  /** The names of the `once` validations that some node has taken on. */
  tried: Set<string>;
}

export interface StagedTurn extends StagedTransaction {
  turn: Turn;
  stateAfter: NodeState;
}

/** Looks at a turn's resources again after an earlier phase changed the node. Nothing is added that was not planned. */
export async function refreshTurn(shell: Shell, plan: NodePlan, turn: Turn, adopt: boolean): Promise<Turn> {
  const { differences } = await ask(
    shell,
    observe(
      turn.changes.map(({ item }) => item),
      plan.survey.state,
    ),
  );
  const foreign = [...differences.values()].find((difference) => difference.foreign)?.foreign;
  if (foreign && !adopt) throw foreign;
  const changes = turn.changes.flatMap(({ item, difference: planned }) => {
    const found = differences.get(item);
    // A file that a package has just brought is still new, seen from the start of the run.
    return found ? [{ item, difference: { ...found, action: planned?.action ?? found.action } }] : [];
  });
  return { ...turn, changes };
}

export async function stageTurn(
  shell: Shell,
  plan: NodePlan,
  turn: Turn,
  state: NodeState,
  context: StagingContext,
): Promise<StagedTurn> {
  const change = nextState({ ...plan.survey, state }, turn, context.cluster);
  const transaction = buildTransaction(turn, change, surroundingsOf(plan, turn, context.groups));
  const changes = turn.changes.map(({ item, difference }) => ({
    task: item.owner,
    resource: item.name,
    action: difference?.action,
  }));
  const files = transaction.writes.map(({ path }) => path);
  transaction.files.set('run.json', `${JSON.stringify({ ...context.record, changes, files }, undefined, 1)}\n`);
  const staged = await stage(shell, context.name, transaction, validationsFor(plan, turn, context.tried));
  return { ...staged, turn, stateAfter: change.after };
}

export function validationsOf({ wanted }: NodePlan, turn: Turn): Validation[] {
  const edits = turn.changes.flatMap(({ item, difference }) =>
    (difference?.operations ?? []).flatMap((operation) =>
      operation.type === 'edit' ? [{ owner: item.owner, path: operation.path }] : [],
    ),
  );
  const due = wanted.validations.filter(({ owner, paths }) =>
    edits.some((edit) => (paths ? paths.includes(edit.path) : edit.owner === owner)),
  );
  return uniqueBy(due, ({ name }) => name);
}

function validationsFor(plan: NodePlan, turn: Turn, tried: Set<string>): Validation[] {
  return validationsOf(plan, turn).filter(({ name, once }) => !once || (!tried.has(name) && tried.add(name)));
}

function surroundingsOf({ node }: NodePlan, turn: Turn, groups: RolloutGroup[]): Surroundings {
  const own = turn.disruptive ? groupsOf(node, groups) : [];
  const applies = ({ nodes }: Hook): boolean => nodes?.includes(node) ?? true;
  return {
    gates: uniqueBy(
      own.flatMap(({ gates = [] }) => gates),
      ({ label }) => label,
    ),
    before: own.flatMap(({ before = [] }) => before).filter(applies),
    after: own.flatMap(({ after = [] }) => after).filter(applies),
  };
}
