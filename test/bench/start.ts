// `npm run bench [-- NAME...]`. ROUNDS=N changes how often each contender runs.
import { fileURLToPath } from 'node:url';
import { kubernetes } from '../lab/harness/cluster/programs.ts';
import { installHostPackages } from '../lab/harness/host.ts';
import { withLab } from '../lab/harness/index.ts';

const BENCHMARKS = ['no-change', 'failover', 'peers', 'fleet', 'profile', 'offline', 'routes', 'kubernetes'];

for (const name of process.argv.length > 2 ? process.argv.slice(2) : BENCHMARKS) {
  if (!BENCHMARKS.includes(name)) throw new Error(`Choose from: ${BENCHMARKS.join(', ')}.`);
  if (name === 'peers') await installHostPackages(['ansible-core', 'ansible-mitogen']);
  if (name === 'profile') await installHostPackages(['linux-perf']);
  if (name === 'routes') await installHostPackages(['wrk']);
  if (name === 'kubernetes') await kubernetes.ensure();
  const status = await withLab(process.execPath, [
    '--import=tsx',
    fileURLToPath(new URL(`${name}.ts`, import.meta.url)),
  ]);
  process.exitCode ||= status;
}
