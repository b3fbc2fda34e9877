import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { defineExtra } from '../extras.ts';
import { inCgroup } from '../machine/cgroups.ts';
import { CACHE, harnessFile } from '../paths.ts';
import { announce } from '../support.ts';
import { findDebianSource } from './debian-source.ts';

export const SUDO_PASSWORD = 'lab sudo password';

const SUITES: Record<number, string> = { 11: 'bullseye', 12: 'bookworm', 13: 'trixie', 14: 'forky' };
const UNFINISHED = join(CACHE, 'unfinished');
const OLDER_BUILDS_KEPT = 3;

export function requestedDebian() {
  const debian = Number(process.env.LAB_DEBIAN || 12);
  if (!SUITES[debian]) throw new Error(`LAB_DEBIAN must be 11, 12, 13 or 14, not "${process.env.LAB_DEBIAN}".`);
  return debian;
}

export function imagesFolder(debian: number) {
  return debianImages(debian).folder;
}

/** For a test that boots some nodes from another release. They are the images that LAB_DEBIAN would select. */
export function debianImages(debian: number) {
  const scripts = readdirSync(import.meta.dirname).filter((name) => name.endsWith('.sh'));
  const recipe = [Buffer.from(SUDO_PASSWORD), ...scripts.sort().map((name) => join(import.meta.dirname, name))];
  return defineExtra(`debian-${debian}`, recipe, async (out) => {
    const [program, ...args] = await buildCommand(debian, out);
    await execa(program!, args, { stdin: 'ignore' }).catch((error) => {
      // Debian's mirrors drop a release some years after its end.
      const cause = /^E: (Failed to fetch|The repository).*/m.exec(error.stderr)?.[0];
      throw cause ? Object.assign(error, { exitCode: 69, stderr: cause }) : error;
    });
  });
}

/** Returns a folder that holds the images `base`, `balancer`, `kubernetes` and `gateway`. */
export async function ensureImages(debian: number, cancelSignal: AbortSignal) {
  const folder = imagesFolder(debian);
  if (existsSync(folder)) return folder;

  announce(`building the Debian ${debian} images, once; this takes a minute or two`);
  mkdirSync(UNFINISHED, { recursive: true });
  await execa(...inCgroup('build', await buildCommand(debian, UNFINISHED)), { stdin: 'ignore', cancelSignal });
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

// The build's mounts are private, so they vanish with it however it ends. The unit tests run meanwhile.
async function buildCommand(debian: number, out: string) {
  const { mirror, keyring } = await findDebianSource();
  const build = [harnessFile('image/build.sh'), out, SUITES[debian]!, mirror, keyring, SUDO_PASSWORD];
  return ['nice', 'unshare', '--mount', 'bash', ...build];
}
