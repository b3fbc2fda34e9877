// What Ansible's files can hold beyond plain data.
import { openVault } from './vault.ts';

/** A float such as 2.0 in Ansible's dialect, which as a plain number would be taken for an integer. */
export class WholeFloat {
  readonly value: number;

  constructor(value: number) {
    this.value = value;
  }

  toString(): string {
    if (Math.abs(this.value) >= 1e16) return this.value.toExponential();
    return `${Object.is(this.value, -0) ? '-' : ''}${this.value}.0`;
  }
}

/** Text below the tag `!unsafe`: it is never taken for a template. */
export class UnsafeText {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** A value with the tag `!vault`. A run that does not use it needs no password. */
export class VaultText {
  readonly encrypted: string;
  readonly place: string;
  #text: string | undefined;

  constructor(encrypted: string, place: string) {
    this.encrypted = encrypted;
    this.place = place;
  }

  text(): string {
    this.#text ??= openVault(this.encrypted, this.place).toString();
    return this.#text;
  }
}

/** Tells a mapping from the classes above, which are objects too. */
export function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

export function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return Array.isArray(value) || isMapping(value) ? Object.values(value).flatMap(textsIn) : [];
}
