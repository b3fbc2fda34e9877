// Counts the asserts of each target that pass with Ansible, and those of them that pass with provision.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { cached, outputFolder } from '../cache.ts';
import type { Options } from '../options.ts';
import { type Run, runAnsible, runProvision } from '../tools.ts';
import type { Trial } from '../trial.ts';
import type { Twins } from '../twins.ts';
import { withoutSteps, writeCopy } from './rewrite.ts';
import { whyNotRun } from './select.ts';

const MOST_ATTEMPTS = 12;
const REWRITE = join(import.meta.dirname, 'rewrite.ts');

/** Prints a row for each target, and gives whether provision passes all that Ansible does. */
export async function scoreTargets(trials: Trial[], twins: Twins, options: Options) {
  const total = { ansible: 0, provision: 0 };
  printRow('Target', 'Ansible', 'provision', "provision's first failure");
  for (const trial of trials) {
    const reason = whyNotRun(trial);
    if (reason) {
      printRow(trial.name, '-', '-', `not run: ${reason}`);
      continue;
    }
    writeCopy(trial);
    const ours = await cached(
      { ...trial, sources: [...trial.sources, REWRITE] },
      twins,
      options.fresh,
      async (folder) => {
        await twins.boot(trial);
        return runAnsible(trial, twins, join(folder, 'first.log'));
      },
    );
    const verdicts = [...verdictsOf(ours)];
    const expected = verdicts.filter(([, verdict]) => verdict === 'passed').map(([place]) => place);
    const ofAnsible = `${expected.length} of ${verdicts.length}`;
    total.ansible += expected.length;
    if (options['only-ansible'] || expected.length === 0) printRow(trial.name, ofAnsible, '-', '');
    else {
      const { passed, failures } = await scoreProvision(trial, twins, options, expected);
      total.provision += passed;
      printRow(trial.name, ofAnsible, passed, failures[0] ?? '');
      console.log(`    all failures: ${join(outputFolder(trial), 'failures.txt')}`);
    }
    if (ours.failure) console.log(`    Ansible ended early: ${ours.failure.split('\n')[0]}`);
    console.log(`    Ansible's output: ${ours.folder}`);
  }
  printRow('All', total.ansible, options['only-ansible'] ? '-' : total.provision, '');
  return options['only-ansible'] || total.ansible === total.provision;
}

// `ignore_errors` does not cover a step that provision refuses, so that step is taken out and the target runs again.
async function scoreProvision(trial: Trial, twins: Twins, options: Options, expected: string[]) {
  const folder = outputFolder(trial);
  rmSync(folder, { recursive: true, force: true });
  const failures = [];
  let run: Run;
  for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
    await twins.boot(trial, { hasPython: !options['no-python'] });
    run = await runProvision('apply', trial, twins, join(folder, `attempt-${attempt}.json`));
    if (!run.failure) break;
    failures.push(...run.failure.replaceAll(`${dirname(trial.playbook)}/roles/`, '').split('\n'));
    if (!takeOutSteps(run.failure, dirname(trial.playbook))) break;
  }
  const verdicts = verdictsOf(run);
  const missed = expected.filter((place) => verdicts.get(place) !== 'passed');
  failures.push(...missed.map((place) => `${place}: ${verdicts.get(place) ?? 'not reached'}`));
  writeFileSync(join(folder, 'failures.txt'), failures.map((line) => `${line}\n`).join(''));
  return { passed: expected.length - missed.length, failures };
}

function takeOutSteps(failure: string, folder: string) {
  const places = [...failure.matchAll(/([\w.-]+\/(?:tasks|handlers|tests)\/\S+?\.ya?ml):(\d+)/g)];
  const changed = [...new Set(places.map(([, file]) => file))].filter((file) => {
    const path = join(folder, 'roles', file);
    if (!existsSync(path)) return false;
    const text = readFileSync(path, 'utf8');
    const lines = places.filter((place) => place[1] === file).map((place) => Number(place[2]));
    writeFileSync(path, withoutSteps(text, lines));
    return readFileSync(path, 'utf8') !== text;
  });
  return changed.length > 0;
}

/** By place. An assert that is reached several times has to pass each time. */
function verdictsOf({ messages }: Run) {
  const verdicts = new Map<string, string>();
  for (const { message } of messages) {
    const [, place, verdict] = /\bverdict (\S+:\d+): (passed|.*)/.exec(message) ?? [];
    if (place && verdict !== 'skipped' && !verdicts.get(place)?.startsWith('failed')) verdicts.set(place, verdict);
  }
  return verdicts;
}

function printRow(name: string, ansible: string | number, provision: string | number, remark: string) {
  const row = `${name.padEnd(24)}${String(ansible).padStart(11)}${String(provision).padStart(11)}  ${remark.slice(0, 200)}`;
  console.log(row.trimEnd());
}
