// A spare as a virtual machine, for what changes a kernel: a kubelet, Docker, modules, swap, SELinux and the page cache.
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { powerOffAndWipe, powerOn } from '../machine/power.ts';
import { machinePaths } from '../paths.ts';
import { inParallel } from '../support.ts';
import { CONTROLLER, findMachine, type LabNode, SPARES } from '../topology.ts';
import { isVm } from './access.ts';
import { vmDisk } from './disk.ts';

export { prepareVm, VM_EXTRAS, vmDisk } from './disk.ts';

// Not the stand-ins for Kubernetes, which a worker's identity also holds.
const IDENTITY = ['etc/hostname', 'etc/hosts', 'etc/ssh', 'root', 'home'];

interface Options {
  selinux?: 'enforcing' | 'permissive';
  /** Folders whose files it gets at its first boot. */
  layers?: string[];
}

/** Boots a spare from a new disk, and ends any other virtual machine. The next `reset` of it makes it a container again. */
export async function startVm(name: string, { selinux, layers = [] }: Options = {}) {
  if (!SPARES.some((spare) => spare.name === name))
    throw new Error(`Only a spare can be a virtual machine, not ${name}.`);
  const toWipe = SPARES.filter((spare) => spare.name === name || isVm(spare.name));
  await inParallel(toWipe, (spare) => powerOffAndWipe(spare.name));

  const { vm, identity } = machinePaths(name);
  const network = join(vm, 'own/etc/lab/network.sh');
  mkdirSync(dirname(network), { recursive: true });
  writeFileSync(network, networkScript(findMachine(name)));
  const security = selinux ? `security=selinux enforcing=${Number(selinux === 'enforcing')}` : 'selinux=0';
  writeFileSync(join(vm, 'kernel-arguments'), security);
  symlinkSync(join(vmDisk.folder, 'kernel'), join(vm, 'kernel'));

  const contents = [
    ...layers.map((layer) => ['-C', layer, '.']),
    ['-C', identity, ...IDENTITY],
    ['-C', join(vm, 'own'), 'etc/lab/network.sh'],
  ].flat();
  await execa('tar', ['--create', '--numeric-owner', '--file', join(vm, 'files.tar'), ...contents]);
  await execa`qemu-img create -f qcow2 -F raw -b ${join(vmDisk.folder, 'disk')} ${join(vm, 'disk.qcow2')}`;
  await powerOn(name);
}

// A kubelet wants a default route. The controller forwards nothing.
function networkScript({ address, address6 }: LabNode) {
  return `ip -batch - <<END
link set eth0 up
address add ${address}/24 broadcast + dev eth0
address add ${address6}/64 dev eth0 nodad
route add default via ${CONTROLLER.address}
END
`;
}
