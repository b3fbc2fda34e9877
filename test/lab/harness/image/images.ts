import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { inCgroup } from '../machine/cgroups.ts';
import { CACHE, harnessFile } from '../paths.ts';
import { announce } from '../support.ts';
import { findDebianSource } from './debian-source.ts';

export const SUDO_PASSWORD = 'lab sudo password';

const SUITES: Record<number, string> = { 12: 'bookworm', 13: 'trixie' };
const UNFINISHED = join(CACHE, 'unfinished');
const OLDER_BUILDS_KEPT = 3;

export function requestedDebian() {
  const debian = Number(process.env.LAB_DEBIAN || 12);
  if (!SUITES[debian]) throw new Error(`LAB_DEBIAN must be 12 or 13, not "${process.env.LAB_DEBIAN}".`);
  return debian;
}

export function imagesFolder(debian: number) {
  return join(CACHE, `debian-${debian}-${recipeHash()}`);
}

/** Returns a folder that holds the images `base`, `balancer`, `kubernetes` and `gateway`. */
export async function ensureImages(debian: number, cancelSignal: AbortSignal) {
  const folder = imagesFolder(debian);
  if (existsSync(folder)) return folder;

  announce(`building the Debian ${debian} images, once; this takes a minute or two`);
  const { mirror, keyring } = await findDebianSource();
  mkdirSync(UNFINISHED, { recursive: true });
  const build = ['bash', harnessFile('image/build.sh'), UNFINISHED, SUITES[debian]!, mirror, keyring, SUDO_PASSWORD];
  // The build's mounts are private, so they vanish with it however it ends. The unit tests run meanwhile.
  await execa(...inCgroup('build', ['nice', 'unshare', '--mount', ...build]), { stdin: 'ignore', cancelSignal });
  removeOutdatedImages(debian);
  renameSync(UNFINISHED, folder);
  return folder;
}

export function removeUnfinishedImages() {
  rmSync(UNFINISHED, { recursive: true, force: true });
}

// The newest stay, so that going back and forth between branches builds nothing.
function removeOutdatedImages(debian: number) {
  const builtAt = (name: string) => statSync(join(CACHE, name)).mtimeMs;
  const images = readdirSync(CACHE).filter((name) => name.startsWith(`debian-${debian}-`));
  for (const name of images.sort((a, b) => builtAt(b) - builtAt(a)).slice(OLDER_BUILDS_KEPT)) {
    // Renamed first: an interrupted removal must not leave half an image under a valid name.
    const doomed = join(UNFINISHED, name);
    renameSync(join(CACHE, name), doomed);
    rmSync(doomed, { recursive: true });
  }
}

function recipeHash() {
  const hash = createHash('sha256').update(SUDO_PASSWORD);
  const scripts = readdirSync(import.meta.dirname).filter((name) => name.endsWith('.sh'));
  for (const name of scripts.sort()) hash.update(readFileSync(join(import.meta.dirname, name)));
  return hash.digest('hex').slice(0, 12);
}
