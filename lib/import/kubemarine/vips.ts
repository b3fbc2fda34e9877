import { isRecord } from '../../document/shape.ts';
import { addressBytes, familyOf, isAddress } from '../../network.ts';
import { suggest } from '../../suggest.ts';
import type { ImportedNode } from '../nodes.ts';
import { commented, unlessEmpty } from '../print.ts';
import { secretOf } from '../secrets.ts';
import type { Value } from '../value.ts';

const FIRST_PRIORITY = 254;

export function readVips(list: Value, nodes: ImportedNode[]): unknown {
  const taken = new Set<string>();
  const vips = list.items().map((entry) => {
    const key = (name: string): Value => keyOf(entry, 'ip', name);
    const ip = key('ip').text();
    if (ip === undefined || !isAddress(ip)) return key('ip').fail('expected an IP address');
    const device = interfaceOf(key('interface'));
    const routerId =
      key('router_id').integer() ??
      entry.assume(addressBytes(ip).at(-1) ?? 0, "a VIP's router id is the last byte of its address");
    const slot = `${familyOf(ip)} ${device} ${routerId}`;
    const isUsable = routerId !== 0 && !taken.has(slot);
    taken.add(slot);
    if (!isUsable)
      entry.note(`router id ${routerId} is ${routerId === 0 ? 'invalid' : 'used twice'}, so a free one will be chosen`);
    // It only names the instance.
    key('id').leaveUnread();
    if (familyOf(ip) === 6) key('password').drop('IPv6 needs VRRP version 3, which has no passwords.');
    const hosts = key('hosts').items();
    const maintenance = key('params').at('maintenance-type');
    const isBusiness = maintenance.text() === 'not bind';
    if (!isBusiness) maintenance.drop('Only "not bind" has a meaning, so the address is technical.');
    return {
      ip,
      purpose: isBusiness ? 'business' : 'technical',
      routerId: isUsable ? routerId : undefined,
      interface: device,
      password: familyOf(ip) === 6 ? undefined : secretOf(key('password'), 'VRRP_PASSWORD'),
      priority: key('hosts').exists ? undefined : FIRST_PRIORITY,
      hosts: unlessEmpty(hosts.map((host, position) => readHost(host, position, nodes))),
    };
  });
  return commented(unlessEmpty(vips), 'Without "password", the one that the balancers now use is kept.');
}

function readHost(host: Value, position: number, nodes: ImportedNode[]): object | undefined {
  const key = (name: string): Value => keyOf(host, 'name', name);
  const name = key('name').text() ?? '';
  const given = key('priority').integer();
  const device = interfaceOf(key('interface'));
  const names = nodes.map((known) => known.name);
  const node = nodes[names.indexOf(name)];
  if (!node) return key('name').fail('expected the name of a node', suggest(name, names));
  if (!node.roles.includes('balancer')) return host.note(`${name} is left out, as Kubemarine does: it is no balancer`);
  if (given === 255) key('priority').note("255 became 254: VRRP reserves it for the address's owner");
  return {
    name,
    priority: Math.min(given || Math.max(1, FIRST_PRIORITY - position), FIRST_PRIORITY),
    interface: device,
  };
}

/** A bare value is short for a mapping with the key `main`. */
function keyOf(entry: Value, main: string, key: string): Value {
  if (isRecord(entry.data)) return entry.at(key);
  return key === main ? entry : entry.nothing();
}

function interfaceOf(value: Value): string | undefined {
  const name = value.text();
  return name === 'auto' ? undefined : name;
}
