// What the twins and Ansible need. Each is built once, while there is still a network.
import { join } from 'node:path';
import { execa } from 'execa';
import { defineExtra, whyLeftOut } from '../../lab/harness/extras.ts';
import { installHostPackages } from '../../lab/harness/host.ts';
import { findDebianSource } from '../../lab/harness/image/debian-source.ts';
import { imagesFolder, requestedDebian } from '../../lab/harness/image/images.ts';
import { CONTROLLER } from '../../lab/harness/topology.ts';

const PACKAGES = `python3 python3-apt python3-debian python3-systemd python3-cryptography fail2ban unattended-upgrades
  iptables nftables ufw firewalld ntpsec chrony systemd-timesyncd tzdata cron haproxy keepalived containerd gnupg unzip zip
  bzip2 xz-utils zstd locales rsync apparmor apt-transport-https bash-completion conntrack e2fsprogs ebtables ipset
  iputils-ping ipvsadm mergerfs socat xfsprogs kmod file git hello tree jq logrotate rsyslog nginx-light netbase
  lsb-release debconf-utils`.split(/\s+/);

export const script = (name: string) => join(import.meta.dirname, 'shell', name);
export const baseImage = join(imagesFolder(requestedDebian()), 'base');

const run = (name: string, ...args: string[]) =>
  execa('nice', ['unshare', '--mount', 'bash', script(name), ...args], { stdin: 'ignore' });
const recipe = (scripts: string[], packages: string[] = []) => [
  Buffer.from([baseImage, ...packages].join(' ')),
  ...['download-packages.sh', ...scripts].map(script),
];

/** Holds `conda`, with ansible-core, and `collections`. */
export const ansible = defineExtra('ansible-collections', [script('download-collections.sh')], (out) =>
  run('download-collections.sh', out),
);

/** Holds `layer`, which adds Python to the base image, and the twins' `keys`. */
export const python = defineExtra('twin-python', recipe(['add-python.sh']), async (out) => {
  await download(out, ['python3', 'python3-apt']);
  await run('add-python.sh', join(out, 'layer'), baseImage, join(out, 'debs'));
  await execa`mkdir ${out}/keys`;
  for (const key of ['id_ed25519', 'ssh_host_ed25519_key'])
    await execa`ssh-keygen -q -t ed25519 -N ${''} -C lab -f ${out}/keys/${key}`;
});

/** Holds `debs`, the `layer` that makes them an apt source, and `docker`. */
export const repository = defineExtra(
  'twin-repository',
  recipe(['make-packages.sh', 'make-repository.sh'], PACKAGES),
  async (out) => {
    await installHostPackages(['gpg', 'gpg-agent']);
    // Debian 13 has dropped it, and kubespray asks for it before that.
    await download(out, [...PACKAGES, ...(requestedDebian() < 13 ? ['software-properties-common'] : [])]);
    await run('make-packages.sh', out, baseImage);
    await run('make-repository.sh', out, CONTROLLER.address, 'debian', '/etc/apt/sources.list');
  },
);

/** A second repository, if any packages are asked for. */
export function extraRepositories(packages: string[]) {
  if (packages.length === 0) return [];
  const extra = defineExtra('twin-extra', recipe(['make-repository.sh'], packages.toSorted()), async (out) => {
    await download(out, packages);
    await run('make-repository.sh', out, CONTROLLER.address, 'extra', '/etc/apt/sources.list.d/extra.list');
  });
  return [extra];
}

export async function ensureImages(packages: string[] = []) {
  const extras = [ansible, python, repository, ...extraRepositories(packages)];
  for (const extra of extras) await extra.ensure();
  const reason = whyLeftOut(extras);
  if (reason) throw new Error(reason);
}

/** From the suite of the lab's nodes, unless another is named. */
export async function download(out: string, packages: string[], suite = '') {
  const { mirror, keyring } = await findDebianSource();
  await run('download-packages.sh', join(out, 'debs'), baseImage, suite, mirror, keyring, ...packages);
}
