// What furyctl and the Ansible roles behind it set up on balancers.
import { familyOf, inCidr, isAddress, isCidr } from '../network.ts';
import type { ImportedNode } from './nodes.ts';
import { commented, defined } from './print.ts';
import { secretOf } from './secrets.ts';
import type { Value } from './value.ts';

type KeepalivedSetting = (key: 'ip' | 'interface' | 'virtualRouterId' | 'passphrase') => Value;

interface VipDefaults {
  routerId?: number;
  interface?: string;
}

/** With `hasOwnSections`, ports 80 and 443 may be bound there already. */
export function apiOnlyBalancer({ api, hasOwnSections }: { api?: object; hasOwnSections?: boolean } = {}): object {
  const comment = hasOwnSections
    ? 'Only the API was balanced, beside what additionalConfig served.'
    : 'Only the API was balanced. Delete these two lines to balance ingress traffic too.';
  return {
    frontends: {
      api: { ...api, check: { path: '/healthz' } },
      http: commented(false, comment),
      https: false,
    },
    timeouts: { connect: '5s', client: '50s', server: '50s' },
  };
}

/** The host whose short name ends in 1 is preferred, and takes the address back. */
export function sighupVip(
  read: KeepalivedSetting,
  hosts: ImportedNode[],
  defaults: VipDefaults = {},
): object | undefined {
  const [place, device, id, password] = [read('ip'), read('interface'), read('virtualRouterId'), read('passphrase')];
  const typed = place.text();
  const ip = typed?.replace(/\/\d+$/, '');
  const given = { routerId: id.integer(), interface: device.text(), password: secretOf(password, 'VRRP_PASSWORD') };
  if (ip === undefined)
    return place.note('the virtual address is left out: its IP address is unknown', 'Add it under vrrpIps.');
  if (hosts.length === 0)
    return place.note('the virtual address is left out: no node holds it', 'Add it under vrrpIps.');
  if (typed && isOnlyRoute(typed, hosts))
    place.note(
      `the prefix of ${typed} is not carried over, and no holder has an address in that network`,
      'The VIP is added as a single address, without a route to its network. Give the holders an address or a route there.',
    );
  place.noteAssumed("the VIP prefers the host whose name ends in 1, and returns to it, as in SIGHUP's roles");
  if (given.routerId === undefined && defaults.routerId) id.assume(defaults.routerId);
  if (given.interface === undefined && defaults.interface) device.assume(defaults.interface);
  return {
    ip,
    ...defaults,
    ...defined(given),
    preempt: commented(
      true,
      'As before. Without it, a host that returns does not cut connections to take the address back.',
    ),
    hosts: hosts
      .map(({ name }) => ({ name, priority: /^[^.]*1(\.|$)/.test(name) ? 101 : 100 }))
      .toSorted((a, b) => b.priority - a.priority),
  };
}

/** Whether the VIP's prefix may be all that gives its holders a route to that network. */
function isOnlyRoute(cidr: string, hosts: ImportedNode[]): boolean {
  if (!isCidr(cidr) || cidr.endsWith(familyOf(cidr) === 4 ? '/32' : '/128')) return false;
  return !hosts
    .flatMap(({ address = '', interfaces = [] }) => [address, ...interfaces.map((own) => own.replace(/\/.*/, ''))])
    .some((address) => isAddress(address) && inCidr(address, cidr));
}

/** furyctl's `keepalived` block. */
export function furyctlVip(block: Value, hosts: ImportedNode[], defaults?: VipDefaults): object | undefined {
  if (block.at('enabled').flag()) return sighupVip((key) => block.at(key), hosts, defaults);
  block.leaveUnread();
  return undefined;
}
