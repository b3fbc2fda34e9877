// What `ipaddr` can be asked. As in Ansible, an address that has no answer gives an empty value or false.
import { fail } from '../error.ts';
import { Address, addressIn } from '../values/address.ts';
import type { Value } from '../values/value.ts';

type Query = (address: Address, typed: Value) => Value;

const isLoopback = within('127.0.0.0/8 ::1');
const isMulticast = within('224.0.0.0/4 ff00::/8');
/** By IANA's lists of addresses for special purposes. */
const isSpecial = within(`0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24
  192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 240.0.0.0/4 ::/127 ::ffff:0:0/96
  64:ff9b:1::/48 100::/64 2001::/23 2001:db8::/32 2002::/16 fc00::/7 fe80::/10`);

const isHost = (a: Address): boolean => a.size <= 2n || a.ip !== a.first;
const netmask = (a: Address): string => a.text((1n << BigInt(a.bits)) - a.size);
const hostmask = (a: Address): string => a.text(a.size - 1n);

/** Under all their names. */
const BY_NAMES: Record<string, Query> = {
  '': (a) => (a.hasPrefix ? a.cidr() : a.text()),
  'address ip': (a) => (isHost(a) || a.bits === 128 ? a.text() : null),
  'address/prefix host/prefix gateway gw hostnet router': (a) =>
    a.size > 2n && (a.ip === a.first || a.ip === a.last) ? false : a.cidr(),
  host: (a) => (isHost(a) ? a.cidr() : null),
  'ip/prefix': (a) => (a.size > 1n && isHost(a) ? a.cidr() : null),
  ip_netmask: (a) => (a.size > 1n && isHost(a) ? `${a.text()} ${netmask(a)}` : null),
  bool: () => true,
  cidr: (a) => a.cidr(),
  net: (a) => (a.size > 1n && a.ip === a.first ? a.cidr() : null),
  'subnet network/prefix': (a) => a.cidr(a.first),
  'network network_id': (a) => a.text(a.first),
  broadcast: (a) => (a.size > 2n ? a.text(a.last) : null),
  netmask,
  'hostmask wildcard': hostmask,
  network_netmask: (a) => `${a.text(a.first)} ${netmask(a)}`,
  network_wildcard: (a) => `${a.text(a.first)} ${hostmask(a)}`,
  prefix: (a) => BigInt(a.prefix),
  size: (a) => a.size,
  size_usable: ({ size }) => (size === 2n ? size : size === 1n ? 0n : size - 2n),
  first_usable: usable((a, low) => a.text(low)),
  last_usable: usable((a, _, high) => a.text(high)),
  range_usable: usable((a, low, high) => `${a.text(low)}-${a.text(high)}`),
  next_usable: usable((a, _, high) => (a.ip < high ? a.text(a.ip + 1n) : null)),
  previous_usable: usable((a, low) => (a.ip > low ? a.text(a.ip - 1n) : null)),
  peer: (a) =>
    a.size === 2n || (a.size === 4n && a.ip !== a.first && a.ip !== a.last)
      ? a.text(a.ip ^ (a.size - 1n))
      : fail('expected one of the two addresses of a point-to-point network'),
  int: (a) => (a.hasPrefix ? `${a.ip}/${a.prefix}` : a.ip),
  type: (a) => (a.size > 1n && a.ip === a.first ? 'network' : 'address'),
  version: (a) => (a.bits === 32 ? 4n : 6n),
  'ipv4 v4': (a, typed) =>
    a.bits === 32
      ? typed
      : a.prefix >= 96 &&
        [0n, 0xffffn].includes(a.ip >> 32n) &&
        new Address(a.ip & 0xffffffffn, 32, a.prefix - 96).cidr(),
  'ipv6 v6': (a, typed) => (a.bits === 128 ? typed : new Address(a.ip | (0xffffn << 32n), 128, a.prefix + 96).cidr()),
  wrap: (a, typed) => (a.bits === 32 ? typed : `[${a.text()}]${a.hasPrefix ? `/${a.prefix}` : ''}`),
  revdns: (a) =>
    `${a
      .text()
      .replace(/.*:.*/, () => Array.from(a.hex()).join('.'))
      .split('.')
      .toReversed()
      .join('.')}.${a.bits === 32 ? 'in-addr' : 'ip6'}.arpa.`,
  private: only(isSpecial),
  public: only(
    (a) => !isSpecial(a) && !isMulticast(a) && !/^(1*0*|0*1*)$/.test(a.ip.toString(2).padStart(a.bits, '0')),
  ),
  'loopback lo': only(isLoopback),
  'link-local': only(within('169.254.0.0/16 fe80::/10')),
  multicast: only(isMulticast),
  unicast: only((a) => !isMulticast(a)),
};

export const QUERIES = new Map(
  Object.entries(BY_NAMES).flatMap(([names, query]) => names.split(' ').map((name) => [name, query])),
);

function within(networks: string): (address: Address) => boolean {
  return ({ ip, bits }) => networks.split(/\s+/).some((network) => addressIn(network)?.holds(new Address(ip, bits)));
}

function only(holds: (address: Address) => boolean): Query {
  return (address, typed) => (holds(address) ? typed : null);
}

function usable(query: (address: Address, low: bigint, high: bigint) => Value): Query {
  return (address) => {
    if (!address.hasPrefix) fail('expected a network, such as 192.0.2.0/24');
    const edge = address.size === 2n ? 0n : 1n;
    return address.size === 1n ? null : query(address, address.first + edge, address.last - edge);
  };
}
