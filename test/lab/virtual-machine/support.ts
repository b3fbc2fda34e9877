import { attachLab, labInventory, waitFor } from '../harness/index.ts';
import { spare } from '../support/nodes.ts';

export const lab = attachLab();
export const WORKER = 'w-3';
export const SLOWLY = { timeout: 180_000, longestPause: 1000 };

export const on = async (script, name = WORKER) => (await lab.exec(name, script)).stdout;

/** An inventory of the one machine. */
export function alone(changes = {}, name = WORKER) {
  return { ssh: labInventory(lab).ssh, nodes: [spare(lab, name)], ...changes };
}

export async function reboot(name = WORKER) {
  const boot = await on('cat /proc/sys/kernel/random/boot_id; systemctl --no-block reboot', name);
  const isBack = `[ "$(cat /proc/sys/kernel/random/boot_id)" != ${boot} ] && systemctl is-system-running --wait`;
  await waitFor(`${name} to be back`, async () => (await on(isBack, name)) === 'running', SLOWLY);
}
