// What furyctl and the Ansible roles behind it set up on balancers.
import { commented } from './print.ts';
import { secretOf } from './secrets.ts';
import type { Value } from './value.ts';

export interface KeepalivedValues {
  ip: Value;
  interface: Value;
  routerId: Value;
  password: Value;
}

export function apiOnlyBalancer(): object {
  return {
    frontends: {
      api: { check: { path: '/healthz' } },
      http: commented(false, 'Only the API was balanced. Delete these two lines to balance ingress traffic too.'),
      https: false,
    },
    timeouts: { connect: '5s', client: '50s', server: '50s' },
  };
}

/** The host whose short name ends in 1 is preferred, and takes the address back. */
export function sighupVip(values: KeepalivedValues, hosts: string[], defaults: object = {}): object | undefined {
  const ip = values.ip.text()?.replace(/\/\d+$/, '');
  const given = {
    routerId: values.routerId.integer(),
    interface: values.interface.text(),
    password: secretOf(values.password, 'VRRP_PASSWORD'),
  };
  if (ip === undefined)
    return values.ip.note('the virtual address is left out: its IP address is unknown', 'Add it under vrrpIps.');
  if (hosts.length === 0)
    return values.ip.note('the virtual address is left out: no node holds it', 'Add it under vrrpIps.');
  return {
    ip,
    ...defaults,
    ...Object.fromEntries(Object.entries(given).filter(([, value]) => value !== undefined)),
    preempt: commented(
      true,
      'As before. Without it, a host that returns does not cut connections to take the address back.',
    ),
    hosts: hosts
      .map((name) => ({ name, priority: /^[^.]*1(\.|$)/.test(name) ? 101 : 100 }))
      .toSorted((a, b) => b.priority - a.priority),
  };
}

/** furyctl's `keepalived` block. */
export function furyctlVip(block: Value, hosts: string[], defaults?: object): object | undefined {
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
