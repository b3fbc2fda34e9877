import { isPlaceholder, type Secret } from '../../inventory/secrets.ts';
import type { Action } from '../../resources/resource.ts';
import { unitHandler } from '../../resources/unit.ts';
import { commandScript } from '../modules/command.ts';
import type { Built } from '../modules/module.ts';
import type { StepGroup } from '../playbook.ts';
import { impliedHandler } from '../read/handlers.ts';
import type { Step } from '../read/step.ts';
import { builtinVarsOf } from '../template/builtin-vars.ts';
import { Scope } from '../template/scope.ts';
import { iterationsWithSecret } from './exposure.ts';
import { type Iteration, iterationsOf, validationOf } from './iterations.ts';
import type { EvaluatedStep, Host } from './model.ts';

/** A template has asked for facts that were not read. */
export class FactsNeeded extends Error {}

// Any text would do that no secret is.
const OTHER_SECRET = '~7Qx~Zj~no~secret~is~this~';

/** Renders a step for one node, and has its module describe each iteration. */
export function evaluateStep(step: Step, index: number, group: StepGroup, host: Host): EvaluatedStep[] {
  const { play, secrets, inventory, handlers } = group;
  const builtins = builtinVarsOf(host.node, inventory, play.playbook.folder, () => {
    if (host.facts) return host.facts;
    throw new FactsNeeded();
  });
  const secretsRead: string[] = [];
  const read = (secret: Secret): string => secretsRead[secretsRead.push(host.secret(secret)) - 1] as string;
  const iterate = (entry: Step, valueOf = read): Iteration[] => {
    const values = new Map([...secrets].map(([name, secret]) => [name, () => valueOf(secret)]));
    return iterationsOf(entry, new Scope(group.variablesIn(host.node, play, entry), builtins, values), group, host);
  };
  const actionsOf = (name: string): Action[] => {
    const handler = handlers.get(name);
    if (!handler) return [impliedHandler(name) as Action];
    return iterate(handler).map((iteration, count) => actionOf(handler, iteration, play.name, count));
  };
  const build = ({ values, context }: Iteration): Built => step.module.build(values, context);
  const withOtherSecrets = (obeysWhen: boolean): Built[] =>
    iterate(obeysWhen ? step : { ...step, data: { ...step.data, when: undefined } }, () => OTHER_SECRET).map(build);

  const iterations = iterate(step);
  const drafts = iterations.map(build);
  const writeSecret = secretsRead.length > 0 ? iterationsWithSecret(drafts, withOtherSecrets) : [];
  return iterations.map(({ values, context }, count) => {
    const writesSecret = writeSecret[count];
    const built = writesSecret ? build({ values, context: { ...context, writesSecret } }) : (drafts[count] as Built);
    const placeholder = secretsRead.find(isPlaceholder);
    const actions = (step.data.notify ?? []).flatMap(actionsOf);
    return {
      ...built,
      index,
      resources: built.resources.map((resource) => ({ ...resource, notify: [...(resource.notify ?? []), ...actions] })),
      isSensitive: context.isSensitive(),
      validations: validationOf(step, built, context, play),
      placeholder,
      exposedAt: writesSecret && values.mode === undefined ? context.placeOf : undefined,
    };
  });
}

function actionOf(handler: Step, { values, context }: Iteration, play: string, count: number): Action {
  if (handler.module.name === 'command') {
    const subject = `${handler.data.name}${count > 0 ? ` ${count + 1}` : ''} (${play})`;
    const disruptive = (values.disruptive as boolean | undefined) ?? true;
    return { verb: 'run', subject, script: commandScript(values, context), disruptive, followsLastCause: true };
  }
  if (values.state !== 'restarted' && values.state !== 'reloaded')
    return context.refuse('state', 'a handler restarts or reloads', 'Write `state: restarted` or `state: reloaded`.');
  return unitHandler(values.state === 'restarted' ? 'restart' : 'reload', values.name as string);
}
