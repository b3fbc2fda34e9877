// provision's own handlers are actions of the engine: each runs after the last change that notifies it.
import type { Node } from '../../inventory/inventory.ts';
import type { Action } from '../../resources/resource.ts';
import { unitHandler } from '../../resources/unit.ts';
import { commandScript } from '../modules/command.ts';
import { impliedHandler } from '../read/handlers.ts';
import type { Step } from '../read/model.ts';
import { type Prepared, prepare } from './context.ts';
import { inside, TOP } from './frame.ts';
import { Iteration } from './iteration.ts';
import { loopVariables } from './loops.ts';
import { handlersCalled, namesNotified } from './notify.ts';

export function ownActions(iteration: Iteration, node: Node): Action[] {
  const { handlers, play } = iteration.play.group;
  return namesNotified(iteration)
    .filter((name) => isOwnHandler(name, iteration))
    .flatMap((name) => {
      const handler = handlers.get(name);
      if (!handler) return impliedHandler(name) ?? [];
      return iterationsOf(handler, iteration).map((one, count) =>
        actionOf(handler, prepare(one, node, name), play.name, count),
      );
    });
}

export function isOwnHandler(name: string, iteration: Iteration): boolean {
  if (iteration.play.group.handlers.has(name)) return true;
  return (
    iteration.step.origin.dialect === 'provision' &&
    !!impliedHandler(name) &&
    handlersCalled(name, iteration).length === 0
  );
}

function iterationsOf(handler: Step, { host, play, walk }: Iteration): Iteration[] {
  const whole = new Iteration(handler, { host, play, walk, frame: inside(TOP, handler) });
  const holds = (one: Iteration): boolean =>
    (handler.data.when ?? []).every((condition) => one.scope.holds(condition, () => one.placeOf('when')));
  const namesItem = handler.data.when?.some((condition) => /\bitem\b/.test(String(condition)));
  if (!namesItem && !holds(whole)) return [];
  return (
    loopVariables(whole)
      ?.map((own) => whole.with(own))
      .filter(holds) ?? [whole].filter(holds)
  );
}

function actionOf(handler: Step, { values, context }: Prepared, play: string, count: number): Action {
  if (handler.module.name === 'command') {
    const subject = `${handler.data.name}${count > 0 ? ` ${count + 1}` : ''} (${play})`;
    const disruptive = (values.disruptive as boolean | undefined) ?? true;
    return { verb: 'run', subject, script: commandScript(values, context), disruptive, followsLastCause: true };
  }
  if (values.state !== 'restarted' && values.state !== 'reloaded')
    return context.refuse('state', 'a handler restarts or reloads', 'Write `state: restarted` or `state: reloaded`.');
  return unitHandler(values.state === 'restarted' ? 'restart' : 'reload', values.name as string);
}
