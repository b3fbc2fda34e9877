// `npm test`: the tests on real nodes, and beside them those that need no lab.
// `npm test -- FILE... [--grep TEXT]` runs some; `--unit` and `--lab` run one kind.
// Tests with [long] in their title run only when their file is named, or with `--long`; `--short` leaves them out.
// The lab has no route out, so what NAME.test.ts needs from the network is fetched by `prepare` in NAME.prepare.ts.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import pLimit from 'p-limit';
import { buildImages, labUnavailableReason } from './lab/harness/index.ts';
import { failedTests, fileTimes, printSummary, timed } from './support/run-summary.ts';
import { scratchFolder } from './support/scratch.ts';

// No test in these files counts on a VIP moving in time, so they can run in a second lab with the processor time that is left.
const WITHOUT_VIPS =
  /^(check|exec|health-checks|install|large-files|own-tasks|playbooks|proxy.*|registries|rollouts|secrets|shards|ssh-.*|step.*|touching-twice|transactions|trust)$/;
// In these, only long tests do.
const SHORT_WITHOUT_VIPS = /^(rollback|shipped-playbooks)$/;
// These spend their time on leases and locks that have to run out.
const MOSTLY_WAITING = /\/(remote\/shell|engine\/guards)\.test\.ts$/;
// About a quarter of the unit tests' time. They come last, for the core that is free first.
const LAST_UNITS = /\/test\/playbook\/ansible\//;

const testFolder = fileURLToPath(new URL('.', import.meta.url));
const flag = { type: 'boolean' } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { unit: flag, lab: flag, long: flag, short: flag, grep: { type: 'string' } },
});

const files = (positionals.length > 0 ? positionals.map((file) => resolve(file)) : allTestFiles()).toSorted();
const needsLab = (file) => file.startsWith(join(testFolder, 'lab/'));
const unitFiles = values.lab ? [] : files.filter((file) => !needsLab(file));
const labFiles = values.unit ? [] : files.filter(needsLab);
const includesLong = !values.short && (values.long || positionals.length > 0);
const obstacle = labFiles.length > 0 && labUnavailableReason();
const usesLab = labFiles.length > 0 && !obstacle;
const totals = { passes: 0, failures: 0 };

if (obstacle) {
  console.log(`\nLeft out: the ${labFiles.length} files in test/lab, which need real nodes. ${obstacle}`);
  if (process.env.CI === 'true') totals.failures++;
}
const isLabReady = usesLab && timed('images', () => buildImages().catch(complain)).then((status) => status === 0);
const second = labFiles.every(suitsSecondLab) ? [] : labFiles.filter(suitsSecondLab);
const first = labFiles.filter((file) => !second.includes(file));
// What runs beside the first lab gives way to it, and prints afterwards.
const beside = usesLab ? { nice: 10, stdio: 'pipe' } : {};
for (const output of await runParts()) if (output) console.log(output);
if (usesLab && !(await isLabReady)) totals.failures++;
printSummary();
console.log(`${totals.passes} passed, ${totals.failures} failed`);
process.exitCode = totals.failures > 0 ? 1 : 0;

function allTestFiles() {
  return readdirSync(testFolder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.test.ts'))
    .map((name) => join(testFolder, name));
}

function suitsSecondLab(file) {
  const name = basename(file, '.test.ts');
  return WITHOUT_VIPS.test(name) || (!includesLong && SHORT_WITHOUT_VIPS.test(name));
}

async function prepareLabFiles(selected) {
  if (!usesLab) return;
  for (const file of selected.map((name) => name.replace(/\.test\.ts$/, '.prepare.ts')).filter(existsSync)) {
    // Its test then fails, and says that it was not prepared.
    const work = () => import(file).then(({ prepare }) => prepare({ includesLong }));
    await timed(basename(file), work).catch(complain);
  }
}

/** Two busy parts at a time, so that the first lab always has a core. */
function runParts() {
  const waiting = unitFiles.filter((file) => usesLab && MOSTLY_WAITING.test(file));
  const last = unitFiles.filter((file) => usesLab && LAST_UNITS.test(file));
  const others = unitFiles.filter((file) => !waiting.includes(file) && !last.includes(file));
  const runUnits = (title, selected) => runTests(title, 'support/mocha.ts', selected, 60_000, beside);
  const isSecondPrepared = prepareLabFiles(second);
  const busyParts = [
    () => prepareLabFiles(first).then(() => runInLab('first lab', first)),
    () => isSecondPrepared.then(() => runUnits('unit tests', others)),
    () => isSecondPrepared.then(() => runInLab('second lab', second, { ...beside, env: { LAB_SECOND: '1' } })),
    () => runUnits("unit tests of Ansible's playbooks", last),
  ];
  const limit = pLimit(2);
  return Promise.all([...busyParts.map((part) => limit(part)), runUnits('unit tests that mostly wait', waiting)]);
}

async function runInLab(title, selected, options = {}) {
  return (await isLabReady) ? runTests(title, 'support/in-lab.ts', selected, 180_000, options) : undefined;
}

/** Gives the output, unless that was shown as it came. */
async function runTests(title, runner, selected, timeout, { nice = 0, stdio = 'inherit', env = {} }) {
  if (selected.length === 0) return undefined;
  const statsFolder = scratchFolder();
  const order = JSON.stringify({ files: selected, timeout, grep: values.grep, includesLong, statsFolder });
  const command = ['-n', String(nice), process.execPath, '--import=tsx', join(testFolder, runner), order];
  // Ctrl-C reaches it from the terminal, and it takes its lab down by itself.
  const { failed, all } = await timed(title, () =>
    execa('nice', command, { stdio, env, all: true, reject: false, cleanup: false }),
  );
  let failures = 0;
  for (const name of readdirSync(statsFolder)) {
    const stats = JSON.parse(readFileSync(join(statsFolder, name), 'utf8'));
    totals.passes += stats.passes;
    failures += stats.failures;
    Object.assign(fileTimes, stats.times);
    failedTests.push(...stats.failed);
  }
  totals.failures += failures || (failed ? 1 : 0);
  return all;
}

function complain(error) {
  console.error(error.message);
  return 1;
}
