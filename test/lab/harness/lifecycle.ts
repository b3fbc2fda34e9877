import { mkdirSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { stringify } from 'yaml';
import { installHostPackages } from './host.ts';
import { ensureImages, removeUnfinishedImages } from './image/images.ts';
import { labInventory } from './inventory.ts';
import { describeLab } from './lab.ts';
import { hasProcesses, killCgroup } from './machine/cgroups.ts';
import { exec } from './machine/exec.ts';
import { powerOn } from './machine/power.ts';
import { markUntouched } from './machine/untouched.ts';
import { createBridge, isOnController, removeNamespaces } from './network/network.ts';
import { INVENTORY_FILE, IS_SECOND, MACHINES, STATE } from './paths.ts';
import { skipLogind, writeIdentities } from './setup/identities.ts';
import { hasState, readState, writeState } from './state.ts';
import { inParallel } from './support.ts';
import { GATEWAY, NODES } from './topology.ts';

/** The caller holds the lock, and calls `takeDown` if this fails. */
export async function bringUp(debian: number, interruption: AbortSignal, hasQuickLogins = false, isEmpty = false) {
  await takeDown();
  await installHostPackages();
  const images = await ensureImages(debian, interruption);
  interruption.throwIfAborted();

  // Private, because the disks hold setuid programs.
  mkdirSync(MACHINES, { recursive: true, mode: 0o700 });
  writeState({ debian, images, kept: false });
  await writeIdentities();
  if (hasQuickLogins) await skipLogind(images);
  writeFileSync(INVENTORY_FILE, stringify(labInventory(describeLab())));
  await createBridge();
  if (isEmpty) return;
  await inParallel([GATEWAY, ...NODES], ({ name }) => powerOn(name));
  await inParallel([GATEWAY, ...NODES], ({ name }) => assertNoFailedUnits(name));
  for (const { name } of NODES) markUntouched(name);
  interruption.throwIfAborted();
}

/** Relies on no record of what was started, so it also clears up after a crash. Mounts end with their machines. */
export async function takeDown() {
  await killCgroup();
  await removeNamespaces();
  await rm(STATE, { recursive: true, force: true });
  if (!IS_SECOND) removeUnfinishedImages();
}

function isUp() {
  return hasState() && hasProcesses(GATEWAY.name);
}

export function isKeptUp() {
  return isUp() && readState().kept;
}

export function assertOutsideLab() {
  if (isOnController())
    throw new Error('The lab cannot be started or stopped from inside it. Leave its shell and try again.');
}

async function assertNoFailedUnits(name: string) {
  await exec(name, 'systemctl is-system-running || { systemctl status --failed --no-pager; exit 1; }');
}
