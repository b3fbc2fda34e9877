import { readFileSync, writeFileSync } from 'node:fs';
import pLimit from 'p-limit';
import { labInventory, waitFor } from '../../lab/harness/index.ts';
import { addIdentity } from '../../lab/harness/setup/identities.ts';
import { FLEET, NODES, SPARES } from '../../lab/harness/topology.ts';
import { succeed } from '../../support/cli.ts';

const eight = pLimit(8);

/** Boots workers until the lab has `size` nodes, and gives their inventory. */
export async function growTo(lab, size) {
  allowInotifyInstances(size * 16);
  const added = [...FLEET, ...SPARES].slice(0, size - NODES.length);
  await eight.map(added, async (machine) => {
    await addIdentity(machine);
    await lab.powerOn(machine.name);
  });
  const inventory = labInventory(lab);
  inventory.nodes.push(...added.map(({ name, address, roles }) => ({ name, address, roles: [roles[0] ?? 'worker'] })));
  // The balancers share the processors with what is measured, and would check hundreds of servers a second.
  const seldom = { check: { interval: '10m' } };
  return { ...inventory, loadBalancer: { frontends: { http: seldom, https: seldom } } };
}

/** `size` nodes with nothing left to do, and their inventory. */
export async function provisionedFleet(lab, size) {
  const inventory = await growTo(lab, size);
  await succeed('apply', inventory);
  return inventory;
}

/** A login starts a user manager, which lingers. Without this, a run would profit from the one before. */
export function endSessions(lab, { nodes }) {
  return eight.map(nodes, ({ name }) =>
    waitFor(`the sessions on ${name} to end`, () =>
      lab.exec(
        name,
        'loginctl terminate-user ops; for _ in {1..40}; do [ -e /run/user/1001 ] || exit 0; sleep 0.05; done; false',
      ),
    ),
  );
}

// All nodes count as the host's root, and each systemd needs several. The limit goes back when this process ends.
function allowInotifyInstances(needed) {
  const setting = '/proc/sys/fs/inotify/max_user_instances';
  const usual = readFileSync(setting, 'utf8');
  if (Number(usual) >= needed) return;
  console.log(`Raising fs.inotify.max_user_instances to ${needed} for this benchmark.`);
  writeFileSync(setting, String(needed));
  process.prependListener('exit', () => writeFileSync(setting, usual));
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(130));
}
