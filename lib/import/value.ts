import { dirname, isAbsolute, resolve } from 'node:path';
import { remember } from '../collections.ts';
import { BOOLEANS } from '../document/coerce.ts';
import type { Parsed } from '../document/parse.ts';
import { formatPath, isRecord, type Path } from '../document/shape.ts';
import { errorInText } from '../document/text-errors.ts';
import { decodeText, readUserFile } from '../document/text-file.ts';
import { causeOf } from '../errors.ts';
import { resolveUserPath } from '../paths.ts';
import type { Source } from './source.ts';

/** What a placeholder can draw on. */
export interface Outside {
  env(name: string, fallback?: string): string;
  file(path: string): string;
  /** Without it, what is encrypted cannot be filled in. */
  vault?(text: string): string;
}

/** Fills in the placeholders of one format, or throws Unresolved. */
export type Expand = (typed: string, outside: Outside) => string;

/** Its message completes "not carried over: ...". It never quotes the value, which may be a password. */
export class Unresolved extends Error {}

export function orUnresolved<T>(expand: () => T): T | Unresolved {
  try {
    return expand();
  } catch (error) {
    if (error instanceof Unresolved) return error;
    throw error;
  }
}

/** The top of a document, whose placeholders `expand` fills in. */
export function openDocument(source: Source, document: Parsed | undefined, expand: Expand = (typed) => typed): Value {
  if (document) source.opened.add(document);
  for (const error of document?.recoverableErrors ?? []) source.notes.push(error);
  const placeOf = (path: Path): string => document?.locate(path).place ?? source.file;
  return new Value(document?.value, [], { source, placeOf, expand });
}

const HOME = /^\$(HOME|\{HOME\})(?=\/)/;

/** A place in another tool's file. It need not exist, and it remembers whether it was read. */
export class Value {
  readonly data: unknown;
  readonly path: Path;
  readonly origin: { source: Source; placeOf(path: Path): string; expand: Expand };
  readonly #children = new Map<string | number, Value>();
  #isRead = false;

  constructor(data: unknown, path: Path, origin: Value['origin']) {
    this.data = data ?? undefined;
    this.path = path;
    this.origin = origin;
  }

  get exists(): boolean {
    return this.data !== undefined && this.data !== '';
  }

  get place(): string {
    return this.origin.placeOf(this.path);
  }

  /** Follows keys that are joined by dots. */
  at(keys: string): Value {
    return keys.split('.').reduce<Value>((value, key) => value.child(key), this);
  }

