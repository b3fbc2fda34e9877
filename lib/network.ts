import { isIPv4, isIPv6 } from 'node:net';
import ipaddr from 'ipaddr.js';

// ipaddr.js alone would read 010.0.0.1 as 8.0.0.1 and 10.1 as 10.0.0.1.
export function isAddress(text: string): boolean {
  // isIPv6 takes 9 ms to compile its pattern, which a mere HOST:PORT or a listener on "::" should not cost.
  if (text === '::') return true;
  return /:.*:/.test(text) ? isIPv6(text) && !text.includes('%') : isIPv4(text);
}

export function isCidr(text: string): boolean {
  const [, address = '', bits] = /^(.+)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
  return isAddress(address) && Number(bits) <= (familyOf(address) === 4 ? 32 : 128);
}

export function isHostName(text: string): boolean {
  return text.length <= 253 && /^\w([\w-]{0,62})(\.\w[\w-]{0,62})*\.?$/.test(text) && !/^[\d.]+$/.test(text);
}

export function familyOf(addressOrCidr: string): 4 | 6 {
  return addressOrCidr.includes(':') ? 6 : 4;
}

/** One spelling for each address, the one that `ip` prints. */
export function canonicalAddress(address: string): string {
  return familyOf(address) === 4 || address === '::' ? address : ipaddr.parse(address).toString();
}

/** The range's own network address and length: 10.1.2.3/8 becomes 10.0.0.0/8. */
export function canonicalCidr(cidr: string): string {
  const network = (familyOf(cidr) === 4 ? ipaddr.IPv4 : ipaddr.IPv6).networkAddressFromCIDR(cidr);
  return `${network.toString()}${cidr.slice(cidr.indexOf('/'))}`;
}

export function inCidr(address: string, cidr: string): boolean {
  if (familyOf(address) !== familyOf(cidr)) return false;
  // Left to find the family, the library tries IPv6 first, and throws inside for each IPv4 range.
  return familyOf(cidr) === 4
    ? ipaddr.IPv4.parse(address).match(ipaddr.IPv4.parseCIDR(cidr))
    : ipaddr.IPv6.parse(address).match(ipaddr.IPv6.parseCIDR(cidr));
}

/** The address after the range's own: in a service range, the API's. */
export function firstHostOf(cidr: string): string {
  const bytes = addressBytes(canonicalCidr(cidr).split('/')[0] ?? '');
  return ipaddr.fromByteArray(bytes.with(-1, (bytes.at(-1) ?? 0) | 1)).toString();
}

export function addressBytes(address: string): number[] {
  return (familyOf(address) === 4 ? ipaddr.IPv4 : ipaddr.IPv6).parse(address).toByteArray();
}

export function withPort(host: string, port: number): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** Reads `host`, `host:port` or `[address]:port`. */
export function splitHostPort(text: string): { host: string; port?: number } | undefined {
  if (isAddress(text)) return { host: canonicalAddress(text) };
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:]+))(?::(\d{1,5}))?$/.exec(text) ?? [];
  const host = bracketed ?? plain ?? '';
  if (port !== undefined && (Number(port) < 1 || Number(port) > 65_535)) return undefined;
  const rest = port === undefined ? {} : { port: Number(port) };
  if (isAddress(host)) return { host: canonicalAddress(host), ...rest };
  return isHostName(host) ? { host: host.toLowerCase(), ...rest } : undefined;
}
