import { mapProbe, type Probe, probe } from '../remote/probe.ts';
import { commandLine } from '../remote/quote.ts';
import { ACCOUNT_FILES, addGroup, hasGroup } from './account.ts';
import { oneStep } from './one-step.ts';
import { type Group, parseGroup } from './read-account.ts';
import type { Difference, Resource } from './resource.ts';
import { inTurn, undoable } from './undoable.ts';

export interface GroupOptions {
  name: string;
  absent?: boolean;
  gid?: number;
  nonUnique?: boolean;
  /** It goes even if it is a user's primary group. */
  force?: boolean;
  /** More flags for groupadd. */
  creation: string[];
}

export function group(options: GroupOptions): Resource {
  const { name } = options;
  const look = mapProbe(readGroup(name), (live) => changeGroup(options, live));
  return undoable({
    kind: 'account',
    id: `group:${name}`,
    name,
    watches: ACCOUNT_FILES,
    request: options,
    look: () => look,
  });
}

export function readGroup(name: string): Probe<Group | undefined> {
  return probe(`${commandLine('getent', 'group', '--', name)} || [ $? -eq 2 ]`, (output) =>
    output.startsWith(`${name}:`) ? parseGroup(output) : undefined,
  );
}

function changeGroup(options: GroupOptions, live: Group | undefined): Difference | undefined {
  const { name, absent, gid, nonUnique, force, creation } = options;
  const subject = `the group ${name}`;
  // The removal of a user may have taken it along.
  const removal = `! ${hasGroup(name)} || ${commandLine('groupdel', ...(force ? ['-f'] : []), '--', name)}`;
  const numbering = gid === undefined ? [] : ['-g', gid, ...(nonUnique ? ['-o'] : [])];
  if (!live) {
    const script = `${hasGroup(name)} || ${commandLine('groupadd', ...numbering, ...creation, '--', name)}`;
    return absent ? undefined : oneStep('create', subject, { script, undo: removal }, 'group');
  }
  if (absent) {
    const members = live.members.length > 0 ? [commandLine('gpasswd', '-M', live.members.join(','), name)] : [];
    return oneStep('remove', subject, { script: removal, undo: inTurn([addGroup(live), ...members]) }, 'group');
  }
  if (gid === undefined || String(gid) === live.gid) return undefined;
  const script = commandLine('groupmod', ...numbering, '--', name);
  const undo = commandLine('groupmod', '-g', live.gid, '-o', '--', name);
  return oneStep('update', subject, { script, undo }, `gid ${live.gid} to ${gid}`);
}
