// The packets that are neither TCP nor UDP, as shell/raw-socket.sh takes them.
import { addressBytes, familyOf } from '../../lib/task-api.ts';

export interface Packet {
  protocol: 'vrrp' | 'ipip' | 'echo';
  /** With the IP header. It is not fragmented. */
  size?: number;
  /** In place of the target's address. The interfaces are given by their indexes. */
  multicast?: { group: string; fromInterface: number; toInterface: number };
}

const NUMBERS = { vrrp: { 4: 112, 6: 112 }, ipip: { 4: 4, 6: 41 }, echo: { 4: 1, 6: 58 } };

// The numbers of Linux's socket options. Only IPv4 wants an address, which may be empty, before an interface's index.
const IP = {
  4: { level: 0, hops: [2, 33], fragments: 10, sendOn: 32, join: 35, blank: 4, header: 20, any: '0.0.0.0' },
  6: { level: 41, hops: [16, 18], fragments: 23, sendOn: 17, join: 20, blank: 0, header: 40, any: '::' },
};
const NEVER_FRAGMENT = 2;
const VRRP_HOPS = 255;

// Version 3, for router id 0, which no router can have, and without addresses or a checksum. Every router ignores it.
const VRRP_HEADER = [0x31, 0, 1, 0, 0, 100, 0, 0];
const ECHO_REQUEST = { 4: 8, 6: 128 };

export function receiverWords({ protocol, multicast }: Packet, address: string): string[] {
  const family = familyOf(multicast?.group ?? address);
  const { level, join, blank, fragments, any } = IP[family];
  const options = [option(level, fragments, NEVER_FRAGMENT)];
  if (multicast)
    options.push(option(level, join, multicast.toInterface, [...addressBytes(multicast.group), ...zeros(blank)]));
  return [String(NUMBERS[protocol][family]), any, options.join(',')];
}

export function senderWords({ protocol, size, multicast }: Packet, from: string, to: string, label: string): string[] {
  const family = familyOf(multicast?.group ?? to);
  const { level, hops, fragments, sendOn, blank, header, any } = IP[family];
  const options = [option(level, fragments, NEVER_FRAGMENT), ...hops.map((name) => option(level, name, VRRP_HOPS))];
  if (multicast) options.push(option(level, sendOn, multicast.fromInterface, zeros(2 * blank)));
  const start = { vrrp: VRRP_HEADER, ipip: [], echo: [ECHO_REQUEST[family], ...zeros(7)] }[protocol];
  const body = Buffer.concat([Buffer.from(start), Buffer.from(label)]);
  // The kernel adds that of ICMPv6. The zeros that fill the packet change no sum.
  if (protocol === 'echo' && family === 4) body.writeUInt16BE(checksum(body), 2);
  return [
    String(NUMBERS[protocol][family]),
    multicast?.group ?? to,
    options.join(','),
    multicast ? any : from,
    body.toString('hex'),
    String(size ? size - header : body.length),
  ];
}

function option(level: number, name: number, number: number, before: number[] = []): string {
  return `${level}:${name}:${Buffer.from(before).toString('hex')}:${number}`;
}

function zeros(length: number): number[] {
  return Array.from({ length }, () => 0);
}

function checksum(bytes: Buffer): number {
  const sum = bytes.reduce((total, byte, index) => total + (index % 2 === 0 ? byte * 256 : byte), 0);
  return 0xff_ff - (((sum - 1) % 0xff_ff) + 1);
}
