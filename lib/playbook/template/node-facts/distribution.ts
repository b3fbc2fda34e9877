import { type Facts, type Readings, withoutUndefined } from './readings.ts';

/** By the ID in /etc/os-release, where Ansible's name is not just that with a capital. */
const NAMES: Record<string, string> = {
  almalinux: 'AlmaLinux',
  amzn: 'Amazon',
  arch: 'Archlinux',
  centos: 'CentOS',
  linuxmint: 'Linux Mint',
  ol: 'OracleLinux',
  openEuler: 'openEuler',
  'opensuse-leap': 'openSUSE Leap',
  'opensuse-microos': 'openSUSE MicroOS',
  'opensuse-tumbleweed': 'openSUSE Tumbleweed',
  pop: 'Pop!_OS',
  raspbian: 'Debian',
  rhel: 'RedHat',
  'sl-micro': 'SL-Micro',
  sled: 'SLED',
  sles: 'SLES',
  sles_sap: 'SLES_SAP',
};

const FAMILIES = { Debian: /debian|ubuntu/, RedHat: /rhel|fedora|centos|amzn|euler/i, Suse: /suse|sles/ };

export function distributionName(id: string): string {
  return NAMES[id] ?? id.charAt(0).toUpperCase() + id.slice(1);
}

export function distributionFacts(node: Readings): Facts {
  const os = { ...node.settings('/usr/lib/os-release'), ...node.settings('/etc/os-release') };
  const { ID: id = 'linux', ID_LIKE: like = '' } = os;
  const distribution = distributionName(id);
  const family = Object.entries(FAMILIES).find(([, kin]) => kin.test(`${id} ${like}`))?.[0] ?? distribution;
  const pointRelease = id === 'debian' ? /^\d+\.(\d+)/.exec(node.text('/etc/debian_version') ?? '') : undefined;
  const redHat = node.text('/etc/redhat-release');
  const version = pointRelease?.[0] ?? os.VERSION_ID ?? 'NA';
  const [major, minor] = version.split('.');
  const codename = os.VERSION_CODENAME ?? /\((.+)\)/.exec(`${os.VERSION} ${redHat}`)?.[1] ?? 'NA';
  const hasOwnFile = redHat !== undefined && id !== 'amzn';
  const variety = { ol: 'OracleLinux', amzn: 'Amazon' }[id] ?? (family === 'Suse' ? 'SUSE' : family);
  const isStream = redHat?.includes('CentOS Stream');
  return withoutUndefined({
    distribution,
    distribution_version: version,
    distribution_major_version: major,
    distribution_minor_version: id === 'amzn' ? (minor ?? 'NA') : pointRelease?.[1],
    distribution_release: family === 'Suse' ? (minor ?? '0') : isStream ? 'Stream' : codename,
    distribution_file_variety: isStream ? 'CentOS' : variety,
    distribution_file_path: hasOwnFile ? '/etc/redhat-release' : '/etc/os-release',
    distribution_file_parsed: true,
    os_family: family,
    pkg_mgr: node.target('/usr/bin/dnf') === 'dnf5' ? 'dnf5' : undefined,
    lsb: lsbOf(node, { id: distribution, description: os.PRETTY_NAME, release: os.VERSION_ID, codename }),
  });
}

/** lsb_release only repeats /etc/os-release, so it is not started. */
function lsbOf(node: Readings, repeated: Record<string, string | undefined>): Facts {
  const own = node.settings('/etc/lsb-release');
  const written = {
    id: own.DISTRIB_ID,
    description: own.DISTRIB_DESCRIPTION,
    release: own.DISTRIB_RELEASE,
    codename: own.DISTRIB_CODENAME,
  };
  const lsb = written.id === undefined && node.has('/usr/bin/lsb_release') ? repeated : written;
  return withoutUndefined({ ...lsb, major_release: lsb.release?.split('.')[0] });
}
