// Runs the lab's test files for ../run.ts. Most need the whole lab; those in the two lanes below run side by side.
import { basename, join } from 'node:path';
import { execa } from 'execa';

// These touch only the machines lb-N, and neither the gateway nor a VIP.
const ON_BALANCERS = ['ssh-fallback', 'ssh-login', 'ssh-nodes', 'ssh-routes'];
// These touch no machine lb-N, and never reset the whole lab.
const ELSEWHERE = ['check', 'playbooks', 'proxy', 'proxy-explain', 'proxy-trial', 'shards', 'trust'];

const order = JSON.parse(process.argv[2]);
const filesOf = (lane) => order.files.filter((file) => lane.includes(basename(file, '.test.ts')));
const [main, beside] = [filesOf(ELSEWHERE), filesOf(ON_BALANCERS)];

const [, output] = await Promise.all([run(main, 'inherit'), run(beside, main.length > 0 ? 'pipe' : 'inherit')]);
if (output) console.log(output);
await run(
  order.files.filter((file) => !main.includes(file) && !beside.includes(file)),
  'inherit',
);

async function run(files, stdio) {
  if (files.length === 0) return undefined;
  const args = ['--import=tsx', join(import.meta.dirname, 'mocha.ts'), JSON.stringify({ ...order, files })];
  const { all, failed } = await execa(process.execPath, args, { stdio, all: true, reject: false });
  if (failed) process.exitCode = 1;
  return all;
}
