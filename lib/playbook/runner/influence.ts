// What one step's change can do to what a later step has found.
import type { FilePart } from '../../resources/file-part.ts';
import type { FileContent, FileEdit } from '../../resources/resource.ts';
import type { PlannedResource } from '../../engine/plan/observe.ts';
import type { Change } from '../../engine/plan/changesets.ts';

type Rule = (change: Change, item: PlannedResource) => boolean;

const UNIT_PATH = /^\/(?:etc|run|lib|usr\/lib|usr\/local\/lib)\/systemd\/system\/([^/.@]*)/;
const SYSCTL_PATH = /^\/etc\/sysctl\.conf$|\/sysctl\.d\//;
// Writing one of these makes the kernel change others of its family.
const SPREADING_SYSCTL = /^net\.ipv[46](?=\.(ip_forward$|conf\.all\.))|^vm\.(dirty|overcommit)/;
const ON_DISK = ['file', 'line', 'block', 'path'];

/** A change without a difference is one that may yet come. */
export function affects(change: Change, item: PlannedResource): boolean {
  const [earlier, later] = [change.item.resource, item.resource];
  // A wish that the playbook repeats.
  if (later?.shared && earlier?.kind === later.kind && earlier.name === later.name) return true;
  const isOpaque =
    change.difference?.operations.length === 0 || !change.difference
      ? earlier?.kind === 'package' || earlier?.volatile === true
      : change.difference.opaque;
  return isOpaque === true || (RULES[later?.kind ?? '']?.(change, item) ?? false);
}

/** Installing removes no package, and removing installs none: one that is as wanted stays so. */
export function goSameWay({ resource: earlier }: PlannedResource, { resource: later }: PlannedResource): boolean {
  return earlier?.kind === 'package' && later?.kind === 'package' && earlier.wish === later.wish;
}

/** Removals from the disk do not get in one another's way. */
export function bothRemove(earlier: PlannedResource, later: PlannedResource): boolean {
  return wantsNothingThere(earlier) && wantsNothingThere(later);
}

/** Whether a planned change may no longer be the right one once `cause`, which affects it, is made. */
export function isIncomplete({ item, difference }: Change, cause: Change): boolean {
  const { kind = '' } = item.resource ?? {};
  const count = difference?.operations.length ?? 0;
  if (kind === 'unit') return !difference?.unmet && count < Object.keys(wishOf(item)).length;
  if (kind === 'sysctl') return kindOf(cause.item) !== 'sysctl' || difference?.operations.at(-1)?.type !== 'step';
  if (!ON_DISK.includes(kind)) return false;
  // Edits of one file are made one on top of the other.
  return count === 0 || kindOf(cause.item) === 'path';
}

const onDisk: Rule = (change, item) => {
  const { item: earlier, difference } = change;
  if (kindOf(earlier) === 'user') return isMovedBy(change, item.name);
  if (!(item.name.startsWith(earlier.name) || earlier.name.startsWith(item.name)) || !isOnDisk(earlier)) return false;
  if (isBelow(earlier.name, item.name)) return wantsNothingThere(item) && difference?.action === 'create';
  if (kindOf(earlier) === 'path') {
    const { type } = wishOf(earlier);
    if (type === 'link' || type === 'absent') return earlier.name === item.name || isBelow(item.name, earlier.name);
    return earlier.name === item.name && type === undefined;
  }
  const [edit] = editsOf(change).filter(({ path }) => path === item.name);
  const part = item.resource as Partial<FilePart>;
  if (!edit) return !difference && earlier.name === item.name && kindOf(item) !== 'path';
  const after = edit.edit(edit.observed);
  return after?.mode !== edit.observed?.mode || part.holdsIn?.(after) === false;
};

const RULES: Record<string, Rule> = {
  file: onDisk,
  line: onDisk,
  block: onDisk,
  path: onDisk,
  unit(change, item) {
    const { item: earlier, difference } = change;
    // Units start, stop and enable one another.
    if (kindOf(earlier) === 'unit') return true;
    if (difference?.action === 'restart') return wishOf(item).running === false;
    const stem = isOnDisk(earlier) ? UNIT_PATH.exec(earlier.name)?.[1] : undefined;
    if (stem === undefined || wishOf(item).enabled === undefined) return false;
    const [edit] = editsOf(change).filter(({ path }) => path === earlier.name);
    if (!edit) return kindOf(earlier) === 'path' && wishOf(earlier).type !== 'directory';
    const [before, after] = [edit.observed, edit.edit(edit.observed)].map(installSection);
    return before !== after && (edit.observed !== undefined || stem === /^[^.@]*/.exec(item.name)?.[0]);
  },
  sysctl({ item: earlier }, { name }) {
    const family = kindOf(earlier) === 'sysctl' ? SPREADING_SYSCTL.exec(earlier.name)?.[0] : undefined;
    return family ? name.startsWith(family) : isOnDisk(earlier) && SYSCTL_PATH.test(earlier.name);
  },
  // modprobe loads what a module needs, and unloads it again.
  'kernel-module': ({ item: earlier }, item) =>
    kindOf(earlier) === 'kernel-module' && wishOf(earlier).loaded !== wishOf(item).loaded,
  user: ({ item: earlier }) => isOnDisk(earlier) && ['/etc/passwd', '/etc/group'].includes(earlier.name),
};

/** A new user's home is filled from /etc/skel, and another uid changes who owns files anywhere. */
function isMovedBy({ item: user, difference }: Change, path: string): boolean {
  const { home = `/home/${user.name}`, uid } = wishOf(user);
  if (difference?.action === 'update' && uid !== undefined) return true;
  return path === home || isBelow(path, home) || ['/etc/passwd', '/etc/group', '/etc/shadow'].includes(path);
}

function wantsNothingThere(item: PlannedResource): boolean {
  return kindOf(item) === 'file' ? !item.resource?.rendered : kindOf(item) === 'path' && wishOf(item).type === 'absent';
}

function installSection(file: FileContent | undefined): string {
  return String(String(file?.content).match(/^\s*(WantedBy|RequiredBy|UpheldBy|Alias|Also|DefaultInstance)\s*=.*/gm));
}

function editsOf({ difference }: Change): FileEdit[] {
  return (difference?.operations ?? []).filter((operation) => operation.type === 'edit');
}

function wishOf({ resource }: PlannedResource): { type?: string; home?: string; [key: string]: unknown } {
  return resource?.wish?.startsWith('{') ? JSON.parse(resource.wish) : {};
}

function kindOf({ resource }: PlannedResource): string | undefined {
  return resource?.kind;
}

function isOnDisk(item: PlannedResource): boolean {
  return ON_DISK.includes(kindOf(item) ?? '');
}

function isBelow(path: string, folder: string): boolean {
  return path.startsWith(`${folder}/`);
}
