import { unique } from '../../../collections.ts';
import { DMI } from './hardware.ts';
import type { Facts, Readings } from './readings.ts';

/** Ansible's word for each hypervisor, and how the firmware's "vendor|product|BIOS vendor" gives it away. */
const HYPERVISORS = {
  oVirt: /^oVirt\|/,
  RHEV: /\|RHEV Hypervisor\|/,
  VMware: /\|VMware/,
  openstack: /OpenStack/,
  xen: /\|Xen$/,
  virtualbox: /\|innotek GmbH$/,
  kvm: /\b(KVM|Bochs|AHV|QEMU|Amazon EC2|DigitalOcean|Google|Hetzner|Linode|Nutanix|Scaleway)\b/,
  KubeVirt: /^KubeVirt\|/,
  VirtualPC: /^Microsoft Corporation\|/,
  parallels: /^Parallels/,
  bhyve: /BHYVE/,
};

export function virtualizationFacts(node: Readings): Facts {
  const firmware = ['sys_vendor', 'product_name', 'bios_vendor'].map((name) => node.text(`${DMI}/${name}`)).join('|');
  const isXenHost = node.text('/proc/xen/capabilities')?.includes('control_d');
  const guest = unique([
    ...containersOf(node),
    ...(node.has('/proc/xen') && !isXenHost ? ['xen'] : []),
    ...Object.entries(HYPERVISORS).flatMap(([name, sign]) => (sign.test(firmware) ? name : [])),
    ...(node.text('/proc/cpuinfo')?.includes('QEMU Virtual CPU') ? ['kvm'] : []),
  ]);
  const host = [
    ...(isXenHost ? ['xen'] : []),
    ...(node.has('/dev/kvm') || node.has('/sys/module/kvm/initstate') ? ['kvm'] : []),
  ];
  return {
    virtualization_type: guest[0] ?? host[0] ?? 'NA',
    virtualization_role: guest[0] ? 'guest' : host[0] ? 'host' : 'NA',
    virtualization_tech_guest: guest,
    virtualization_tech_host: host,
  };
}

function containersOf(node: Readings): string[] {
  const byGroup = /\/(docker|lxc)[/-]|\/(containerd)\.service/.exec(node.text('/proc/1/cgroup') ?? '')?.slice(1) ?? [];
  const declared = node.text('/run/systemd/container');
  const found = [
    ...byGroup,
    declared && (/^(lxc|podman)/.exec(declared)?.[0] ?? 'container'),
    declared,
    node.has('/.dockerenv') ? 'docker' : undefined,
  ].filter((name) => name !== undefined);
  return found.length > 0 ? [...found, 'container'] : [];
}
