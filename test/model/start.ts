// `npm run test:model` tries thousands of sequences. With `-- --faults` it takes each protection of faults.ts out of a
// copy of the source, and passes only if the sequences then find that.
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../lib/package-files.ts';
import { scratchFolder } from '../support/scratch.ts';
import { FAULTS } from './faults.ts';

const sequences = Number(process.env.SEQUENCES ?? (process.argv[2] === '--faults' ? 600 : 2000));
const seed = Number(process.env.SEED ?? 1);
const startedAt = performance.now();
const seconds = () => `${Math.round((performance.now() - startedAt) / 1000)} s`;

if (process.argv[2] === '--worker') {
  const { explore } = await import('./explore.ts');
  await explore(sequences, seed).then(console.log, ({ message }) => (console.error(message), process.exit(1)));
} else if (process.argv[2] === '--faults') {
  // Otherwise any failure would pass for a find.
  const intact = await worker(packagePath('.'), sequences, seed);
  if (intact.failed) throw new Error(`The sequences fail without a fault:\n${intact.stderr}`);
  for (const [name, { file, from, to }] of Object.entries(FAULTS)) {
    const copy = scratchFolder();
    for (const part of ['lib', 'tasks', 'playbooks', 'test', 'package.json'])
      cpSync(packagePath(part), join(copy, part), { recursive: true });
    symlinkSync(packagePath('node_modules'), join(copy, 'node_modules'));
    writeFileSync(
      join(copy, file),
      readFileSync(join(copy, file), 'utf8').replace(from, () => to),
    );
    const { failed, stderr } = await worker(copy, sequences, seed);
    const isFound = failed && stderr.includes('\nafter\n');
    console.log(`${isFound ? 'Found' : 'NOT FOUND'} after ${seconds()}: an engine that ${name}\n${stderr}\n`);
    if (!isFound) process.exitCode = 1;
  }
} else {
  const workers = availableParallelism();
  const results = await Promise.all(
    Array.from({ length: workers }, (_, index) => worker(packagePath('.'), sequences / workers, seed * 1000 + index)),
  );
  for (const { stderr } of results.filter(({ failed }) => failed)) console.error(stderr);
  if (results.some(({ failed }) => failed)) process.exitCode = 1;
  else
    console.log(
      `${sequences} sequences, ${results.reduce((sum, { stdout }) => sum + Number(stdout), 0)} steps, ${seconds()}`,
    );
}

function worker(root, count, ownSeed) {
  const env = { SEQUENCES: String(count), SEED: String(ownSeed) };
  return execa(process.execPath, ['--import=tsx', 'test/model/start.ts', '--worker'], {
    cwd: root,
    env,
    reject: false,
  });
}
