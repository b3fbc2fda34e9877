import { existsSync, readFileSync } from 'node:fs';
import { release } from 'node:os';
import { execa } from 'execa';
import { cgroupMountPoint } from './machine/cgroups.ts';
import { announce } from './support.ts';

const HOST_PACKAGES = [
  'systemd-container',
  'mmdebstrap',
  'iproute2',
  'openssh-client',
  'openssl',
  'dpkg-dev',
  'strace',
  'curl',
  'git',
  'gcc',
  'libc6-dev',
  'acl',
  'attr',
];
const CAP_SYS_ADMIN = 1n << 21n;

export function labUnavailableReason(): string | undefined {
  if (process.platform !== 'linux') return 'the lab needs Linux';
  if (process.getuid?.() !== 0) return 'the lab needs root';
  if (!canMount()) return 'the lab needs CAP_SYS_ADMIN, which an unprivileged container lacks';
  if (!existsSync('/usr/bin/apt-get')) return 'the lab needs apt-get';
  if (!/^ID="?debian"?$/m.test(readFileSync('/etc/os-release', 'utf8'))) {
    return "the lab needs a Debian host, because it builds its images from the host's apt sources";
  }
  if (release().localeCompare('5.14', 'en', { numeric: true }) < 0) return 'the lab needs Linux 5.14 for cgroup.kill';
  if (!cgroupMountPoint()) return 'the lab needs a cgroup v2 hierarchy, pure or hybrid';
  return undefined;
}

export function assertLabAvailable() {
  const reason = labUnavailableReason();
  if (reason) throw new Error(`Cannot run here: ${reason}.`);
}

export async function installHostPackages(packages = HOST_PACKAGES) {
  const format = '${Package} ${db:Status-Status}\n';
  const { stdout } = await execa('dpkg-query', ['-W', '-f', format, ...packages], { reject: false, lines: true });
  const missing = packages.filter((name) => !stdout.includes(`${name} installed`));
  if (missing.length === 0) return;

  announce(`installing ${missing.join(', ')} on this machine`);
  const apt = execa({ env: { DEBIAN_FRONTEND: 'noninteractive' }, stdin: 'ignore' });
  await apt`apt-get update`;
  await apt`apt-get install --yes --no-install-recommends -o DPkg::Lock::Timeout=120 ${missing}`;
}

function canMount() {
  const effective = /^CapEff:\s*(\w+)/m.exec(readFileSync('/proc/self/status', 'utf8'))?.[1] ?? '0';
  return (BigInt(`0x${effective}`) & CAP_SYS_ADMIN) !== 0n;
}
