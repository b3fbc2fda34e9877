// `npm test`: the tests that need no lab, then those on real nodes.
// `npm test -- FILE... [--grep TEXT]` runs some; `--unit` and `--lab` run one kind.
// Tests with [long] in their title run only when their file is named, or with `--long`; `--short` leaves them out.
// The lab has no route out, so what NAME.test.ts needs from the network is fetched by `prepare` in NAME.prepare.ts.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { buildImages, labUnavailableReason, withLab } from './lab/harness/index.ts';
import { scratchFolder } from './support/scratch.ts';

const SHOWN_FROM_MS = 2000;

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
const times: Record<string, number> = {};

const [buildStatus] = await Promise.all([
  usesLab && unitFiles.length > 0 ? buildImages().catch(complain) : 0,
  usesLab && prepareLabFiles(),
  unitFiles.length > 0 && runTests('support/mocha.ts', unitFiles, 20_000, withoutLab),
]);
if (obstacle) {
  console.log(`\nLeft out: the ${labFiles.length} files in test/lab, which need real nodes. ${obstacle}`);
  if (process.env.CI === 'true') totals.failures++;
} else if (buildStatus !== 0) {
  totals.failures++;
} else if (usesLab) {
  await runTests('support/lanes.ts', labFiles, 180_000, withLab);
}
for (const [file, ms] of Object.entries(times).toSorted(([, a], [, b]) => b - a)) {
  if (ms >= SHOWN_FROM_MS) console.log(`${(ms / 1000).toFixed(0).padStart(5)} s  test/${relative(testFolder, file)}`);
}
console.log(`${totals.passes} passed, ${totals.failures} failed`);
process.exitCode = totals.failures > 0 ? 1 : 0;

function allTestFiles() {
  return readdirSync(testFolder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.test.ts'))
    .map((name) => join(testFolder, name));
}

async function prepareLabFiles() {
  for (const file of labFiles.map((name) => name.replace(/\.test\.ts$/, '.prepare.ts')).filter(existsSync)) {
    // Its test then fails, and says that it was not prepared.
    await import(file).then(({ prepare }) => prepare({ includesLong })).catch(complain);
  }
}

async function withoutLab(command, args) {
  return (await execa(command, args, { stdio: 'inherit', reject: false })).exitCode;
}

async function runTests(runner, selected, timeout, start) {
  const statsFolder = scratchFolder();
  const order = JSON.stringify({ files: selected, timeout, grep: values.grep, includesLong, statsFolder });
  const status = await start(process.execPath, ['--import=tsx', join(testFolder, runner), order]).catch(complain);
  let failures = 0;
  for (const name of readdirSync(statsFolder)) {
    const stats = JSON.parse(readFileSync(join(statsFolder, name), 'utf8'));
    totals.passes += stats.passes;
    failures += stats.failures;
    Object.assign(times, stats.times);
  }
  totals.failures += failures || (status === 0 ? 0 : 1);
}

function complain(error) {
  console.error(error.message);
  return 1;
}
