// provision beside Ansible, Mitogen and pyinfra, on nodes that have Python.
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { execa } from 'execa';
import { attachLab } from '../lab/harness/index.ts';
import { readState, writeState } from '../lab/harness/state.ts';
import { succeed } from '../support/cli.ts';
import { ansibleFor } from './peers/ansible.ts';
import { ownedFiles } from './peers/project.ts';
import { pyinfraFor } from './peers/pyinfra.ts';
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
const peers = peersFor(seven, owned);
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
  {
    ...Object.fromEntries(
      [['provision', runOf('apply', seven, 'any')], ...peers].map(([name, start]) => [name, leavingSameFiles(start)]),
    ),
    'packages and trust': floorOf(seven, unavoidableWork),
  },
);

await lab.reset();
await withNothingToDo(await provisioned(7));
await withNothingToDo(await provisioned(50));

function peersFor(inventory, files) {
  return Object.entries({ ...pyinfraFor(inventory, files), ...ansibleFor(inventory, files) });
}

/** What no tool can leave out of a first apply. */
function unavoidableWork({ roles }) {
  const trust = `echo "${readFileSync(lab.caFile, 'utf8')}" >/usr/local/share/ca-certificates/lab.crt && update-ca-certificates`;
  const packages = `export http_proxy=${lab.proxyUrl} https_proxy=${lab.proxyUrl} && apt-get -qq update &&
    DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends haproxy keepalived socat`;
  return `sh -c '${roles.includes('balancer') ? `${trust} && ${packages}` : trust}'`;
}

// Only the consumers that the nodes have: nobody would make Ansible write the drop-ins of six absent runtimes.
async function provisioned(size) {
  const inventory = await growTo(lab, size);
  const absent = ['crio', 'docker', 'kubelet', 'etcd', 'k3s', 'rke2', 'k0s'];
  inventory.proxy.consumers = Object.fromEntries(absent.map((name) => [name, false]));
  await succeed('apply', inventory);
  // pyinfra takes the package lists for old unless a run of its own has left this.
  for (const name of ['lb-1', 'lb-2']) await lab.exec(name, 'touch /var/lib/apt/periodic/update-success-stamp');
  return inventory;
}

function withNothingToDo(inventory) {
  const unchanging = peersFor(inventory, ownedFiles(lab, inventory)).map(([name, start]) => {
    const checked = async () => {
      const result = await start();
      expect(result.changed, `${name} changed something\n${result.output}`).to.equal(false);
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
