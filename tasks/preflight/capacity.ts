import { type Finding, failed, type Node, passed, skipped } from '../../lib/task-api.ts';
import type { Machine } from './machine.ts';
import { isControlPlane } from './survey.ts';

// kubeadm's figures, which it applies to control planes alone.
const MIN_CPUS = 2;
const MIN_MEGABYTES = 1700;
// Below this the kubelet evicts pods.
const MIN_AVAILABLE_MEGABYTES = 100;

export function judgeProcessors({ values }: Machine): Finding {
  const check = 'processors';
  const cpus = Number(values.first('cpus'));
  if (Number.isNaN(cpus)) return skipped(check, 'nproc gives no number');
  if (cpus >= MIN_CPUS) return passed(check, `at least the ${MIN_CPUS} that a control plane needs`);
  return failed(check, `${cpus}, and a control plane needs ${MIN_CPUS}`, 'Give the machine more processors.');
}

export function judgeMemory(node: Node, { values }: Machine): Finding {
  const check = 'memory';
  const megabytes = (key: string): number => Math.floor(Number(values.first(key)) / 1024);
  const [total, available] = [megabytes('MemTotal'), megabytes('MemAvailable')];
  if (Number.isNaN(total + available)) return skipped(check, '/proc/meminfo does not tell');
  if (isControlPlane(node) && total < MIN_MEGABYTES)
    return failed(check, `${total} MB, and a control plane needs ${MIN_MEGABYTES}`, 'Give the machine 2 GB or more.');
  if (available < MIN_AVAILABLE_MEGABYTES) {
    const message = `${available} MB are available, and the kubelet evicts pods below ${MIN_AVAILABLE_MEGABYTES}`;
    return failed(check, message, 'Give the machine more memory, or stop what uses it.');
  }
  return isControlPlane(node)
    ? passed(check, `at least the ${MIN_MEGABYTES} MB that a control plane needs`)
    : passed(check, `at least ${MIN_AVAILABLE_MEGABYTES} MB are available`);
}

export function judgeSwap({ values }: Machine): Finding {
  const check = 'swap';
  const [inUse, atBoot] = [values.all('swap').join(', '), values.all('swap-at-boot').join(', ')];
  if (!inUse && !atBoot) return passed(check, 'off');
  if (values.first('bears-swap')) return passed(check, 'the kubelet is set to run with it');
  const otherwise = "or set failSwapOn: false in the kubelet's configuration.";
  if (inUse) {
    const remedy = `Run \`swapoff -a\` and \`systemctl mask swap.target\`, ${otherwise}`;
    return failed(check, `on (${inUse}), so the kubelet does not start`, remedy);
  }
  return failed(check, `off, but /etc/fstab turns on ${atBoot} at the next boot`, `Delete that line, ${otherwise}`);
}
