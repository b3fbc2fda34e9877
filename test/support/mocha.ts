// Runs test files for ../run.ts, in a process of its own since lab tests live in another network namespace.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import Mocha from 'mocha';

const { files, timeout, grep = '', includesLong, statsFolder } = JSON.parse(process.argv[2]);

// Property tests are repeatable; SEED=N explores further.
fc.configureGlobal({ seed: Number(process.env.SEED ?? 1) });

const mocha = new Mocha({ timeout, slow: 2000, forbidOnly: process.env.CI === 'true' });
mocha.grep(new RegExp(`^${includesLong ? '' : '(?!.*\\[long\\])'}.*${grep.replaceAll(/\W/g, '\\$&')}`, 's'));
// Mocha's own loader tries require() first, which makes a second copy of each module and hides the real error.
for (const file of files) {
  mocha.suite.emit('pre-require', globalThis, file, mocha);
  await import(file);
}
const times = {};
const failed = [];
let lastEnd = performance.now();
const runner = mocha.run((failures) => {
  writeFileSync(join(statsFolder, `${process.pid}.json`), JSON.stringify({ ...runner.stats, times, failed }));
  process.exit(failures > 0 ? 1 : 0);
});
runner.on('fail', (test, error) => failed.push({ title: test.fullTitle(), stack: String(error.stack ?? error) }));
runner.on('suite end', ({ parent, file }) => {
  if (!parent?.root) return;
  times[file] = (times[file] ?? 0) + performance.now() - lastEnd;
  lastEnd = performance.now();
});
