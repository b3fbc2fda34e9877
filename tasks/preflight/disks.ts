import { type Finding, failed, type Probe, passed, probe, shellScript, skipped } from '../../lib/task-api.ts';
import { readLines } from './lines.ts';

const GIB = 2 ** 30;

// The shares are those at which the kubelet evicts pods. 2 GiB is etcd's usual quota, and leaves room for a cluster's own images.
const USES = {
  kubelet: { owner: 'the kubelet', percent: 10, bytes: 0, harmful: ['ro'] },
  images: { owner: 'images', percent: 15, bytes: 2 * GIB, harmful: ['ro', 'noexec', 'nosuid'] },
  etcd: { owner: 'etcd', percent: 0, bytes: 2 * GIB, harmful: ['ro'] },
};
const MIN_INODES_PERCENT = 5;

export type DiskUse = keyof typeof USES;

export function checkDisks(uses: DiskUse[]): Probe<Finding[]> {
  return probe(shellScript('tasks/preflight/shell/read-disks.sh'), (output) =>
    uses.map((use) => judgeDisk(use, readLines(output).first(use) ?? '')),
  );
}

export function judgeDisk(use: DiskUse, line: string): Finding {
  const { owner, percent, bytes, harmful } = USES[use];
  const check = `disk for ${owner}`;
  const [, numbers, options = '', mount] = /^((?:\d+ ){5})(\S+) (.+)$/.exec(line) ?? [];
  if (numbers === undefined) return skipped(check, 'its file system could not be read');
  const [blockSize = 0, blocks = 0, free = 0, inodes = 0, freeInodes = 0] = numbers.split(' ').map(Number);
  const found = harmful.filter((option) => options.split(',').includes(option)).join(',');
  if (found) {
    const remedy = `Mount it without that, in /etc/fstab too, or give ${owner} a file system of its own.`;
    return failed(check, `${mount} is mounted with ${found}`, remedy);
  }
  const lack = (message: string): Finding => failed(check, message, `Delete files on ${mount}, or enlarge it.`);
  const share = (part: number, whole: number): number => Math.floor((100 * part) / whole);
  if (share(free, blocks) < percent)
    return lack(`${share(free, blocks)}% of ${mount} is free, and the kubelet evicts pods below ${percent}%`);
  if (free * blockSize < bytes)
    return lack(`${mount} has ${Math.floor((free * blockSize) / 2 ** 20)} MiB free, and needs ${bytes / GIB} GiB`);
  // Btrfs counts no inodes.
  if (inodes > 0 && share(freeInodes, inodes) < MIN_INODES_PERCENT)
    return lack(
      `${share(freeInodes, inodes)}% of the inodes of ${mount} are free, and it needs ${MIN_INODES_PERCENT}%`,
    );
  const room = [percent > 0 && `${percent}%`, bytes > 0 && `${bytes / GIB} GiB`].filter(Boolean);
  return passed(check, `at least ${room.join(' and ')} free`);
}
