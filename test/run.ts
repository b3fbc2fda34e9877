// `npm test`: the tests that need no lab, then those on real nodes.
// `npm test -- FILE... [--grep TEXT]` runs some; `--unit` and `--lab` run one kind.
// Tests with [long] in their title run only when their file is named, or with `--long`.
// The lab has no route out, so what NAME.test.ts needs from the network is fetched by `prepare` in NAME.prepare.ts.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { labUnavailableReason, withLab } from './lab/harness/index.ts';

const testFolder = fileURLToPath(new URL('.', import.meta.url));
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { unit: { type: 'boolean' }, lab: { type: 'boolean' }, long: { type: 'boolean' }, grep: { type: 'string' } },
});

const files = (positionals.length > 0 ? positionals.map((file) => resolve(file)) : allTestFiles()).toSorted();
const needsLab = (file) => file.startsWith(join(testFolder, 'lab/'));
const unitFiles = values.lab ? [] : files.filter((file) => !needsLab(file));
const labFiles = values.unit ? [] : files.filter(needsLab);
const includesLong = values.long || positionals.length > 0;
const totals = { passes: 0, failures: 0 };

if (unitFiles.length > 0) {
  await runMocha(
    unitFiles,
    20_000,
    async (command, args) => (await execa(command, args, { stdio: 'inherit', reject: false })).exitCode,
  );
}
const obstacle = labFiles.length > 0 && labUnavailableReason();
if (obstacle) {
  console.log(`\nLeft out: the ${labFiles.length} files in test/lab, which need real nodes. ${obstacle}`);
  if (process.env.CI === 'true') totals.failures++;
} else if (labFiles.length > 0) {
  for (const file of labFiles.map((name) => name.replace(/\.test\.ts$/, '.prepare.ts')).filter(existsSync)) {
    // Its test then fails, and says that it was not prepared.
    await import(file).then(({ prepare }) => prepare({ includesLong })).catch((error) => console.error(error.message));
  }
  await runMocha(labFiles, 180_000, withLab);
}
console.log(`${totals.passes} passed, ${totals.failures} failed`);
process.exitCode = totals.failures > 0 ? 1 : 0;

function allTestFiles() {
  return readdirSync(testFolder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.test.ts'))
    .map((name) => join(testFolder, name));
}

async function runMocha(selected, timeout, start) {
  const folder = mkdtempSync(join(tmpdir(), 'provision-test-'));
  const statsFile = join(folder, 'stats.json');
  const order = JSON.stringify({ files: selected, timeout, grep: values.grep, includesLong, statsFile });
  const status = await start(process.execPath, ['--import=tsx', join(testFolder, 'support/mocha.ts'), order]).catch(
    (error) => {
      console.error(error.message);
      return 1;
    },
  );
  const { passes, failures } = existsSync(statsFile)
    ? JSON.parse(readFileSync(statsFile, 'utf8'))
    : { passes: 0, failures: 0 };
  totals.passes += passes;
  totals.failures += failures || (status === 0 ? 0 : 1);
  rmSync(folder, { recursive: true });
}
