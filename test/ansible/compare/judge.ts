// Runs one playbook with both tools, and prints where they differ.
import { type Difference, messageDifferences, stateDifferences } from './differences.ts';
import type { Options } from './options.ts';
import { ansibleSide, failureOf, provisionSide, pythonPackages, type Side } from './sides.ts';
import type { Run } from './tools.ts';
import type { Trial } from './trial.ts';
import { playbookTrial } from './trials.ts';
import type { Twins } from './twins.ts';

const MOST_SHOWN = 50;

type Sections = Record<string, Difference[]>;

/** Gives whether the two agree. */
export async function judge(trial: Trial & { isPlanOnly?: boolean }, twins: Twins, options: Options) {
  console.log(`\n== ${trial.name}`);
  if (trial.isPlanOnly && options['only-ansible']) return true;
  if (trial.isPlanOnly) {
    const side = await provisionSide(trial, twins, options, true);
    printSide('+ provision, validate and plan only', side);
    return printVerdict(trial, side.faults);
  }
  const ours = await ansibleSide(trial, twins, options);
  printSide('- Ansible', ours);
  const isSound = ours.runs.every(({ failure }) => !failure);
  if (options['only-ansible'] || (options.roles && !isSound)) return isSound;

  const theirs = options.against
    ? await ansibleSide(playbookTrial(options.against, options), twins, { ...options, fresh: true })
    : await provisionSide(trial, twins, options);
  printSide(options.against ? `+ Ansible with ${options.against}` : '+ provision', theirs);
  const lacking = options['no-python'] ? pythonPackages(twins) : [];
  const counts = ({ subject }: Difference) =>
    !lacking.includes(subject) && !options.ignore.some((pattern) => pattern.test(subject));
  const sections = Object.entries(sectionsOf(ours, theirs)).map(([title, all]) => [
    title,
    outermost(all.filter(counts)),
  ]);
  return printVerdict(trial, Object.fromEntries(sections));
}

export function sectionsOf(ours: Side, theirs: Side): Sections {
  const sections = { ...theirs.faults };
  const shown = new Set<string>();
  const isNew = (difference: Difference) => {
    const key = JSON.stringify(difference);
    return !shown.has(key) && shown.add(key);
  };
  // A playbook that is meant to fail may fail in its plan already.
  if (ours.runs[0].failure) delete sections['The plan on the bare node fails'];
  for (const [index, title] of ['first', 'second'].entries()) {
    const [a, b] = [ours.runs[index], theirs.runs[index]];
    if (Boolean(a.failure) !== Boolean(b.failure))
      return { ...sections, [`Only one ${title} run fails`]: [...failureOf(a), ...failureOf(b)] };
    // provision undoes a run that fails, so the nodes are then meant to differ.
    if (a.failure) return sections;
    sections[`After the ${title} run`] = [...messageDifferences(a, b), ...stateDifferences(a.state, b.state)].filter(
      isNew,
    );
  }
  const [a, b] = [ours.runs[1], theirs.runs[1]];
  const isIdle = a.changes.length === 0;
  if (isIdle !== (b.changes.length === 0))
    sections['Only one second run changes something'] = [...changesOf(a, '-'), ...changesOf(b, '+')];
  // A plan runs no command, so it cannot know what follows from one. The summary of the side lists those steps.
  const planned = theirs.laterPlan?.changes.filter(({ action }) => action !== 'unknown');
  if (isIdle && planned) sections['The plan after the apply has changes'] = changesOf({ changes: planned }, '+');
  return sections;
}

// One line is enough for a folder that only one side has.
function outermost(differences: Difference[]) {
  const lone = differences.filter(({ lines }) => /^(-absent,\+folder|-folder.*,\+absent$)/.test(lines.join()));
  return differences.filter(
    ({ node, subject }) => !lone.some((top) => top.node === node && subject.startsWith(`${top.subject}/`)),
  );
}

function printSide(title: string, { runs, folder, isCached, laterPlan }: Side) {
  const outcomes = runs.map(
    ({ failure, changes, durationMs }) =>
      `${failure ? 'FAILED' : `${changes.length} changes`} in ${(durationMs / 1000).toFixed(1)} s`,
  );
  console.log(`${title}${isCached ? ' (cached)' : ''}: ${outcomes.join(', then ')}\n    outputs: ${folder}`);
  for (const { failure } of runs) if (failure) console.log(`    ${failure.replaceAll('\n', '\n    ')}`);
  const listOf = (run: Run) => [...new Set(run.changes.map(labelOf))].join('; ');
  if (laterPlan?.changes.length) console.log(`    the plan after the apply has: ${listOf(laterPlan)}`);
  if (runs[1]?.changes.length) console.log(`    the second run changed: ${listOf(runs[1])}`);
}

function printVerdict({ name }: Trial, sections: Sections) {
  const filled = Object.entries(sections).filter(([, differences]) => differences.length > 0);
  for (const [title, differences] of filled) {
    console.log(`${title}:`);
    for (const { node, subject, lines } of differences.slice(0, MOST_SHOWN))
      console.log([`  ${node ? `${node} ` : ''}${subject}`, ...lines].join('\n    '));
    if (differences.length > MOST_SHOWN) console.log(`  and ${differences.length - MOST_SHOWN} more`);
  }
  const count = filled.flatMap(([, differences]) => differences).length;
  console.log(`${name}: ${count || 'no'} difference${count === 1 ? '' : 's'}`);
  return count === 0;
}

function changesOf({ changes }: Pick<Run, 'changes'>, sign: string): Difference[] {
  return changes.map((change) => ({ node: change.node, subject: `${sign}${labelOf(change)}`, lines: [] }));
}

function labelOf({ task, action, resource }: Run['changes'][number]) {
  return resource ? `${action} ${resource}` : task;
}
