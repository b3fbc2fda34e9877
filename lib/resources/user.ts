import { isDeepStrictEqual } from 'node:util';
import { unique } from '../collections.ts';
import { NodeError } from '../errors.ts';
import { probe } from '../remote/probe.ts';
import { commandLine, shellScript } from '../remote/quote.ts';
import type { Difference, Relations, Resource } from './resource.ts';
import { type Setting, settingKind, settingResource } from './setting.ts';

type Account = {
  uid?: number;
  /** The primary group. */
  group?: string;
  groups?: string[];
  shell?: string;
  home?: string;
  comment?: string;
};

type UserState = Account & {
  type: 'user' | 'absent';
  gid?: string;
  /** `groups` are added to those that the user has. */
  append?: boolean;
  system?: boolean;
  createHome?: boolean;
};

export type UserOptions = Relations & Omit<UserState, 'type' | 'gid'> & { name: string; absent?: boolean };

const FLAGS: Record<keyof Account, string> = {
  uid: '--uid',
  group: '--gid',
  groups: '--groups',
  shell: '--shell',
  home: '--home',
  comment: '--comment',
};

/** A local account. Its home folder is never deleted. */
export function user({ name, absent, needs, provides, releases, notify, ...account }: UserOptions): Resource {
  const wanted: Partial<UserState> = absent ? { type: 'absent' } : { type: 'user', ...account };
  return settingResource(userSetting, name, wanted, { needs, provides, releases, notify });
}

const userSetting: Setting<UserState> = {
  kind: 'user',
  idOf: (name) => `user:${name}`,
  read: (name) => probe(shellScript('lib/resources/shell/read-user.sh', name), (output) => parseUser(name, output)),
  change(name, live, wanted) {
    const change = (action: string, script: string, undo: string, summary: string): Difference => ({
      action,
      summary,
      operations: [{ type: 'step', label: `${action} the user ${name}`, script, undo }],
    });
    const deletion = `! id ${commandLine('--', name)} >/dev/null 2>&1 || ${commandLine('userdel', '--', name)}`;
    if (wanted.type === 'absent') {
      if (live.type === 'absent') return undefined;
      return {
        ...change('remove', deletion, creation(name, live), 'user; its password is lost, its home stays'),
        irreversible: true,
      };
    }
    if (live.type === 'absent') return change('create', creation(name, wanted), deletion, 'user');

    const groups = wanted.groups && unique([...wanted.groups, ...(wanted.append ? (live.groups ?? []) : [])]);
    const target = { ...wanted, groups: groups?.filter((group) => group !== live.group).toSorted() };
    const keys = keysOf(target).filter(
      (key) => !isDeepStrictEqual(target[key], live[key]) && !(key === 'group' && target.group === live.gid),
    );
    if (keys.length === 0) return undefined;
    const modification = (to: Account): string => commandLine('usermod', ...flagsOf(to, keys), '--', name);
    const summary = keys.map((key) => `${key} "${String(live[key])}" to "${String(target[key])}"`).join(', ');
    return change('update', modification(target), modification(live), summary);
  },
};

export const userKind = settingKind(userSetting, true);

function creation(name: string, account: Partial<UserState>): string {
  const { system = false, createHome = !system, group = name } = account;
  const keys = keysOf(account).filter((key) => key !== 'group' && (key !== 'groups' || account.groups?.length));
  const flags = [...(system ? ['--system'] : []), createHome ? '--create-home' : '-M', ...flagsOf(account, keys)];
  const add = (...more: string[]): string => commandLine('useradd', ...flags, ...more, '--', name);
  if (group !== name) return add('--gid', group);
  return `if ${commandLine('getent', 'group', name)} >/dev/null; then ${add('--gid', name)}; else ${add('--user-group')}; fi`;
}

function keysOf(account: Account): (keyof Account)[] {
  return (Object.keys(FLAGS) as (keyof Account)[]).filter((key) => account[key] !== undefined);
}

function flagsOf(account: Account, keys: (keyof Account)[]): string[] {
  return keys.flatMap((key) => [FLAGS[key], String(account[key])]);
}

function parseUser(user: string, output: string): UserState {
  if (output.endsWith('unreadable\n')) {
    throw new NodeError(`its accounts cannot be read, so the state of the user ${user} is unknown`, {
      remedy: `Try \`getent passwd ${user}\` and \`id ${user}\` on the node, and check /etc/passwd and /etc/nsswitch.conf.`,
    });
  }
  const [entry, group, groups = ''] = output.split('\n');
  if (!entry) return { type: 'absent' };
  const [, , uid, gid, comment, home, shell] = entry.split(':');
  const others = groups.split(' ').filter((name) => name !== group);
  return { type: 'user', uid: Number(uid), gid, group, groups: others.toSorted(), comment, home, shell };
}
