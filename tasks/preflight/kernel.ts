import {
  type Cluster,
  type Finding,
  failed,
  familyOf,
  type Node,
  passed,
  probe,
  shellScript,
  skipped,
  unique,
} from '../../lib/task-api.ts';
import { readLines } from './lines.ts';
import type { Machine } from './machine.ts';

const MODULES = ['overlay', 'br_netfilter', 'nf_conntrack'];

// kubeadm's lists. Version 2 has devices and the freezer without naming them.
const CONTROLLERS = {
  1: ['cpu', 'cpuacct', 'cpuset', 'devices', 'freezer', 'memory', 'pids'],
  2: ['cpu', 'cpuset', 'memory', 'pids'],
};
const FIRST_MINOR_WITHOUT_VERSION_1 = 35;

const FORWARDING = { 4: 'net.ipv4.ip_forward', 6: 'net.ipv6.conf.all.forwarding' };

export const checkModules = probe(shellScript('tasks/preflight/shell/read-modules.sh', ...MODULES), (output) => {
  const check = 'kernel modules';
  const lines = readLines(output);
  const being = (state: string): string => MODULES.filter((name) => lines.first(name) === state).join(', ');
  const [missing, blocked, loadable] = [being('missing'), being('blocked'), being('loadable')];
  const install = 'Install kmod and the modules of the running kernel, or reboot if the kernel was upgraded.';
  const allow = 'Delete its "install" line under /etc/modprobe.d. If kernel.modules_disabled is 1, load it at boot.';
  const failures = [
    ...(missing ? [failed(check, `the kernel lacks ${missing}`, install)] : []),
    ...(blocked ? [failed(check, `the node forbids loading ${blocked}`, allow)] : []),
  ];
  if (failures.length > 0) return failures;
  return [passed(check, loadable ? `available; not loaded yet: ${loadable}` : `${MODULES.join(', ')} are loaded`)];
});

export function judgeCgroups({ values, isMember }: Machine): Finding {
  const check = 'cgroups';
  const version = values.first('cgroup-1') === undefined ? 2 : 1;
  const present = values.first(`cgroup-${version}`)?.split(' ') ?? [];
  const missing = CONTROLLERS[version].filter((name) => !present.includes(name));
  if (missing.length > 0) {
    const remedy =
      "Take cgroup_disable off the kernel's command line, or add cgroup_enable=memory, and reboot. A container's host must delegate them.";
    return failed(check, `these controllers are missing: ${missing.join(', ')}`, remedy);
  }
  if (version === 2) return passed(check, 'version 2, with the controllers that the kubelet needs');
  const refusal = `Kubernetes refuses from 1.${FIRST_MINOR_WITHOUT_VERSION_1} on`;
  const minor = Number(/^v1\.(\d+)/.exec(values.first('kubeadm') ?? '')?.[1]);
  if (isMember || minor < FIRST_MINOR_WITHOUT_VERSION_1)
    return passed(check, `version 1, which serves today, and which ${refusal}`);
  const remedy = "Add systemd.unified_cgroup_hierarchy=1 to the kernel's command line, and reboot.";
  return failed(check, `version 1, which ${refusal}`, remedy);
}

export function judgeForwarding(node: Node, { values }: Machine, { podCIDRs }: Cluster): Finding[] {
  return unique((podCIDRs.length > 0 ? podCIDRs : [node.address]).map(familyOf)).map((family) => {
    const check = `IPv${family} forwarding`;
    const value = values.first(`forwards-${family}`);
    if (value === undefined) return skipped(check, `the kernel has no IPv${family}`);
    if (value !== '0') return passed(check, 'on');
    const remedy = `Put "${FORWARDING[family]} = 1" into a file in /etc/sysctl.d, and run \`sysctl --system\`.`;
    return failed(check, 'off, so pods cannot reach other nodes', remedy);
  });
}
