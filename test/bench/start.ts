// `npm run bench [-- NAME...]`
import { fileURLToPath } from 'node:url';
import { withLab } from '../lab/harness/index.ts';

const BENCHMARKS = ['no-change', 'failover'];

for (const name of process.argv.length > 2 ? process.argv.slice(2) : BENCHMARKS) {
  if (!BENCHMARKS.includes(name)) throw new Error(`Choose from: ${BENCHMARKS.join(', ')}.`);
  process.exitCode ||= await withLab(process.execPath, [
    '--import=tsx',
    fileURLToPath(new URL(`${name}.ts`, import.meta.url)),
  ]);
}
