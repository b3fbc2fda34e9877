// The keys that all of Ansible's modules for files share.
import type { FileContent } from '../../../resources/resource.ts';
import { converted, matching, noEffect, typed, type Values } from '../params.ts';

/** Works a mode out from the present one, which a symbolic mode may build on. */
export type Mode = ((present: number, isFolder?: boolean) => number) & {
  /** As it was typed, unless it is a number. */
  symbolic?: string;
};

const CLAUSE = /^([ugoa]*)((?:[-+=](?:[rwxXst]*|[ugo]))+)$/;
const WHO: Record<string, number> = { u: 0o4700, g: 0o2070, o: 0o1007, a: 0o7777 };
const RIGHTS: Record<string, number> = { r: 0o444, w: 0o222, x: 0o111, s: 0o6000, t: 0o1000 };
const UMASK = 0o022;

export const mode = typed('a mode such as "0644" or "u=rw,go=r"', parseMode);

/** Roles pass an empty text for "leave it". */
const optionalAccount = converted(
  matching(/^(\w[\w.@-]*\$?)?$/, 'the name or number of a user or group'),
  (name) => name || undefined,
);

export const ATTRIBUTES = {
  mode,
  owner: optionalAccount,
  group: optionalAccount,
  unsafe_writes: noEffect('A file that cannot be renamed is always written in place.'),
};

export const BACKUP = { backup: noEffect('Each run keeps its own backups, for `provision rollback`.') };

export type Attributes = Partial<Pick<Values<typeof ATTRIBUTES>, 'mode' | 'owner' | 'group'>>;

/** `found` with this content and these attributes. A new file is the user's. */
export function withAttributes(
  found: FileContent | undefined,
  content: Buffer,
  attributes: Attributes,
  user: string,
): FileContent {
  const file = found ?? { mode: 0o644, owner: user, group: user };
  const { owner = file.owner, group = file.group } = attributes;
  return { ...file, content, mode: attributes.mode?.(file.mode) ?? file.mode, owner, group };
}

export function parseMode(given: unknown): Mode | undefined {
  // YAML has read 0644 as octal already.
  if (typeof given === 'number')
    return Number.isInteger(given) && given >= 0 && given <= 0o7777 ? () => given : undefined;
  if (typeof given !== 'string') return undefined;
  if (/^(0o)?0*[0-7]{1,4}$/.test(given)) return () => Number.parseInt(given.replace('0o', ''), 8);
  const clauses = given.split(',').map((clause) => CLAUSE.exec(clause));
  if (!clauses.every((clause) => clause !== null)) return undefined;
  const apply: Mode = (present, isFolder = false) =>
    clauses.reduce((current, [, who = '', changes = '']) => applyClause(current, who, changes, isFolder), present);
  return Object.assign(apply, { symbolic: given });
}

/** Whether the outcome depends on the present mode, as that of "u+x" does. */
export function isRelative(given: Mode | undefined): boolean {
  return given !== undefined && given(0) !== given(0o7777);
}

function applyClause(present: number, who: string, changes: string, isFolder: boolean): number {
  const concerned = bitsOf(who || 'a', (letter) => WHO[letter]);
  return [...changes.matchAll(/([-+=])(\w*)/g)].reduce((current, [, sign, letters = '']) => {
    const rights = bitsOf(letters, (letter) => {
      if (letter === 'X') return isFolder || current & 0o111 ? 0o111 : 0;
      return RIGHTS[letter] ?? ((current >> (3 * 'ogu'.indexOf(letter))) & 7) * 0o111;
    });
    const bits = rights & concerned & (who ? 0o7777 : ~UMASK);
    return sign === '-' ? current & ~bits : (sign === '=' ? current & ~concerned : current) | bits;
  }, present);
}

function bitsOf(letters: string, of: (letter: string) => number | undefined): number {
  return letters.split('').reduce((bits, letter) => bits | (of(letter) ?? 0), 0);
}
