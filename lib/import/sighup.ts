// What furyctl and the Ansible roles behind it set up on balancers.
import { familyOf, inCidr, isAddress, isCidr } from '../network.ts';
import { commented } from './print.ts';
import { secretOf } from './secrets.ts';
import type { Value } from './value.ts';

export interface KeepalivedValues {
  ip: Value;
  interface: Value;
  routerId: Value;
  password: Value;
}

export interface Holder {
  name: string;
  address: string | undefined;
  /** All its addresses, with their prefixes, where the source lists them. */
  interfaces?: string[];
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
export function sighupVip(values: KeepalivedValues, hosts: Holder[], defaults: object = {}): object | undefined {
  const typed = values.ip.text();
  const ip = typed?.replace(/\/\d+$/, '');
  const given = {
    routerId: values.routerId.integer(),
    interface: values.interface.text(),
    password: secretOf(values.password, 'VRRP_PASSWORD'),
  };
  if (ip === undefined)
    return values.ip.note('the virtual address is left out: its IP address is unknown', 'Add it under vrrpIps.');
  if (hosts.length === 0)
    return values.ip.note('the virtual address is left out: no node holds it', 'Add it under vrrpIps.');
  if (typed && isOnlyRoute(typed, hosts))
    values.ip.note(
      `the prefix of ${typed} is not carried over, and no holder has an address in that network`,
      'The VIP is added as a single address, without a route to its network. Give the holders an address or a route there.',
    );
  return {
    ip,
    ...defaults,
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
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
function isOnlyRoute(cidr: string, hosts: Holder[]): boolean {
  if (!isCidr(cidr) || cidr.endsWith(familyOf(cidr) === 4 ? '/32' : '/128')) return false;
  return !hosts
    .flatMap(({ address = '', interfaces = [] }) => [address, ...interfaces.map((own) => own.replace(/\/.*/, ''))])
    .some((address) => isAddress(address) && inCidr(address, cidr));
}

/** furyctl's `keepalived` block. */
export function furyctlVip(block: Value, hosts: Holder[], defaults?: object): object | undefined {
  if (!block.at('enabled').flag()) {
    block.pass();
    return undefined;
  }
  const values = {
    ip: block.at('ip'),
    interface: block.at('interface'),
    routerId: block.at('virtualRouterId'),
    password: block.at('passphrase'),
  };
  return sighupVip(values, hosts, defaults);
}
