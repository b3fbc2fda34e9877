// What one step's change can do to what a later step has found.
import type { Change, PlannedResource } from '../../engine/model.ts';
import { editsOf, isFileResource } from '../../resources/file-part.ts';
import type { FileContent } from '../../resources/resource.ts';
import type { StepDifference } from '../modules/module.ts';
import type { PlannedStep } from './model.ts';

type Rule = (change: Change, planned: PlannedResource) => boolean;

const UNIT_PATH = /^\/(?:etc|run|lib|usr\/lib|usr\/local\/lib)\/systemd\/system\/([^/.@]*)/;
const SYSCTL_PATH = /^\/etc\/sysctl\.conf$|\/sysctl\.d\//;
// Writing one of these makes the kernel change others of its family.
const SPREADING_SYSCTL = /^net\.ipv[46](?=\.(ip_forward$|conf\.all\.))|^vm\.(dirty|overcommit)/;
const ON_DISK = ['file', 'line', 'block', 'edit', 'path', 'tree'];

/** A change without a difference is one that may yet come. */
export function affects(change: Change, planned: PlannedResource): boolean {
  if (change.planned.id === planned.id && !isFileResource(planned.resource)) return true;
  return isOpaque(change) || (RULES[kindOf(planned) ?? '']?.(change, planned) ?? false);
}

/** Whether a change may alter anything about this path, or below it. */
export function reaches(change: Change, path: string): boolean {
  const { planned } = change;
  if (isOpaque(change) || !isOnDisk(planned)) return true;
  return planned.name === path || isBelow(planned.name, path) || isBelow(path, planned.name);
}

export function isOpaque({ planned, difference }: Change): boolean {
  const { resource } = planned as PlannedStep;
  if (difference?.operations.length) return difference.opaque === true;
  return resource?.kind === 'package' || resource?.guard !== undefined;
}

/** Installing removes no package, and removing installs none: one that is as wanted stays so. */
export function goSameWay({ resource: earlier }: PlannedResource, { resource: later }: PlannedResource): boolean {
  const arePlain = [earlier, later].every((one) => one?.kind === 'package' && !one.desiredKey?.startsWith('{'));
  return arePlain && earlier?.desiredKey === later?.desiredKey;
}

/** Removals from the disk do not get in one another's way. */
export function bothRemove(earlier: PlannedResource, later: PlannedResource): boolean {
  return wantsNothingThere(earlier) && wantsNothingThere(later);
}

/** Whether a planned change may no longer be the right one once `cause`, which affects it, is made. */
export function isIncomplete({ planned, difference }: Change, cause: Change): boolean {
  const { kind = '' } = planned.resource ?? {};
  const count = difference?.operations.length ?? 0;
  if (kind === 'unit') return !difference?.unmet && count < Object.keys(desiredOf(planned)).length;
  if (kind === 'sysctl') return kindOf(cause.planned) !== 'sysctl' || difference?.operations.at(-1)?.type !== 'step';
  if (kind === 'kernel-module') return count === 0;
  if (kind === 'setting' || kind === 'account') return true;
  if (!ON_DISK.includes(kind)) return false;
  // Edits of one file are made one on top of the other.
  return count === 0 || ['path', 'tree'].includes(kindOf(cause.planned) ?? '');
}

const onDisk: Rule = (change, planned) => {
  const { planned: earlier, difference } = change;
  if (['user', 'account'].includes(kindOf(earlier) ?? '')) return isMovedBy(change, planned.name);
  if (!(planned.name.startsWith(earlier.name) || earlier.name.startsWith(planned.name)) || !isOnDisk(earlier))
    return false;
  if ([earlier, planned].some((one) => kindOf(one) === 'tree')) return reaches(change, planned.name);
  if (isBelow(earlier.name, planned.name)) return wantsNothingThere(planned) && difference?.action === 'create';
  if (kindOf(earlier) === 'path') {
    const { type } = desiredOf(earlier);
    if (type === 'link' || type === 'absent')
      return earlier.name === planned.name || isBelow(planned.name, earlier.name);
    return earlier.name === planned.name && type === undefined;
  }
  const [edit] = editsOf(difference, planned.name);
  const isOpen = !difference || (difference as StepDifference).isOpen === true;
  if (!edit) return isOpen && earlier.name === planned.name && kindOf(planned) !== 'path';
  const after = edit.edit(edit.observed);
  return (
    after?.mode !== edit.observed?.mode ||
    (isFileResource(planned.resource) && planned.resource.compareWith(after) !== undefined)
  );
};

const isWatched: Rule = ({ planned: earlier }, planned) =>
  (desiredOf(planned).watches ?? []).some(
    (name) => name === earlier.name.replace(/\.service$/, '') || isBelow(earlier.name, name),
  );

