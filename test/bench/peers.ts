// provision beside Ansible and Mitogen, on nodes that have Python.
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { execa } from 'execa';
import { attachLab } from '../lab/harness/index.ts';
import { readState, writeState } from '../lab/harness/state.ts';
import { succeed } from '../support/cli.ts';
import { ansibleFor, ownedFiles } from './peers/ansible.ts';
import { growTo } from './support/fleet.ts';
import { floorOf, race, runOf } from './support/race.ts';

const lab = attachLab();
const state = readState();
const images = `${state.images}/with-python`;
if (!existsSync(images))
  await execa`bash ${fileURLToPath(new URL('peers/add-python.sh', import.meta.url))} ${state.images} ${images}`;
writeState({ ...state, images });
await lab.reset();

const seven = await provisioned(7);
const owned = ownedFiles(lab, seven);
const peers = Object.entries(ansibleFor(lab, seven, owned));
const leavingSameFiles = (start) => async () => {
  const result = await start();
  for (const [name, files] of Object.entries(owned))
    expect(lab.snapshot(name), name).to.include(Object.fromEntries(files.map((file) => [file.path, file.state])));
  return result;
};
console.log(
  `Files to write: ${Object.entries(owned)
    .map(([name, files]) => `${files.length} on ${name}`)
    .join(', ')}`,
);
await race(
  'First apply, 7 bare nodes',
  { lab, inventory: seven, rounds: 3, prepare: () => lab.reset() },
  Object.fromEntries(
    [['provision', runOf('apply', seven, 'any')], ...peers].map(([name, start]) => [name, leavingSameFiles(start)]),
  ),
);

await lab.reset();
await withNothingToDo(await provisioned(7));
await withNothingToDo(await provisioned(50));

// Only the consumers that the nodes have: nobody would make Ansible write the drop-ins of six absent runtimes.
async function provisioned(size) {
  const inventory = await growTo(lab, size);
  const absent = ['crio', 'docker', 'kubelet', 'etcd', 'k3s', 'rke2', 'k0s'];
  inventory.proxy.consumers = Object.fromEntries(absent.map((name) => [name, false]));
  await succeed('apply', inventory);
  return inventory;
}

function withNothingToDo(inventory) {
  const unchanging = Object.entries(ansibleFor(lab, inventory, ownedFiles(lab, inventory))).map(([name, start]) => {
    const checked = async () => {
      const result = await start();
      expect(result.changed, `${name} changed something`).to.equal(false);
      return result;
    };
    return [name, checked];
  });
  return race(
    `No change, ${inventory.nodes.length} nodes`,
    { lab, inventory, rounds: 3 },
    {
      apply: runOf('apply', inventory),
      plan: runOf('plan', inventory),
      floor: floorOf(inventory),
      ...Object.fromEntries(unchanging),
    },
  );
}
