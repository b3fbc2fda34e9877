// Finds the handlers of roles, and of Ansible's plays, that a step notifies.
import { remember, uniqueBy } from '../../collections.ts';
import { attempt } from '../../errors.ts';
import { type Action, actionName } from '../../resources/resource.ts';
import { isBuilt } from '../modules/module.ts';
import { type Item, isBlock, type Step } from '../read/model.ts';
import { prepare } from './context.ts';
import { inside } from './frame.ts';
import { Iteration } from './iteration.ts';
import type { Frame, Handler, Host } from './model.ts';
import type { Place } from './scopes.ts';

const actions = new WeakMap<Handler, Map<Host, Action | undefined>>();

/** A block is no handler, but each of its steps is. */
export function handlersOf(items: Item[], outer: Frame): Handler[] {
  return items.flatMap((item) =>
    isBlock(item) ? handlersOf(item.steps, inside(outer, item)) : { step: item, frame: outer },
  );
}

export function namesNotified(iteration: Iteration): string[] {
  return [iteration.keyword('notify') ?? []].flat(2).map(String);
}

/** Those that listen for it, and the last one that has this name. */
export function handlersCalled(name: string, place: Place): Handler[] {
  const all = place.play.handlers.toReversed();
  const isNamed = (handler: Handler): boolean => {
    const own = textsOf([handler.step.data.name], handler, place)[0];
    const role = handler.frame.roles.at(-1)?.name;
    return own !== undefined && [own, `${role} : ${own}`, `${role?.split('.').at(-1)} : ${own}`].includes(name);
  };
  const listeners = all.filter((handler) => textsOf(handler.step.data.listen, handler, place).includes(name));
  const keyOf = ({ step }: Handler): string => step.data.name ?? step.origin.placeOf(step.path);
  return uniqueBy([all.find(isNamed) ?? [], listeners].flat(), keyOf);
}

/** What a rollback repeats for the handler, and what stays pending if the run ends before it. */
export function actionOf(handler: Handler, place: Place): Action | undefined {
  const memory = remember(actions, handler, () => new Map());
  return remember(memory, place.host, () => presentAction(handler, place));
}

/** The same with the variables that the handler has when it runs, as long as it is still the action that was awaited. */
export function finalActionOf(handler: Handler, place: Place): Action | undefined {
  const [awaited, present] = [actionOf(handler, place), presentAction(handler, place)];
  return awaited && present && actionName(awaited) === actionName(present) ? present : awaited;
}

function presentAction(handler: Handler, place: Place): Action | undefined {
  const iteration = iterationOf(handler, place);
  const { step, scope, frame } = iteration;
  const isRuledOut = frame.conditions.some(({ data }) =>
    // One that reads the result of a later step cannot be told yet.
    data.when?.some((condition) => attempt(() => scope.holds(condition, () => '')) === false),
  );
  if (isRuledOut || isElsewhere(step)) return undefined;
  const work = attempt(() => {
    const { values, context } = prepare(iteration, place.host.node, '');
    return step.module.build(values, context);
  });
  return work && isBuilt(work) ? work.action : undefined;
}

function isElsewhere({ data }: Step): boolean {
  return Object.keys(data).some((key) => /^(delegate_to|run_once|loop|with_\w+)$/.test(key));
}

function textsOf(typed: unknown[] = [], handler: Handler, place: Place): string[] {
  return typed.flatMap((text) => {
    if (typeof text !== 'string') return [];
    return text.includes('{') ? String(attempt(() => iterationOf(handler, place).scope.render(text, () => ''))) : text;
  });
}

function iterationOf({ step, frame }: Handler, { host, play, walk }: Place): Iteration {
  return new Iteration(step, { host, play, walk, frame: { ...inside(frame, step), handler: {} } });
}