const RULES: Record<string, Rule> = {
  setting: isWatched,
  // A user comes and goes with the group of the same name.
  account: (change, planned) =>
    isWatched(change, planned) || (kindOf(change.planned) === 'account' && change.planned.name === planned.name),
  file: onDisk,
  line: onDisk,
  block: onDisk,
  edit: onDisk,
  path: onDisk,
  // Holds and pins decide which version is the latest.
  package: ({ planned: earlier }, planned) =>
    desiredOf(planned).state !== undefined &&
    (kindOf(earlier) === 'dpkg-selection' ||
      (planned.resource?.interrupts === true && isOnDisk(earlier) && /^\/etc\/(apt|dnf|yum|zypp)/.test(earlier.name))),
  tree: onDisk,
  unit(change, planned) {
    const { planned: earlier, difference } = change;
    // Units start, stop and enable one another.
    if (kindOf(earlier) === 'unit') return true;
    if (difference?.action === 'restart') return desiredOf(planned).running === false;
    const stem = isOnDisk(earlier) ? UNIT_PATH.exec(earlier.name)?.[1] : undefined;
    if (stem === undefined || desiredOf(planned).enabled === undefined) return false;
    const [edit] = editsOf(difference, earlier.name);
    if (!edit) return kindOf(earlier) === 'path' && desiredOf(earlier).type !== 'directory';
    const [before, after] = [edit.observed, edit.edit(edit.observed)].map(installSection);
    return before !== after && (edit.observed !== undefined || stem === /^[^.@]*/.exec(planned.name)?.[0]);
  },
  // A change of a unit's file reloads systemd by itself.
  'daemon-reload': ({ planned: earlier }) =>
    isOnDisk(earlier) && /^\/etc\/(fstab$|crypttab$|init\.d\/|systemd\/system\.conf)/.test(earlier.name),
  'unit-mask': ({ planned: earlier }, { name }) =>
    isOnDisk(earlier) && UNIT_PATH.exec(earlier.name)?.[1] === /^[^.@]*/.exec(name)?.[0],
  'kernel-setting'({ planned: earlier }, { name }) {
    const family = kindOf(earlier) === 'kernel-setting' ? SPREADING_SYSCTL.exec(earlier.name)?.[0] : undefined;
    return family ? name.startsWith(family) : kindOf(earlier) === 'kernel-module';
  },
  sysctl({ planned: earlier }, { name }) {
    const family = kindOf(earlier) === 'sysctl' ? SPREADING_SYSCTL.exec(earlier.name)?.[0] : undefined;
    return family ? name.startsWith(family) : isOnDisk(earlier) && SYSCTL_PATH.test(earlier.name);
  },
  // modprobe loads what a module needs, and unloads it again.
  'kernel-module': ({ planned: earlier }, planned) =>
    kindOf(earlier) === 'kernel-module'
      ? desiredOf(earlier).loaded !== desiredOf(planned).loaded
      : isOnDisk(earlier) && earlier.name.includes('/modprobe.d/'),
  user: ({ planned: earlier }) => isOnDisk(earlier) && ['/etc/passwd', '/etc/group'].includes(earlier.name),
};

/** A new user's home is filled from /etc/skel, and another uid changes who owns files anywhere. */
function isMovedBy({ planned: user, difference }: Change, path: string): boolean {
  const { home = `/home/${user.name}`, uid } = desiredOf(user);
  if (difference?.action === 'update' && uid !== undefined) return true;
  return path === home || isBelow(path, home) || ['/etc/passwd', '/etc/group', '/etc/shadow'].includes(path);
}

function wantsNothingThere(planned: PlannedResource): boolean {
  return kindOf(planned) === 'file'
    ? !planned.resource?.rendered
    : kindOf(planned) === 'path' && desiredOf(planned).type === 'absent';
}

function installSection(file: FileContent | undefined): string {
  return String(String(file?.content).match(/^\s*(WantedBy|RequiredBy|UpheldBy|Alias|Also|DefaultInstance)\s*=.*/gm));
}

export function desiredOf({ resource }: Pick<PlannedResource, 'resource'>): {
  type?: string;
  home?: string;
  watches?: string[];
  [key: string]: unknown;
} {
  return resource?.desiredKey?.startsWith('{') ? JSON.parse(resource.desiredKey) : {};
}

function kindOf({ resource }: PlannedResource): string | undefined {
  return resource?.kind;
}

function isOnDisk(planned: PlannedResource): boolean {
  return ON_DISK.includes(kindOf(planned) ?? '');
}

function isBelow(path: string, folder: string): boolean {
  return path.startsWith(folder === '/' ? folder : `${folder}/`) && path !== folder;
}
