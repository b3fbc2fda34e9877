// A user with all that Ansible can say of one: also the password, its aging, and the home folder.
import { posix } from 'node:path';
import { NodeError } from '../errors.ts';
import { mapProbe } from '../remote/probe.ts';
import { commandLine, shellScript } from '../remote/quote.ts';
import {
  type AccountOptions,
  describeFields,
  type Fields,
  fieldsOf,
  findGroup,
  setFields,
  wantedFields,
} from './account-fields.ts';
import { oneStep } from './one-step.ts';
import { type Account, type Accounts, type Group, readAccount } from './read-account.ts';
import type { Difference, Resource } from './resource.ts';
import { inTurn, undoable } from './undoable.ts';

export const ACCOUNT_FILES = ['/etc/passwd', '/etc/group', '/etc/shadow'];

export function account(options: AccountOptions): Resource {
  const { name, home, uid, group, groups } = options;
  const named = [...(group ? [group] : []), ...(groups ?? [])];
  const look = mapProbe(readAccount(name, { home, groups: named, listsGroups: groups !== undefined }), (live) => {
    const difference = live.account ? update(options, live.account, live) : create(options, live.groups);
    const missing = named.find((typed) => !findGroup(live.groups, typed));
    if (!difference || missing === undefined) return difference;
    const remedy = 'Check the name, or add the group in an earlier step.';
    return { ...difference, unmet: new NodeError(`Group ${missing} does not exist`, { remedy }) };
  });
  const identity = { kind: 'account', id: `user:${name}`, name, watches: ACCOUNT_FILES } as const;
  return undoable({ ...identity, request: options, moves: { home, uid }, look: () => look });
}

export function absentAccount(name: string, { force, remove }: { force?: boolean; remove?: boolean }): Resource {
  const look = mapProbe(readAccount(name, { listsGroups: true }), ({ account: live, groups }) => {
    if (!live) return undefined;
    const script = commandLine('userdel', ...(force ? ['-f'] : []), ...(remove ? ['-r'] : []), '--', name);
    const { uid, gid, comment, home, shell, ...rest } = fieldsOf(live, groups) as Required<Fields>;
    const undo = inTurn([
      ...groups
        .filter((group) => group.gid === gid)
        .slice(0, 1)
        .map(addGroup),
      `${hasUser(name)} || ${commandLine('useradd', '-M', '-o', '-u', uid, '-g', gid, '-c', comment, '-d', home, '-s', shell, '--', name)}`,
      ...setFields({ name, aging: {}, creation: [] }, rest),
    ]);
    const summary = remove ? `user, with ${home} and all that is in it` : 'user; its home stays';
    return {
      ...oneStep('remove', `the user ${name}`, { script, undo }, summary),
      irreversible: remove,
      opaque: remove,
    };
  });
  const request = { absent: true, force, remove };
  return undoable({ kind: 'account', id: `user:${name}`, name, watches: ACCOUNT_FILES, request, look: () => look });
}

/** It does nothing where the group exists. */
export function addGroup({ name, gid }: Group): string {
  return `${hasGroup(name)} || ${commandLine('groupadd', '-o', '-g', gid, '--', name)}`;
}

export function hasGroup(name: string): string {
  return `${commandLine('getent', 'group', '--', name)} >/dev/null`;
}

function hasUser(name: string): string {
  return `${commandLine('getent', 'passwd', '--', name)} >/dev/null`;
}

function create(options: AccountOptions, known: Group[]): Difference {
  const { name, group, groups = [], home, createHome, skeleton, nonUnique } = options;
  const { uid, comment, shell, gid: _gid, groups: _groups, home: _home, ...later } = wantedFields(options, {}, known);
  const valued = {
    '-u': uid,
    '-g': group,
    '-G': groups.join(',') || undefined,
    '-c': comment,
    '-d': home,
    '-s': shell,
  };
  const flags = [
    ...Object.entries(valued).flatMap(([flag, value]) => (value === undefined ? [] : [flag, value])),
    ...(nonUnique && uid ? ['-o'] : []),
    ...(createHome ? ['-m', ...(skeleton ? ['-k', skeleton] : [])] : ['-M']),
    ...options.creation,
  ];
  const add = (...more: string[]): string => commandLine('useradd', ...flags, ...more, '--', name);
  const script = inTurn([
    ...(createHome && home ? [commandLine('mkdir', '-p', '--', posix.dirname(home))] : []),
    // An earlier step of the transaction may bring a group of that name.
    group ? add() : `if ${hasGroup(name)}; then ${add('-N')}; else ${add()}; fi`,
    ...setFields(options, later),
  ]);
  // userdel takes a group of the same name along, even one that was there before.
  const namesakes = known.filter((one) => one.name === name).slice(0, 1);
  const undo = inTurn([`! ${hasUser(name)} || ${commandLine('userdel', '--', name)}`, ...namesakes.map(addGroup)]);
  return oneStep('create', `the user ${name}`, { script, undo }, 'user');
}

function update(options: AccountOptions, live: Account, { groups, hasHome }: Accounts): Difference | undefined {
  const { name, createHome, skeleton = '/etc/skel' } = options;
  const present = fieldsOf(live, groups);
  const wanted = wantedFields(options, present, groups);
  const needsHome = createHome && !hasHome;
  const scripts = [
    ...setFields(options, wanted),
    ...(needsHome ? [shellScript('lib/resources/shell/make-home.sh', name, skeleton)] : []),
  ];
  if (scripts.length === 0) return undefined;
  const keys = [...Object.keys(wanted), ...('hash' in wanted ? ['changedOn'] : [])] as (keyof Fields)[];
  const undos = setFields({ ...options, nonUnique: true }, Object.fromEntries(keys.map((key) => [key, present[key]])));
  const undo = undos.length > 0 ? `${hasUser(name)} || exit 0\n${inTurn(undos)}` : undefined;
  const summary = [
    ...describeFields(present, wanted),
    ...(needsHome ? [`${wanted.home && options.moveHome ? 'move to' : 'create'} ${options.home ?? live.home}`] : []),
  ];
  return oneStep('update', `the user ${name}`, { script: inTurn(scripts), undo }, summary.join(', '));
}