  child(key: string | number): Value {
    if (typeof key === 'string' && this.exists && !isRecord(this.data)) this.fail('expected a mapping');
    const holder = (typeof this.data === 'object' ? this.data : {}) as Record<string | number, unknown>;
    const data = Object.hasOwn(holder, key) ? holder[key] : undefined;
    return remember(this.#children, key, () => new Value(data, [...this.path, key], this.origin));
  }

  /** A value that does not exist, at this place. */
  nothing(): Value {
    return new Value(undefined, this.path, this.origin);
  }

  /** Two ways to say one thing. If they disagree, the other is noted as left behind. */
  or(other: Value): Value {
    if (!this.exists) return other;
    if (JSON.stringify(this.data) === JSON.stringify(other.data)) other.pass();
    else other.drop(`${formatPath(this.path)} was taken in its place.`);
    return this;
  }

  /** One value is a list of one. */
  items(): Value[] {
    const all = Array.isArray(this.data) ? this.data.map((_, index) => this.child(index)) : [this];
    return all.filter(({ exists }) => exists);
  }

  itemsAt(keys: string): Value[] {
    return this.at(keys).items();
  }

  entries(): [string, Value][] {
    if (this.exists && !isRecord(this.data)) this.fail('expected a mapping');
    return Object.keys(isRecord(this.data) ? this.data : {}).map((key) => [key, this.child(key)]);
  }

  /** The same place, with its placeholders filled in another way. */
  expandedBy(expand: Expand): Value {
    this.pass();
    return new Value(this.data, this.path, { ...this.origin, expand });
  }

  /** Throws Unresolved. */
  expand(outside: Outside): string | undefined {
    this.pass();
    if (this.data === undefined) return undefined;
    if (typeof this.data !== 'string') return this.fail('expected one value');
    const error = errorInText(this.data, true);
    return error ? this.fail(error.message, error.remedy) : this.origin.expand(this.data, outside);
  }

  /** Undefined, with a note, when a placeholder cannot be filled in. */
  text(): string | undefined {
    const text = orUnresolved(() => this.expand(this.#outside()));
    if (!(text instanceof Unresolved)) return text?.trim() || undefined;
    return this.note(`not carried over: ${text.message}`, 'Write the value into the inventory.');
  }

  /** Where the file is silent, the old tool's default is assumed. */
  textOr(fallback: string): string {
    return this.text() ?? this.assume(fallback);
  }

  integerOr(fallback: number): number {
    return this.integer() ?? this.assume(fallback);
  }

  integer(): number | undefined {
    const text = this.text();
    if (text === undefined) return undefined;
    return /^\+?\d{1,9}$/.test(text) ? Number(text) : this.fail('expected a whole number');
  }

  flag(): boolean | undefined {
    const word = this.text()?.toLowerCase();
    if (word === undefined) return undefined;
    if (Object.hasOwn(BOOLEANS, word)) return BOOLEANS[word];
    return /^[01]$/.test(word) ? word === '1' : this.fail('expected true or false');
  }

  /** A path of the file's, as an inventory saved in the working folder must spell it. "~" keeps it right for others. */
  localPath(): string | undefined {
    const path = this.expandedBy((typed, outside) =>
      this.origin
        .expand(typed.replace(HOME, '~'), outside)
        .replace(HOME, '~')
        .replaceAll(/\$(\w+|\{\w+\})/g, (_, name: string) => outside.env(name.replaceAll(/[{}]/g, ''))),
    ).text();
    if (path && /^~[^/]|%[a-zA-Z]/.test(path))
      this.note('an inventory takes "~user" and "%" in a path as they are typed', 'Write the path out.');
    const folder = resolve(dirname(this.origin.source.file));
    if (!path || isAbsolute(path) || path.startsWith('~') || folder === process.cwd()) return path;
    return this.assume(resolve(folder, path), `${path} starts at the folder of the imported file`);
  }

  /** Gives a value that the file does not, and says so. The default reason suits the old tool's own default. */
  assume<T extends string | number>(value: T, reason = `${this.#key} is ${value}, by default`): T {
    this.noteAssumed(reason);
    return value;
  }

  noteAssumed(what: string): void {
    this.origin.source.assumed.push(what);
  }

  /** Names everything in here that was not read, as none of provision's business. */
  leaveUnread(): void {
    for (const value of this.#unread()) if (!value.#isEmpty) this.origin.source.left.push(value.#key);
    this.pass();
  }

  /** The same for these keys. */
  leave(...keys: string[]): void {
    for (const key of keys) this.at(key).leaveUnread();
  }

  /** Marks this value, or these keys of it, as dealt with. Nothing will name it. */
  pass(...keys: string[]): void {
    if (keys.length === 0) this.#isRead = true;
    for (const key of keys) this.at(key).pass();
  }

  /** Notes that this value, if it is there, is left behind. */
  drop(remedy?: string): void {
    this.pass();
    if (!this.#isEmpty) this.note('not carried over', remedy);
  }

  /** Notes everything in here that was neither read nor passed. */
  dropUnread(remedy?: string): void {
    for (const value of this.#unread()) value.drop(remedy);
  }

  note(message: string, remedy?: string): undefined {
    this.origin.source.notes.push({ place: this.place, message, remedy });
  }

  fail(message: string, remedy?: string): undefined {
    this.origin.source.errors.push({ place: this.place, message, remedy });
  }

  /** The largest parts of which nothing was read. */
  #unread(): Value[] {
    if (this.#isRead) return [];
    if (this.#children.size === 0) return [this];
    const children = isRecord(this.data) ? this.entries().map(([, value]) => value) : this.items();
    return children.flatMap((child) => (child === this ? [] : child.#unread()));
  }

  get #isEmpty(): boolean {
    return !this.exists || (typeof this.data === 'object' && Object.keys(this.data ?? {}).length === 0);
  }

  /** The same for all entries of a list. */
  get #key(): string {
    return formatPath(this.path).replaceAll(/\[\d+\]/g, '[]');
  }

  #outside(): Outside {
    return {
      env: (name, fallback) => {
        const found = process.env[name];
        if (found) this.note(`$${name} was filled in with the value that it has now`);
        else if (fallback === undefined) throw new Unresolved(`$${name} is not set`);
        return found || this.assume(fallback ?? '', `$${name} is not set, so the file's default for it holds`);
      },
      file(path) {
        try {
          return decodeText(readUserFile(resolveUserPath(path, '.')))
            .replaceAll(/\r\n?/g, '\n')
            .trimEnd();
        } catch (error) {
          throw new Unresolved(`${path} cannot be read: ${causeOf(error)}`);
        }
      },
    };
  }
}
