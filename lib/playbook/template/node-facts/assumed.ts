import { isIPv4 } from 'node:net';

/** What the script would print on a plain Debian 12 with this name and address. */
export function assumedOutput(name: string, address: string): string {
  const [family, prefix, destination] = isIPv4(address)
    ? ['inet', 24, '203.0.113.1']
    : ['inet6', 64, '2001:db8:ffff::1'];
  const sources = {
    '/etc/os-release': [
      'ID=debian',
      'VERSION_ID=12',
      'VERSION_CODENAME=bookworm',
      'PRETTY_NAME="Debian GNU/Linux 12 (bookworm)"',
    ],
    '/etc/debian_version': ['12.0'],
    '/etc/passwd': ['root:x:0:0:root:/root:/bin/bash'],
    '/etc/machine-id': ['0'.repeat(32)],
    '/proc/sys/kernel/hostname': [name],
    '/proc/sys/kernel/version': ['#1 SMP'],
    '/proc/self/environ': ['PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin\0USER=root'],
    '/proc/cpuinfo': ['processor: 0', 'processor: 1'],
    '/proc/meminfo': ['MemTotal: 4194304 kB', 'MemFree: 2097152 kB'],
    '/sys/class/net/eth0/mtu': ['1500'],
    '/sys/class/net/eth0/type': ['1'],
    '/sys/class/net/eth0/address': ['02:00:00:00:00:01'],
    '/sys/class/net/lo/mtu': ['65536'],
    '/sys/class/net/lo/type': ['772'],
    paths: ['/usr/bin/lsb_release'],
    mounts: ['/dev/sda1 / ext4 rw,relatime 0 0'],
    sizes: ['4096 4096 10485760 5242880 2621440 1310720 /'],
    date: ['946684800 000000000 +0000 UTC 2000 01 01 00 00 00 Saturday 6 00'],
    ip: [
      '1: lo inet 127.0.0.1/8 scope host lo',
      `2: eth0 ${family} ${address}/${prefix} scope global eth0`,
      `${destination} dev eth0 src ${address}`,
    ],
  };
  return Object.entries(sources)
    .flatMap(([source, lines]) => lines.map((line) => `${source}\0${line}\n`))
    .join('');
}
