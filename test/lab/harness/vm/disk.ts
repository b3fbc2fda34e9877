// The disk of the lab's virtual machine. The packages are an extra of their own, since they take most of the time.
import { execa } from 'execa';
import { defineExtra, whyLeftOut } from '../extras.ts';
import { installHostPackages } from '../host.ts';
import { findDebianSource } from '../image/debian-source.ts';
import { SUDO_PASSWORD } from '../image/images.ts';
import { harnessFile } from '../paths.ts';

const [DOWNLOAD, BUILD] = [harnessFile('vm/download.sh'), harnessFile('vm/build-disk.sh')];
const PARTS = ['image/prepare-base.sh', 'vm/prepare.sh', 'vm/first-boot.sh', 'vm/keepalived.cil'].map(harnessFile);

// The build's mounts are private, so they vanish with it however it ends.
const build = (...words: string[]) => execa('nice', ['unshare', '--mount', 'bash', ...words], { stdin: 'ignore' });

const packages = defineExtra('vm-packages', [DOWNLOAD], async (out) => {
  const { mirror, keyring } = await findDebianSource();
  await build(DOWNLOAD, out, mirror, keyring);
});

/** Holds `disk`, `kernel` and `busybox`. */
export const vmDisk = defineExtra('vm-disk', [DOWNLOAD, BUILD, ...PARTS], (out) =>
  build(BUILD, out, packages.folder, SUDO_PASSWORD),
);

/** For `describeWith`. */
export const VM_EXTRAS = [packages, vmDisk];

/** For NAME.prepare.ts. */
export async function prepareVm() {
  await installHostPackages();
  await installHostPackages(['qemu-system-x86', 'qemu-utils', 'e2fsprogs']);
  await packages.ensure();
  if (!whyLeftOut([packages])) await vmDisk.ensure();
}
