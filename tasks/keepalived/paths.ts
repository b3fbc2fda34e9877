export const CONFIG = '/etc/keepalived/keepalived.conf';
export const HEADER = '# Managed by provision.';
export const CONFIG_HEADER = '# Managed by provision: `provision apply` undoes edits made here.';
/** Tells shell/own-trackers.sh that raw lines may put an instance into the state FAULT. */
export const TRACKERS_MARK = '# raw lines track more';

/** Values that were generated or adopted once, and must stay. */
export const KEPT_FILE = '/etc/keepalived/provision-kept.json';

// Keepalived tracks these four. While one holds anything but "0", the instance gives up its address and does not take it.
export const DRAINED_FILE = '/etc/keepalived/provision-drained';
export const HOLD_PREFIX = '/etc/keepalived/provision-hold-';
export const HAPROXY_DOWN_FILE = '/run/provision-haproxy-down';
export const OFFLINE_PREFIX = '/run/provision-offline-';

export const WATCH_UNIT = 'provision-vrrp-watch';
export const WATCH_SCRIPT = '/etc/keepalived/provision-watch';

/** Under SELinux, Keepalived may run scripts only from the second, unless selinux.ts labels the first. */
export const CHECK_SCRIPTS = {
  plain: '/etc/keepalived/provision-check',
  selinux: '/usr/libexec/keepalived/provision-check',
};

export function holdFile(ip: string): string {
  return `${HOLD_PREFIX}${ip}`;
}
