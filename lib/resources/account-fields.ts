// The fields of an account that exists: what a step wants of them, and the commands that set them.
import { unique } from '../collections.ts';
import { commandLine, quote } from '../remote/quote.ts';
import type { Account, Group } from './read-account.ts';

export interface AccountOptions {
  name: string;
  uid?: number;
  nonUnique?: boolean;
  group?: string;
  groups?: string[];
  append?: boolean;
  comment?: string;
  home?: string;
  moveHome?: boolean;
  createHome?: boolean;
  skeleton?: string;
  shell?: string;
  /** A hash. */
  password?: string;
  keepsPassword?: boolean;
  isLocked?: boolean;
  /** In days, the date since 1970. A negative number stands for none. */
  aging: Partial<Record<keyof typeof CHAGE, number>>;
  /** More flags for useradd. */
  creation: string[];
}

export type Fields = Partial<Account & { groups: string }>;

const USERMOD = { uid: '-u', gid: '-g', groups: '-G', comment: '-c', home: '-d', shell: '-s' };
const CHAGE = { changedOn: '-d', min: '-m', max: '-M', warn: '-W', inactive: '-I', expires: '-E' };

export function findGroup(groups: Group[], typed: string): Group | undefined {
  return groups.find(({ gid }) => gid === typed) ?? groups.find(({ name }) => name === typed);
}

export function fieldsOf(account: Account, groups: Group[]): Fields {
  const own = groups.filter(({ members }) => members.includes(account.name));
  return { ...account, groups: joined(own.map(({ name }) => name)) };
}

/** Only those that differ from the present ones. */
export function wantedFields(options: AccountOptions, present: Fields, groups: Group[]): Fields {
  const { uid, group, comment, home, shell, append, aging } = options;
  const named = options.groups?.map((typed) => findGroup(groups, typed)?.name ?? typed);
  const wanted: Fields = {
    uid: uid?.toString(),
    gid: group && (findGroup(groups, group)?.gid ?? group),
    groups: named && joined([...named, ...((append && present.groups?.split(',')) || [])]),
    comment,
    home,
    shell,
    hash: hashFor(options, present.hash),
    ...Object.fromEntries(Object.entries(aging).map(([key, days]) => [key, days < 0 ? '' : days?.toString()])),
  };
  return Object.fromEntries(
    Object.entries(wanted).filter(([key, value]) => value !== undefined && value !== present[key as keyof Fields]),
  );
}

export function setFields({ name, nonUnique, moveHome }: AccountOptions, fields: Fields): string[] {
  const flagsOf = (flags: Record<string, string>, none: string): string[] =>
    Object.entries(flags).flatMap(([key, flag]) => {
      const value = fields[key as keyof Fields];
      return value === undefined ? [] : [flag, value || none];
    });
  const usermod = [
    ...flagsOf(USERMOD, ''),
    ...(nonUnique && fields.uid ? ['-o'] : []),
    ...(moveHome && fields.home ? ['-m'] : []),
  ];
  const chage = flagsOf(CHAGE, '-1');
  return [
    ...(usermod.length > 0 ? [commandLine('usermod', ...usermod, '--', name)] : []),
    // Any user of the node can read the arguments of a program.
    ...(fields.hash === undefined ? [] : [`printf '%s\\n' ${quote(`${name}:${fields.hash}`)} | chpasswd -e`]),
    ...(chage.length > 0 ? [commandLine('chage', ...chage, '--', name)] : []),
  ];
}

export function describeFields(present: Fields, wanted: Fields): string[] {
  return Object.entries(wanted).map(([key, value]) => {
    const before = present[key as keyof Fields] ?? '';
    if (key !== 'hash')
      return `${key in CHAGE && key !== 'expires' ? `password ${key}` : key} "${before}" to "${value}"`;
    if (unlocked(before) !== unlocked(value)) return 'a new password';
    return value.startsWith('!') ? 'lock the password' : 'unlock the password';
  });
}

function hashFor(
  { password, keepsPassword, isLocked }: AccountOptions,
  present: string | undefined,
): string | undefined {
  const isNew = present === undefined || (!keepsPassword && unlocked(present) !== unlocked(password ?? present));
  if (isNew) return password !== undefined && isLocked ? `!${password}` : password;
  if (isLocked) return present.startsWith('!') ? present : `!${present}`;
  // Unlocking an account that has no password would let anyone in.
  return isLocked === false ? unlocked(present) || present : present;
}

function unlocked(hash: string): string {
  return hash.replace(/^!+/, '');
}

function joined(names: string[]): string {
  return unique(names.filter(Boolean)).toSorted().join(',');
}
