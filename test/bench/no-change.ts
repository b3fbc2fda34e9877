// A run with nothing to do on the seven nodes, beside the floor. The three take turns, so noise hits all alike.
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { attachLab, labInventory } from '../lab/harness/index.ts';
import { provision, succeed } from '../support/cli.ts';
import { inventoryFile } from '../support/scratch.ts';
import { median, spread } from './figures.ts';

const ROUNDS = 20;

const lab = attachLab();
const inventory = inventoryFile(labInventory(lab));
await succeed('apply', inventory);

const floor = [
  fileURLToPath(new URL('floor.cjs', import.meta.url)),
  lab.identityFile,
  ...lab.nodes.map(({ address }) => address),
];
const contenders = {
  floor: () => execa(process.execPath, floor, { extendEnv: false }),
  apply: () => provision('apply', inventory, { reject: true }),
  plan: () => provision('plan --exit-code', inventory, { reject: true }),
};
const times = { floor: [], apply: [], plan: [] };
// The first round warms up.
for (let round = 0; round <= ROUNDS; round++) {
  for (const [name, start] of Object.entries(contenders)) {
    const { durationMs } = await start();
    if (round > 0) times[name].push(durationMs);
  }
}
for (const [name, own] of Object.entries(times)) {
  console.log(`${name.padEnd(6)}${spread(own)}, ${(median(own) / median(times.floor)).toFixed(2)} x the floor`);
}
