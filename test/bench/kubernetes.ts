// What kubectl notices of an operator's work on a real cluster.
import { kubernetes, removeCluster } from '../lab/harness/cluster/index.ts';
import { whyLeftOut } from '../lab/harness/extras.ts';
import { attachLab, labInventory } from '../lab/harness/index.ts';
import { CHANGES } from '../lab/support/cluster-changes.ts';
import { controlPlanesOf, describeFigures, setUpCluster, underKubectl } from '../lab/support/kubernetes.ts';

const obstacle = whyLeftOut([kubernetes]);
if (obstacle) throw new Error(obstacle);
const lab = attachLab();

for (const [kind, { without = [], ...options }] of Object.entries({
  'Three control planes': {},
  'Three control planes, without anonymous access': { anonymousAuth: false },
  'One control plane': { without: ['cp-2', 'cp-3'] },
})) {
  const inventory = labInventory(lab);
  inventory.nodes = inventory.nodes.filter(({ name }) => !without.includes(name));
  await setUpCluster(lab, inventory, options);
  console.log(`\n${kind}`);
  for (const [title, change] of Object.entries(CHANGES)) {
    // Only the drains are repeated, since their figure is a time.
    const rounds = change.handOvers > 1 ? Number(process.env.ROUNDS ?? 5) : 1;
    const work = async () => {
      for (let round = 0; round < rounds; round++) await change.run(lab, inventory);
    };
    console.log(`  ${title}: ${describeFigures(await underKubectl(lab, work, controlPlanesOf(inventory)))}`);
  }
}
await removeCluster();
