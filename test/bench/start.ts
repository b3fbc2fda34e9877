// `npm run bench [-- NAME...]`, or `npm run bench -- roles DIR [ROLE...]`. ROUNDS=N changes how often each contender runs.
import { fileURLToPath } from 'node:url';
import { ansibleCore } from '../ansible/ansible-core.ts';
import { ensureImages } from '../ansible/compare/images.ts';
import { packagesOf } from '../ansible/compare/roles.ts';
import { kubernetes } from '../lab/harness/cluster/programs.ts';
import { whyLeftOut } from '../lab/harness/extras.ts';
import { installHostPackages } from '../lab/harness/host.ts';
import { buildImages, withLab } from '../lab/harness/index.ts';
import { mitogen } from './peers/ansible.ts';

const BENCHMARKS = [
  'no-change',
  'failover',
  'overload',
  'peers',
  'fleet',
  'profile',
  'offline',
  'sizes',
  'routes',
  'kubernetes',
];

if (process.argv[2] === 'roles') {
  const args = process.argv.slice(3);
  if (args.length === 0) throw new Error('Name the folder of the public roles: npm run bench -- roles DIR.');
  await buildImages();
  await ensureImages(packagesOf(args.slice(1)));
  const script = fileURLToPath(new URL('roles.ts', import.meta.url));
  process.exit(await withLab(process.execPath, ['--import=tsx', script, ...args], { isEmpty: true }));
}

for (const name of process.argv.length > 2 ? process.argv.slice(2) : BENCHMARKS) {
  if (!BENCHMARKS.includes(name)) throw new Error(`Choose from: ${BENCHMARKS.join(', ')}, or roles DIR.`);
  if (name === 'peers') {
    await buildImages();
    for (const extra of [ansibleCore, mitogen]) await extra.ensure();
    const reason = whyLeftOut([ansibleCore, mitogen]);
    if (reason) throw new Error(reason);
  }
  if (name === 'profile') await installHostPackages(['linux-perf']);
  if (name === 'routes') await installHostPackages(['wrk']);
  if (name === 'kubernetes') await kubernetes.ensure();
  const status = await withLab(process.execPath, [
    '--import=tsx',
    fileURLToPath(new URL(`${name}.ts`, import.meta.url)),
  ]);
  process.exitCode ||= status;
}
