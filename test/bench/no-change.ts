// Runs with nothing to do on seven nodes, beside the floor.
import { attachLab, labInventory } from '../lab/harness/index.ts';
import { succeed } from '../support/cli.ts';
import { withDelay } from './support/delay.ts';
import { floorOf, race, runOf } from './support/race.ts';

const lab = attachLab();
const near = labInventory(lab);
await succeed('apply', near);

for (const [title, inventory] of Object.entries({
  '7 nodes': near,
  '7 nodes, 50 ms away': await withDelay(near, 50),
})) {
  await race(
    `No change, ${title}`,
    { lab, inventory, rounds: 21 },
    { floor: floorOf(inventory), apply: runOf('apply', inventory), plan: runOf('plan', inventory) },
  );
}
