// `include_tasks`, `include_role`, and what a role brings to the steps inside it.
import { groupBy } from '../../collections.ts';
import { InputError } from '../../errors.ts';
import type { Item, RoleUse, Step } from '../read/model.ts';
import { inside, ownVariables } from './frame.ts';
import type { Taken } from './iteration.ts';
import type { Frame, Member, PlayState } from './model.ts';
import { handlersOf } from './notify.ts';
import { failedOutcome } from './outcomes.ts';
import type { Walk } from './state.ts';

interface Inclusion {
  step: Step;
  items: Item[];
  members: Member[];
}

/** Hosts that include the same thing in the same turn of a loop go through it together. */
export function includesOf(taken: Taken[], walk: Walk): Inclusion[] {
  const turns = [...groupBy(taken, ({ iteration }) => iteration.host).values()].flatMap((own) =>
    own.flatMap((one, turn) => (one.control && 'include' in one.control ? { ...one, control: one.control, turn } : [])),
  );
  const same = groupBy(
    turns.toSorted((a, b) => a.turn - b.turn),
    ({ turn, control }) => JSON.stringify([turn, control]),
  );
  return [...same.values()].flatMap((group) => {
    const [{ iteration: first, control }] = group;
    const { step, play, frame } = first;
    try {
      const items = play.group.files.include(control, step, frame.roles.at(-1));
      return { step, items, members: group.map((one) => ({ host: one.iteration.host, frame: frameFor(one) })) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const { iteration } of group.filter((one) => !one.iteration.doubt)) {
        const { failure = { error } } = failedOutcome(iteration, error);
        walk.fail(iteration.host, failure, frame.isGuarded);
      }
      return [];
    }
  });
}

/** What is included gets the include's variables, its environment and its `no_log`, and none of its other keywords. */
function frameFor({ iteration }: Taken): Frame {
  const { step, frame, own, doubt } = iteration;
  const { when, tags = [], vars, no_log, environment } = step.data;
  const passed = {
    ...step,
    data: { no_log, environment, condition: [when, ...step.args.values()] },
  };
  const outer: Frame = {
    ...frame,
    around: frame.around.slice(0, -1),
    conditions: frame.conditions.filter((statement) => statement !== step),
    tags: frame.tags.slice(0, frame.tags.length - tags.length),
    variables: vars ? frame.variables.slice(0, -1) : frame.variables,
  };
  return { ...inside(outer, passed), parameters: [...frame.parameters, ownVariables(step), own], doubt };
}

/** The members that have not taken the role yet, inside it. */
export function enterRole(use: RoleUse, members: Member[], play: PlayState): Member[] {
  const { role, parameters, identity, isPublic } = use;
  const [first] = members;
  if (first) {
    const { variables, parameters: inherited } = first.frame;
    // The handlers that the play has from its start get the role's parameters now.
    for (const handler of handlersOf(role.handlers, {
      ...play.top,
      variables,
      parameters: [...inherited, parameters],
      roles: [role],
    })) {
      const known = play.handlers.find(({ step }) => step === handler.step);
      if (known) known.frame = handler.frame;
      else play.handlers.push(handler);
    }
  }
  if (isPublic && !play.roles.includes(role)) play.roles.push(role);
  return members
    .filter(({ host }) => identity === undefined || !host.rolesTaken.has(identity))
    .map(({ host, frame }) => ({
      host,
      frame: { ...frame, roles: [...frame.roles, role], roleUse: use, parameters: [...frame.parameters, parameters] },
    }));
}

/** `before` is how many steps each had taken. A role whose steps were all skipped may come again. */
export function leaveRole(use: RoleUse, members: Member[], before: number[]): void {
  for (const [index, { host, frame }] of members.entries()) {
    if (host.hasLeft === use) host.hasLeft = undefined;
    if (use.identity !== undefined && host.stepsTaken > (before[index] ?? 0) && !frame.doubt)
      host.rolesTaken.add(use.identity);
  }
}
