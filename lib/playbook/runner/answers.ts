// The questions of a node's queued steps, and the results of those that are done. All of one kind share an exchange.
import type { Session } from '../../engine/cluster/connections.ts';
import { InputError, NodeError } from '../../errors.ts';
import { allProbes, ask, known, type Probe, remembering } from '../../remote/probe.ts';
import { isBuilt, isQuestion, type Question, type Result } from '../modules/module.ts';
import { isTask, type Queued, type QueuedStep } from './model.ts';

export interface Asked {
  questions: Question[];
  error?: NodeError;
}

/** Follows each step's questions with the node's present answers, until it has resources or a result. */
export async function answerQuestions(
  open: QueuedStep[],
  queue: Queued[],
  { shell, answers }: Session,
): Promise<Map<QueuedStep, Asked>> {
  const asked = new Map<QueuedStep, Asked>(
    open.filter(({ work }) => isQuestion(work)).map((step) => [step, { questions: [] }]),
  );
  for (;;) {
    const asking = [...asked].filter(([{ work }, { error }]) => isQuestion(work) && !error);
    if (asking.length === 0) return asked;
    const probes = asking.map(([{ work }]) => deferred((work as Question).probe));
    const replies = await ask(shell, remembering(allProbes(probes), answers));
    for (const [index, [step, entry]] of asking.entries()) {
      const question = step.work as Question;
      if (!question.about) throw new Error(`"${step.label}" has come to a question that names no paths`);
      entry.questions.push(question);
      const before = queue.slice(0, queue.indexOf(step));
      const coming = before.flatMap((queued) => (isTask(queued) ? [] : (queued.evaluated?.resources ?? [])));
      try {
        step.work = question.next(replies[index]?.(), coming);
        if (isBuilt(step.work)) step.evaluated = step.evaluate(step.work);
      } catch (error) {
        entry.error = asNodeError(error);
      }
    }
  }
}

/** Gives each step its result, by whether it has changed anything. */
export async function settleBuilt(steps: [QueuedStep, boolean][], { shell, answers }: Session): Promise<void> {
  const probes = steps.map(
    ([{ evaluated, needsResult, isTrial }]): Probe<Result> =>
      (needsResult && !isTrial && evaluated?.afterwards) || known({}),
  );
  const replies = await ask(shell, remembering(allProbes(probes.map(deferred)), answers));
  for (const [index, [step, changed]] of steps.entries()) {
    try {
      step.settle({ changed, ...replies[index]?.(), ...step.evaluated?.result?.(changed) });
    } catch (error) {
      settleFailed(step, asNodeError(error));
    }
  }
}

/** A playbook may pass over the failure of a step, but not over the loss of its node. */
export function isConnected({ shell }: Session): Promise<boolean> {
  return shell.run('true').then(
    () => true,
    () => false,
  );
}

export function settleFailed(step: QueuedStep, error: NodeError): void {
  step.settle({ failed: true, msg: [error.message, error.output ?? []].flat().join(': ') }, error);
}

export function asNodeError(error: unknown): NodeError {
  if (error instanceof NodeError) return error;
  if (!(error instanceof InputError)) throw error;
  const message = error.problems.map(({ place, message: text }) => (place ? `${place}: ${text}` : text)).join('; ');
  return new NodeError(message, { remedy: error.problems[0]?.remedy });
}

// So that an answer which cannot be used fails its own step, and not all of the exchange.
function deferred<T>(probe: Probe<T>): Probe<() => T> {
  return { scripts: probe.scripts, parse: (outputs) => () => probe.parse(outputs) };
}
