// Has a step's module describe one iteration, and adds what the step's keywords say of its resources.
import type { Validation } from '../../engine/task.ts';
import { InputError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { isPlaceholder } from '../../inventory/secrets.ts';
import { mapProbe } from '../../remote/probe.ts';
import { quote } from '../../remote/quote.ts';
import type { Difference } from '../../resources/resource.ts';
import { type Built, isBuilt, type ModuleContext, type StepResource, type Work } from '../modules/module.ts';
import { type Prepared, prepare } from './context.ts';
import { writesSecret } from './exposure.ts';
import type { Iteration } from './iteration.ts';
import { iterationsWithOtherSecrets } from './loops.ts';
import type { EvaluatedStep } from './model.ts';
import { ownActions } from './own-handlers.ts';

export interface Described {
  work: Work;
  context: ModuleContext;
  /** For the resources that the work has, or leads to. It reads no variable, so it can wait for the node's answers. */
  evaluate: (built: Built) => EvaluatedStep;
}

export function describe(iteration: Iteration, node: Node, id: string): Described {
  const { step, play, doubt, secretsRead } = iteration;
  const prepared = prepare(iteration, node, id);
  const { values, context } = prepared;
  const draft = step.module.build(values, context);
  const isOwn = step.origin.dialect === 'provision';
  const others = (): Built[] => iterationsWithOtherSecrets(iteration, (other) => buildPlainly(other, node, id));
  const hasSecret = isOwn && secretsRead.length > 0 && isBuilt(draft) && writesSecret(draft, others);
  const work = hasSecret ? step.module.build(values, { ...context, writesSecret: true }) : draft;
  const actions = ownActions(iteration, node);
  const hidesDiff = iteration.flag('diff') === false;
  const isJoined = iteration.frame.handler?.together !== undefined;
  const { index } = play;

  const amend = (found: Difference): Difference => ({
    ...found,
    ...(hidesDiff && { diff: undefined }),
    // The files are in an earlier transaction, so the engine repeats the handler once that is undone.
    ...(isJoined && { operations: found.operations.map((operation) => ({ ...operation, repeatsOnUndo: false })) }),
    ...(doubt && { action: 'unknown', summary: `may ${wordFor(found)}, depending on "${doubt.step}"` }),
  });
  const amended = (resource: StepResource): StepResource => ({
    ...resource,
    notify: [...(resource.notify ?? []), ...actions],
    ...((doubt || hidesDiff || isJoined) && {
      look: (record) => mapProbe(resource.look(record), (found) => found && amend(found)),
    }),
  });
  const evaluate = (built: Built): EvaluatedStep => ({
    index,
    ...built,
    resources: built.resources.map(amended),
    isSensitive: context.isSensitive(),
    validations: validationOf(prepared, built, isOwn),
    placeholder: secretsRead.find(isPlaceholder),
    exposedAt: hasSecret && values.mode === undefined ? context.placeOf : undefined,
    standsAlone: !isOwn || context.needsResult,
    waitsForOthers: !isOwn || play.group.passesResults,
  });
  return { work, context, evaluate };
}

function wordFor({ action }: Difference): string {
  return action === 'unknown' ? 'change' : action;
}

function buildPlainly(iteration: Iteration, node: Node, id: string): Built[] {
  const { values, context } = prepare(iteration, node, id);
  return [iteration.step.module.build(values, context)].filter(isBuilt);
}

function validationOf({ validate, context }: Prepared, { validates: path }: Built, isOwn: boolean): Validation[] {
  // One of Ansible's steps may have turned out to write nothing.
  if (!validate || (path === undefined && !isOwn)) return [];
  const { command, place } = validate;
  const refusal = (message: string, remedy: string): InputError => new InputError({ place: place(), message, remedy });
  if (path === undefined) throw refusal('this step writes no file to validate', 'Use an `assert` step.');
  if (typeof command !== 'string' || !command.includes('%s'))
    throw refusal('expected a command with %s for the file', 'For example: visudo -cf %s');
  const script = `file=$(staged ${quote(path)})\n${command.replaceAll(/(["']?)%s\1/g, '"$$file"')}`;
  return [
    {
      name: `validating ${path}`,
      // A program that rejects a file tends to quote it.
      script: context.isSensitive() ? `(\n${script}\n) >/dev/null 2>&1` : script,
      remedy: `The file was not written. Its check is at ${place()}.`,
      paths: [path],
    },
  ];
}
