// A side is what one tool does to bare twins in two runs.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { cached, outputFolder } from './cache.ts';
import { type Difference, stateDifferences } from './differences.ts';
import { observe, type State } from './observe.ts';
import type { Options } from './options.ts';
import { type Run, rollBack, runAnsible, runProvision } from './tools.ts';
import type { Trial } from './trial.ts';
import type { Twins } from './twins.ts';

export interface Side {
  /** There is no second one after a failure. */
  runs: (Run & { state: State })[];
  folder: string;
  isCached?: boolean;
  /** What only provision can get wrong: its plans and its rollback. */
  faults?: Record<string, Difference[]>;
  /** The plan between the two runs. */
  laterPlan?: Run;
}

export function ansibleSide(trial: Trial, twins: Twins, { fresh }: Options): Promise<Side> {
  return cached(trial, twins, fresh, async (folder) => {
    await twins.boot(trial);
    const runs = [];
    for (const name of ['first', 'second']) {
      const run = await runAnsible(trial, twins, join(folder, `${name}.log`));
      runs.push({ ...run, state: await observe(twins) });
      if (run.failure) break;
    }
    return { runs };
  });
}

export async function provisionSide(trial: Trial, twins: Twins, options: Options, isPlanOnly = false): Promise<Side> {
  const folder = outputFolder(trial);
  rmSync(folder, { recursive: true, force: true });
  const image = { hasPython: !options['no-python'] };
  const run = (command: string, name: string) => runProvision(command, trial, twins, join(folder, `${name}.json`));
  const apply = async (name: string) => ({ ...(await run('apply', name)), state: await observe(twins, image) });

  await twins.boot(trial, image);
  const bare = await observe(twins, image);
  const validation = isPlanOnly ? await run('validate', 'validate') : undefined;
  const plan = await run('plan', 'plan');
  const faults = {
    'validate fails': failureOf(validation),
    'The plan on the bare node fails': failureOf(plan),
    'The plan changed the node (- before, + after)': stateDifferences(bare, await observe(twins, image)),
  };
  if (isPlanOnly) return { runs: [], folder, faults };
  const first = await apply('first');
  if (first.failure) return { runs: [first], folder, faults };

  const laterPlan = await run('plan', 'later-plan');
  faults['The plan after the apply fails'] = failureOf(laterPlan);
  const runs = [first, await apply('second')];
  if (options.rollback && first.changes.length > 0) {
    const rollback = await rollBack(trial, twins, join(folder, 'rollback.json'));
    faults['The rollback fails'] = failureOf(rollback);
    if (!rollback.failure)
      faults['The rollback left files changed (- bare, + after it)'] = notRestored(
        bare,
        runs,
        await observe(twins, image),
      );
  }
  return { runs, folder, faults, laterPlan };
}

/** The settings that only a twin with Python has from the start. */
export function pythonPackages({ pythonLayer, layers }: Twins) {
  const namesIn = (layer: string) => readFileSync(join(layer, 'var/lib/dpkg/status'), 'utf8').match(/^Package: .*/gm);
  const usual = new Set(namesIn(layers.at(-1)));
  return namesIn(pythonLayer)
    .filter((line) => !usual.has(line))
    .map((line) => line.replace('Package:', 'package'));
}

// A rollback takes back neither packages nor commands. After those, only the files that the runs named are its to restore.
function notRestored(bare: State, runs: Side['runs'], restored: State) {
  const changes = runs.flatMap((run) => run.changes);
  const applied = runs.at(-1).state;
  const files = stateDifferences(bare, restored).filter(({ subject }) => subject.startsWith('/'));
  const hasPackages = stateDifferences(bare, applied).some(({ subject }) => subject.startsWith('package '));
  if (!hasPackages && !changes.some(({ irreversible }) => irreversible)) return files;
  const undone = stateDifferences(applied, restored);
  return files.filter(
    ({ node, subject }) =>
      changes.some((change) => change.node === node && change.resource === subject) &&
      !undone.some((other) => other.node === node && other.subject === subject),
  );
}

export function failureOf(run: Run | undefined): Difference[] {
  return run?.failure ? [{ subject: run.failure, lines: [] }] : [];
}
