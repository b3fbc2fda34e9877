import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { fail } from '../error.ts';
import type { Value } from './value.ts';

/** An IP address with the length of its prefix, as numbers. */
export class Address {
  readonly ip: bigint;
  readonly bits: number;
  readonly prefix: number;
  /** It was written with a prefix. */
  readonly hasPrefix: boolean;
  readonly size: bigint;
  readonly first: bigint;
  readonly last: bigint;

  constructor(ip: bigint, bits: number, prefix?: number) {
    this.ip = ip;
    this.bits = bits;
    this.prefix = prefix ?? bits;
    this.hasPrefix = prefix !== undefined;
    this.size = 1n << BigInt(bits - this.prefix);
    this.first = ip - (ip % this.size);
    this.last = this.first + this.size - 1n;
  }

  /** This address, or another of its family. */
  text(number = this.ip): string {
    if (number >> BigInt(this.bits) !== 0n) fail('the result is no address');
    if (this.bits === 128 && number >> 32n === 0xffffn) return `::ffff:${new Address(number & 0xffffffffn, 32).text()}`;
    return ipaddr.fromByteArray([...Buffer.from(this.hex(number), 'hex')]).toString();
  }

  hex(number = this.ip): string {
    return number.toString(16).padStart(this.bits / 4, '0');
  }

  cidr(number = this.ip): string {
    return `${this.text(number)}/${this.prefix}`;
  }

  /** A negative index counts from the end. */
  at(index: bigint): bigint | undefined {
    const number = index < 0n ? this.last + 1n + index : this.first + index;
    return number < this.first || number > this.last ? undefined : number;
  }

  holds(other: Address): boolean {
    return this.bits === other.bits && this.first <= other.first && other.last <= this.last;
  }
}

/** It takes an address or its number, and after a slash a length or a mask. */
export function addressIn(value: Value, bitsOfNumber = 32): Address | undefined {
  if (typeof value !== 'string' && (typeof value !== 'bigint' || value === 0n)) return undefined;
  const [host = '', mask, ...more] = String(value).split('/');
  const [ip, bits] = numberIn(host, bitsOfNumber) ?? [];
  if (ip === undefined || !bits || more.length > 0) return undefined;
  if (mask === undefined) return new Address(ip, bits);
  const prefix = /^\d+$/.test(mask) ? Number(mask) : lengthOf(mask, bits);
  return prefix <= bits ? new Address(ip, bits, prefix) : undefined;
}

function numberIn(text: string, bitsOfNumber: number): [ip: bigint, bits: number] | undefined {
  if (/^\d{1,39}$/.test(text))
    return BigInt(text) >> 128n ? undefined : [BigInt(text), BigInt(text) >> 32n ? 128 : bitsOfNumber];
  // ipaddr.js alone would take 10.1 and 0x0a.0.0.1 too.
  if (!isIP(text) || text.includes('%')) return undefined;
  const bytes = Buffer.from(ipaddr.parse(text).toByteArray());
  return [BigInt(`0x${bytes.toString('hex')}`), bytes.length * 8];
}

function lengthOf(mask: string, bits: number): number {
  const [number, bitsOfMask] = numberIn(mask, bits) ?? [];
  const digits = bitsOfMask === bits ? number?.toString(2).padStart(bits, '0') : undefined;
  const [, ones, zeros] = /^(?:(1*)0*|(0*)1*)$/.exec(digits ?? 'none') ?? [];
  return (ones ?? zeros)?.length ?? Infinity;
}
