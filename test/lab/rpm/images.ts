// Nodes with the layout of RHEL or SUSE, on Debian's builds of those systems' own programs.
import { join } from 'node:path';
import { execa } from 'execa';
import { installHostPackages } from '../harness/host.ts';
import { findDebianSource } from '../harness/image/debian-source.ts';
import { SUDO_PASSWORD } from '../harness/image/images.ts';
import { defineExtra } from '../harness/index.ts';
import { harnessFile } from '../harness/paths.ts';

const here = (name: string) => join(import.meta.dirname, name);
// The build's mounts are private, so they vanish with it however it ends.
const build = (script: string, ...args: string[]) =>
  execa('nice', ['-n', '19', 'unshare', '--mount', 'bash', here(script), ...args], { stdin: 'ignore' });

// Debian 12 builds zypper in a way that ignores /etc/sysconfig/proxy.
const suite = 'trixie';
const imageRecipe = [here('build-image.sh'), harnessFile('image/prepare-base.sh')];

export const image = defineExtra(`rpm-image-${suite}`, imageRecipe, async (out) => {
  await installHostPackages();
  const { mirror, keyring } = await findDebianSource();
  await build('build-image.sh', out, suite, mirror, keyring, harnessFile('image/prepare-base.sh'), SUDO_PASSWORD);
});

/** Holds `rhel` and `suse`, which are layers above the image, and `repository`. */
export const layouts = defineExtra(
  `rpm-layouts-${suite}`,
  [...imageRecipe, ...['build-layouts.sh', 'build-packages.sh', 'lay-out.sh'].map(here)],
  (out) => build('build-layouts.sh', out, join(image.folder, 'root')),
);
