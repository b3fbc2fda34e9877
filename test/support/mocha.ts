// Runs test files for ../run.ts, in a process of its own since lab tests live in another network namespace.
import { writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import fc from 'fast-check';
import Mocha from 'mocha';

const { files, timeout, grep, includesLong, statsFolder } = JSON.parse(process.argv[2]);

// Property tests are repeatable; SEED=N explores further.
// Mocha loads a file with require() where it can, which gives it another copy of the library.
for (const copy of [fc, createRequire(import.meta.url)('fast-check')])
  copy.configureGlobal({ seed: Number(process.env.SEED ?? 1) });

const mocha = new Mocha({ timeout, fgrep: grep, slow: 2000, forbidOnly: process.env.CI === 'true' });
for (const file of files) mocha.addFile(file);
await mocha.loadFilesAsync();
if (!includesLong) dropLongTests(mocha.suite);
const times = {};
let lastEnd = performance.now();
const runner = mocha.run((failures) => {
  writeFileSync(join(statsFolder, `${process.pid}.json`), JSON.stringify({ ...runner.stats, times }));
  process.exit(failures > 0 ? 1 : 0);
});
runner.on('suite end', ({ parent, file }) => {
  if (!parent?.root) return;
  times[file] = (times[file] ?? 0) + performance.now() - lastEnd;
  lastEnd = performance.now();
});

function dropLongTests(suite) {
  const isShort = ({ title }) => !title.includes('[long]');
  suite.tests = suite.tests.filter(isShort);
  suite.suites = suite.suites.filter(isShort);
  suite.suites.forEach(dropLongTests);
}
