// Where the processors' time goes on 50 nodes, by program: what a run with nothing to do costs beyond the floor.
import { execa } from 'execa';
import { attachLab } from '../lab/harness/index.ts';
import { scratchFolder } from '../support/scratch.ts';
import { endSessions, provisionedFleet } from './support/fleet.ts';
import { floorOf, runOf } from './support/race.ts';

const SAMPLE_MS = 2;
const ROUNDS = Number(process.env.ROUNDS ?? 7);
const PARTS = {
  'sshd and sudo': /^(sshd|sudo|bash|run-parts|10-uname|uname|true)/,
  'the session that PAM starts': /systemd|dbus|^\(/,
  controller: /^node$/,
  sh: /^sh$/,
  'programs that sh starts': /^(env|head|flock|sleep|cat|grep|stat|awk|systemctl|dpkg-query|ss|ip)$/,
  'idle processors': /^swapper$/,
  "the nodes' own services, and the rest": /./,
};

const lab = attachLab();
const inventory = await provisionedFleet(lab, 50);
const contenders = { floor: floorOf(inventory), apply: runOf('apply', inventory) };
const samples = { floor: [], apply: [] };
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, start] of Object.entries(contenders)) {
    await endSessions(lab, inventory);
    samples[name].push(...(await sampled(start)));
  }
}

console.log(`\n${'Milliseconds for each node'.padEnd(40)}   floor   apply`);
for (const part of Object.keys(PARTS)) {
  const figures = Object.values(samples).map((parts) => parts.filter((each) => each === part).length);
  const perNode = figures.map((count) => (count * SAMPLE_MS) / ROUNDS / inventory.nodes.length);
  console.log(`  ${part.padEnd(38)}${perNode.map((figure) => figure.toFixed(1).padStart(8)).join('')}`);
}

/** The part that each sample falls in, from the contender's start to its end. */
async function sampled(start) {
  const file = `${scratchFolder()}/samples`;
  const options = ['--all-cpus', '--event=cpu-clock', `--count=${SAMPLE_MS * 1e6}`, '--clockid=monotonic'];
  // perf records for as long as cat runs, and the echo shows that it has begun.
  const perf = execa('perf', ['record', ...options, `--output=${file}`, 'cat']);
  perf.stdin.write('\n');
  await new Promise((resolve) => perf.stdout.once('data', resolve));
  const from = monotonicSeconds();
  await start();
  const to = monotonicSeconds();
  perf.stdin.end();
  await perf;
  const { stdout } = await execa`perf script --input=${file} --fields=comm,time`;
  return [...stdout.matchAll(/^ *(.+?) +([\d.]+): *$/gm)]
    .filter(([, , time]) => Number(time) >= from && Number(time) <= to)
    .map(([, program]) => Object.keys(PARTS).find((part) => PARTS[part].test(program)));
}

function monotonicSeconds() {
  return Number(process.hrtime.bigint()) / 1e9;
}
