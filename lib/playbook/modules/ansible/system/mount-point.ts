// What is mounted at a path, and the changes of that.
import { NodeError } from '../../../../errors.ts';
import { type Probe, probe } from '../../../../remote/probe.ts';
import { commandLine, quote } from '../../../../remote/quote.ts';
import { oneStep } from '../../../../resources/one-step.ts';
import { unknownUntil } from '../../../../resources/resource.ts';
import { inTurn, type UndoableDifference } from '../../../../resources/undoable.ts';
import type { FstabEntry } from './fstab.ts';

export type Mount = Pick<FstabEntry, 'src' | 'fstype' | 'opts'>;

export interface MountPoint {
  path: string;
  exists: boolean;
  /** A bind mount has no `src`, since the kernel does not remember it. */
  mounted: Mount | undefined;
}

export function readMountPoint(path: string): Probe<MountPoint> {
  const columns = 'SOURCE,FSTYPE,FSROOT,VFS-OPTIONS,OPTIONS';
  const findmnt = commandLine('findmnt', '-rnv', '-o', columns, '--mountpoint', path);
  return probe(`[ -e ${quote(path)} ] || exit 0\necho exists\n${findmnt} || true`, (output) => {
    const [exists, ...mounts] = output.trimEnd().split('\n');
    const [src = '', fstype, root, flags, opts = ''] = mounts.at(-1)?.split(' ').map(unescaped) ?? [];
    const isBind = root !== '/' && !opts.includes('subvol=');
    const mounted = isBind ? { src: '', fstype: 'none', opts: `bind,${flags}` } : { src, fstype: fstype ?? '', opts };
    return { path, exists: exists === 'exists', mounted: fstype ? mounted : undefined };
  });
}

export function mounting({ path, exists }: MountPoint, wanted: Mount): UndoableDifference {
  const script = inTurn([`[ -e ${quote(path)} ] || ${commandLine('mkdir', '-p', '--', path)}`, mount(path, wanted)]);
  const undo = inTurn([unmount(path), ...(exists ? [] : [`${commandLine('rmdir', '--', path)} || true`])]);
  // It hides what later steps have found below the path.
  return {
    ...oneStep('mount', path, { script, undo }, `${wanted.fstype} ${wanted.src}`),
    opaque: true,
    undoIsDisruptive: true,
  };
}

/** `listed` is the entry that the table has for it now. */
export function unmounting(
  point: MountPoint,
  listed: Mount | undefined,
  removesFolder: boolean,
): UndoableDifference | undefined {
  const { path, exists, mounted } = point;
  if (!mounted && !(removesFolder && exists)) return undefined;
  const before = mounted && (listed ?? mounted);
  const script = inTurn([unmount(path), ...(removesFolder ? [commandLine('rmdir', '--', path)] : [])]);
  const again = before?.src ? [`${isMounted(path)} || ${mount(path, before)}`] : [];
  const undo = inTurn([`[ -e ${quote(path)} ] || ${commandLine('mkdir', '--', path)}`, ...again]);
  const isLost = before && (!before.src || /^(tmpfs|ramfs)$/.test(before.fstype));
  const difference = oneStep(mounted ? 'unmount' : 'remove', path, { script, undo }, mounted?.fstype ?? 'directory');
  return mounted ? { ...difference, opaque: true, disruptive: true, irreversible: isLost } : difference;
}

/** With `mayUnmount`, a file system that cannot change its options in place is mounted anew, unless it is in use. */
export function remounting(
  { path, mounted }: MountPoint,
  listed: Mount | undefined,
  wanted: Mount | string,
  mayUnmount: boolean,
): UndoableDifference {
  if (!mounted) return unknownUntil(new NodeError(`${path} is not mounted`, { remedy: 'Say `state: mounted`.' }));
  const remount = ({ src, opts }: Mount): string =>
    commandLine('mount', '-o', `remount,${opts}`, '--', src || 'none', path);
  const isBind = /\br?bind\b/.test(listed?.opts ?? '') && !mounted.opts.startsWith('bind,');
  const inPlace =
    typeof wanted === 'string' ? commandLine('mount', '-o', `remount,${wanted}`, '--', path) : remount(wanted);
  const anew = mayUnmount && typeof wanted === 'object' && !/^(tmpfs|ramfs)$/.test(mounted.fstype);
  const script = anew ? `${inPlace} || { ${commandLine('umount', '--', path)} && ${mount(path, wanted)}; }` : inPlace;
  const back = remount(isBind && listed ? listed : mounted);
  const before = listed ?? mounted;
  const undo = anew && before.src ? `${back} || { ${unmount(path)} && ${mount(path, before)}; }` : back;
  return { ...oneStep('remount', path, { script, undo }), disruptive: true, hitless: true };
}

function mount(path: string, { src, fstype, opts }: Mount): string {
  return commandLine('mount', '-t', fstype, '-o', opts, '--', src, path);
}

function unmount(path: string): string {
  return `{ ! ${isMounted(path)} || ${commandLine('umount', '--', path)}; }`;
}

function isMounted(path: string): string {
  return `${commandLine('findmnt', '--mountpoint', path)} >/dev/null`;
}

function unescaped(field: string): string {
  return field.replaceAll(/(\\x[0-9a-f]{2})+/g, (codes) => Buffer.from(codes.replaceAll('\\x', ''), 'hex').toString());
}
