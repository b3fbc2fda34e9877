// The filters and tests of ansible.utils for IP addresses.
import { isIP, isIPv4, isIPv6 } from 'node:net';
import { suggest } from '../../../suggest.ts';
import { fail } from '../error.ts';
import { Address, addressIn } from '../values/address.ts';
import { textOf } from '../values/print.ts';
import { type Library, takes } from '../values/signature.ts';
import { isTruthy, itemsOf, type Value } from '../values/value.ts';
import { QUERIES } from './address-queries.ts';

export const ADDRESS_FILTERS: Library = {
  ipaddr: takes('value query?', (value, query = '') => ask(value, textOf(query))),
  ipv4: takes('value query?', (value, query = '') => ask(value, textOf(query), 32)),
  ipv6: takes('value query?', (value, query = '') => ask(value, textOf(query), 128)),
  ipwrap: takes('value', (value) => (Array.isArray(value) ? itemsOf(value).map(wrapped) : wrapped(value))),
  ipmath: takes('value amount', (value, amount) => required(value).text(required(value).ip + integerIn(amount))),
  nthhost: takes('value query', (value, index) => {
    const network = addressIn(value);
    const host = network?.at(integerIn(index));
    return network && host !== undefined ? network.text(host) : false;
  }),
  ipsubnet: takes('value query? index?', (value, query = '', index = null) => {
    const address = addressIn(value);
    return address ? subnetOf(new Address(address.first, address.bits, address.prefix), textOf(query), index) : false;
  }),
  network_in_network: takes('value test', (outer, inner) => holds(outer, inner)),
};

export const ADDRESS_TESTS: Library = {
  ip: takes('ip', (value) => bitsOf(value) > 0),
  ipv4: takes('ip', (value) => bitsOf(value) === 32),
  ipv6: takes('ip', (value) => bitsOf(value) === 128),
  ip_address: takes('ip', (value) => isIP(textOf(value)) !== 0),
  ipv4_address: takes('ip', (value) => isIPv4(textOf(value))),
  ipv6_address: takes('ip', (value) => isIPv6(textOf(value))),
  in_network: takes('ip network', (inner, outer) => holds(outer, inner)),
  in_any_network: takes('ip networks', (inner, all) => itemsOf(all).some((outer) => holds(outer, inner))),
};

function ask(value: Value, query: string, bits?: number): Value {
  if (Array.isArray(value))
    return itemsOf(value)
      .map((item) => ask(item, query, bits))
      .filter(isTruthy);
  const address = addressIn(value, bits);
  if (!address || (bits && address.bits !== bits)) return false;
  const typed = /^\d+(\/|$)/.test(textOf(value)) ? address.cidr() : value;
  const named = QUERIES.get(query);
  if (named) return named(address, typed);
  if (/^-?\d+$/.test(query)) {
    const host = address.at(BigInt(query));
    return address.size === 1n ? ask(value, '', bits) : host !== undefined && address.cidr(host);
  }
  const network = addressIn(query) ?? fail('this query is not supported', suggest(query, [...QUERIES.keys()].slice(1)));
  return network.holds(address) ? typed : null;
}

function subnetOf(network: Address, query: string, index: Value): Value {
  const { first, bits, prefix, size } = network;
  if (query === '') return network.cidr();
  if (!/^\d+$/.test(query)) {
    const outer = required(query);
    return outer.holds(network) ? String((first - outer.first) / size + 1n) : fail('it is not in that network');
  }
  const length = Number(query);
  if (length > bits) return false;
  // For one address, it gives the networks around it, from the widest.
  if (size === 1n) {
    const offset = Number(integerIn(index ?? 0n));
    const around = offset < 0 ? bits + offset : length + offset;
    return around >= length && around < bits && ask(`${network.text()}/${around}`, 'subnet');
  }
  if (length < prefix) return index === null && fail('the subnets would be larger than the network');
  const part = new Address(first, bits, length);
  if (index === null) return String(size / part.size);
  const start = network.at(integerIn(index) * part.size);
  return start !== undefined && part.cidr(start);
}

/** The tests take an address or a network, and not the two together as in 192.0.2.1/24. */
function bitsOf(value: Value): number {
  const address = /[.:]/.test(textOf(value)) ? addressIn(textOf(value).replace(/%\w+$/, '')) : undefined;
  return address && address.ip === address.first ? address.bits : 0;
}

function wrapped(value: Value): Value {
  return ask(ask(value, ''), 'wrap') || value;
}

function holds(outer: Value, inner: Value): boolean {
  const [network, address] = [addressIn(outer), addressIn(inner)];
  return Boolean(address && network?.holds(address));
}

function required(value: Value): Address {
  return addressIn(value) ?? fail('expected an IP address');
}

function integerIn(value: Value): bigint {
  return /^-?\d+$/.test(textOf(value)) ? BigInt(textOf(value)) : fail('expected a whole number');
}
