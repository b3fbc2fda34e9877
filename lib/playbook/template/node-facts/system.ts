import { groupBy } from '../../../collections.ts';
import { type Facts, type Readings, withoutUndefined, wordsOf } from './readings.ts';

/** For a node without Python. Roles read the version to choose the names of packages. */
const USUAL_PYTHON = 11;

export function systemFacts(node: Readings): Facts {
  // Only a 64-bit process has its stack above 4 GB.
  const stack = Number(node.text('/proc/self/stat')?.split(' ')[27] ?? Number.POSITIVE_INFINITY);
  const [one, five, fifteen] = wordsOf(node.text('/proc/loadavg') ?? '0 0 0').map(Number);
  const [systemd] = node.names(/libsystemd-shared-(\d+)/);
  return withoutUndefined({
    kernel_version: node.text('/proc/sys/kernel/version'),
    machine_id: node.text('/etc/machine-id'),
    userspace_bits: stack > 2 ** 32 ? '64' : '32',
    fips: node.text('/proc/sys/crypto/fips_enabled') === '1',
    is_chroot: false,
    loadavg: { '1m': one, '5m': five, '15m': fifteen },
    systemd: systemd && { version: Number(systemd) },
    apparmor: { status: node.has('/sys/kernel/security/apparmor') ? 'enabled' : 'disabled' },
    selinux: selinuxOf(node),
    selinux_python_present: true,
    date_time: dateOf(node),
    // Not one of Ansible's. It spares `cache_valid_time` a question.
    apt_lists_time: node.lines('apt').map(Number)[0],
    ...commandLineFacts(node),
    ...userFacts(node),
    ...pythonFacts(node),
    ...hostKeyFacts(node),
  });
}

function selinuxOf(node: Readings): Facts {
  const enforces = node.text('/sys/fs/selinux/enforce');
  if (enforces === undefined) return { status: 'disabled' };
  const { SELINUX = 'unknown', SELINUXTYPE = 'unknown' } = node.settings('/etc/selinux/config');
  const policyvers = Number(node.text('/sys/fs/selinux/policyvers'));
  const mode = enforces === '1' ? 'enforcing' : 'permissive';
  return { status: 'enabled', policyvers, config_mode: SELINUX, mode, type: SELINUXTYPE };
}

function dateOf(node: Readings): Facts {
  const [now = [], ...seasons] = node.lines('date').map(wordsOf);
  const [epoch = '0', nanoseconds = '', tz_offset, tz, year, month, day, hour, minute, second, ...week] = now;
  const [weekday, weekday_number, weeknumber] = week;
  const micro = nanoseconds.slice(0, 6);
  const utc = new Date(Number(epoch) * 1000).toISOString().slice(0, 19);
  const short = `${year}${month}${day}T${hour}${minute}${second}`;
  const [summer] = seasons.sort((a, b) => Number(b[2]) - Number(a[2]));
  return {
    year,
    month,
    weekday,
    weekday_number,
    weeknumber,
    day,
    hour,
    minute,
    second,
    epoch,
    epoch_int: epoch,
    date: `${year}-${month}-${day}`,
    time: `${hour}:${minute}:${second}`,
    iso8601_micro: `${utc}.${micro}Z`,
    iso8601: `${utc}Z`,
    iso8601_basic: short + micro,
    iso8601_basic_short: short,
    tz,
    tz_dst: summer?.[3] ?? tz,
    tz_offset,
  };
}

function commandLineFacts(node: Readings): Facts {
  const words = node.text('/proc/cmdline')?.match(/(?:"[^"]*"|\S)+/g) ?? [];
  const pairs = words.map((word) => word.split(/=(.*)/)).map(([key = '', value = true]) => [key, value] as const);
  const repeated = [...groupBy(pairs, ([key]) => key)].map(([key, same]) => {
    const values = same.map(([, value]) => value);
    return [key, values.length > 1 ? values : values[0]];
  });
  return { cmdline: Object.fromEntries(pairs), proc_cmdline: Object.fromEntries(repeated) };
}

function userFacts(node: Readings): Facts {
  const users = node.lines('/etc/passwd').map((line) => line.split(':'));
  const [, , , gid = 0, user_gecos = '', user_dir = '/root', user_shell = ''] =
    users.find(([name]) => name === 'root') ?? [];
  const variables = (node.text('/proc/self/environ') ?? '').split('\0').map((entry) => entry.split(/=(.*)/s, 2));
  return {
    user_id: 'root',
    user_uid: 0,
    user_gid: Number(gid),
    user_gecos,
    user_dir,
    user_shell,
    real_user_id: 0,
    effective_user_id: 0,
    real_group_id: Number(gid),
    effective_group_id: Number(gid),
    // provision's own shell sets LC_ALL, and SUDO_COMMAND is its text.
    env: {
      HOME: user_dir,
      ...Object.fromEntries(variables.filter(([name]) => name && !['LC_ALL', 'SUDO_COMMAND'].includes(name))),
    },
    homes: Object.fromEntries(users.flatMap(([name, , , , , home]) => (home ? [[name, home]] : []))),
  };
}

/** The name of the program gives the minor version. The micro version would take a start of it. */
function pythonFacts(node: Readings): Facts {
  const minors = node.names(/^\/usr\/bin\/python3\.(\d+)$/).map(Number);
  const minor = minors.length > 0 ? Math.max(...minors) : USUAL_PYTHON;
  const version = { major: 3, minor, micro: 0, releaselevel: 'final', serial: 0 };
  const executable = minors.length > 0 ? `/usr/bin/python3.${minor}` : '/usr/bin/python3';
  return {
    python_version: `3.${minor}.0`,
    python: { version, version_info: Object.values(version), executable, has_sslcontext: true, type: 'cpython' },
  };
}

function hostKeyFacts(node: Readings): Facts {
  return Object.fromEntries(
    node.names(/^\/etc\/ssh\/ssh_host_(\w+)_key\.pub$/).flatMap((kind) => {
      const [type, key] = wordsOf(node.text(`/etc/ssh/ssh_host_${kind}_key.pub`) ?? '');
      return [
        [`ssh_host_key_${kind}_public`, key],
        [`ssh_host_key_${kind}_public_keytype`, type],
      ];
    }),
  );
}
