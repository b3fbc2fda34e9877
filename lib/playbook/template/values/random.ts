// The Mersenne Twister, seeded and drawn from as in Python, so that a seed gives the numbers that it gave with Ansible.
import { createHash } from 'node:crypto';
import { spend } from '../rendering.ts';
import { mismatch, type Value } from './value.ts';

/** Gives a number from 0 up to, but without, the limit. */
export type Draw = (limit: bigint) => bigint;

const SIZE = 624;

export function seeded(seed: Value): Draw {
  const next = twister(wordsOf(numberOf(seed)));
  return (limit) => {
    const bits = limit.toString(2).length;
    for (;;) {
      let drawn = 0n;
      for (let at = 0; at < bits; at += 32) drawn |= BigInt(next() >>> Math.max(0, at + 32 - bits)) << BigInt(at);
      if (drawn < limit) return drawn;
    }
  };
}

function numberOf(seed: Value): bigint {
  if (typeof seed === 'bigint') return seed < 0n ? -seed : seed;
  if (typeof seed !== 'string') return mismatch('text or an integer as the seed', seed);
  return BigInt(`0x${Buffer.from(seed).toString('hex')}${createHash('sha512').update(seed).digest('hex')}`);
}

function wordsOf(number: bigint): number[] {
  const digits = number.toString(16);
  const words = digits.padStart(Math.ceil(digits.length / 8) * 8, '0').match(/.{8}/g) ?? [];
  return words.map((word) => Number.parseInt(word, 16)).toReversed();
}

function twister(key: number[]): () => number {
  spend(SIZE / 4 + key.length);
  const state = new Uint32Array(SIZE).fill(19_650_218);
  const word = (index: number): number => state[index % SIZE] as number;
  const spread = (index: number, factor: number): number => Math.imul(word(index) ^ (word(index) >>> 30), factor);
  for (let index = 1; index < SIZE; index++) state[index] = spread(index - 1, 1_812_433_253) + index;
  let at = 1;
  const stir = (factor: number, added: number): void => {
    state[at] = (word(at) ^ spread(at - 1, factor)) + added;
    if (++at === SIZE) [state[0], at] = [word(SIZE - 1), 1];
  };
  for (let turn = 0; turn < Math.max(SIZE, key.length); turn++)
    stir(1_664_525, (key[turn % key.length] as number) + (turn % key.length));
  for (let turn = 1; turn < SIZE; turn++) stir(1_566_083_941, -at);
  [state[0], at] = [0x80000000, 0];
  return () => {
    spend();
    const pair = (word(at) & 0x80000000) | (word(at + 1) & 0x7fffffff);
    let bits = word(at + 397) ^ (pair >>> 1) ^ (pair & 1 ? 0x9908b0df : 0);
    state[at] = bits;
    at = (at + 1) % SIZE;
    bits ^= bits >>> 11;
    bits ^= (bits << 7) & 0x9d2c5680;
    bits ^= (bits << 15) & 0xefc60000;
    return (bits ^ (bits >>> 18)) >>> 0;
  };
}
