// What is at a path of the node.
import { posix } from 'node:path';
import { jointProbe, mapProbe, type Probe } from '../../../../remote/probe.ts';

import type { Result } from '../../module.ts';

export interface Entry {
  type: 'file' | 'directory' | 'link' | 'character' | 'block' | 'fifo' | 'socket';
  mode: number;
  uid: number;
  gid: number;
  /** Undefined for a number without a name. */
  owner: string | undefined;
  group: string | undefined;
  size: number;
  inode: number;
  dev: number;
  nlink: number;
  atime: number;
  mtime: number;
  ctime: number;
}

export interface Found {
  path: string;
  own?: Entry & { blocks: number; blockSize: number; device: number };
  /** What a link leads to. For anything else it is `own`. */
  followed?: Found['own'];
  /** The text of a link. */
  target?: string;
  /** Where a link ends. For anything else it is `path`. */
  end: string;
  /** The folders above it that are missing, from the top. */
  missingFolders: string[];
  /** What a setgid folder gives to a new file. */
  newGroup?: string;
}

const TYPES: Record<number, Entry['type']> = {
  1: 'fifo',
  2: 'character',
  4: 'directory',
  6: 'block',
  8: 'file',
  10: 'link',
  12: 'socket',
};

export function lookAt(path: string): Probe<Found> {
  return jointProbe('lib/playbook/modules/ansible/files/shell/look-at.sh', [path], (paragraph) => {
    const [first = '', link, last] = paragraph.split('\n');
    if (!first.includes('\t')) {
      const [count, newGroup] = first.split(' ');
      return { path, end: path, missingFolders: foldersAbove(path, Number(count)), newGroup };
    }
    const own = parseEntry(first);
    if (link === undefined) return { path, end: path, own, followed: own, missingFolders: [] };
    const [target, end] = String(Buffer.from(link, 'base64')).split('\0');
    return { path, end: end || path, target, own, followed: last ? parseEntry(last) : undefined, missingFolders: [] };
  });
}

/** What `render` assumes. */
export function nothingAt(path: string): Found {
  return { path, end: path, missingFolders: [] };
}

/** The keys that Ansible adds to any result that names a path. */
export function describePath(path: string): Probe<Result> {
  return mapProbe(lookAt(path), (found) => resultFor(found));
}

export function resultFor({ own }: Found): Result {
  if (!own) return {};
  const { uid, gid, owner = String(uid), group = String(gid), size } = own;
  return { uid, gid, owner, group, mode: `0${own.mode.toString(8).padStart(3, '0')}`, state: stateOf(own), size };
}

/** In the words of the `file` module. */
export function stateOf(entry: Entry | undefined): 'absent' | 'directory' | 'link' | 'hard' | 'file' {
  if (!entry) return 'absent';
  return entry.type === 'directory' || entry.type === 'link' ? entry.type : entry.nlink > 1 ? 'hard' : 'file';
}

/** A line in the format of shell/look-at.sh. */
export function parseEntry(line: string): NonNullable<Found['own']> {
  const fields = line.split('\t');
  const [bits = 0, major = 0, minor = 0] = [0, 12, 13].map((index) => Number.parseInt(fields[index] ?? '', 16));
  const [owner, group] = fields.slice(14).map((name) => (name === 'UNKNOWN' ? undefined : name));
  const [uid = 0, gid = 0, size = 0, inode = 0, dev = 0, nlink = 0, ...rest] = fields.slice(1).map(Number);
  const [atime = 0, mtime = 0, ctime = 0, blocks = 0, blockSize = 0] = rest;
  const device = major * 0x100 + (minor & 0xff) + (minor >> 8) * 0x100000;
  const kind = { type: TYPES[bits >> 12] ?? 'file', mode: bits & 0o7777 };
  return { ...kind, uid, gid, owner, group, size, inode, dev, nlink, atime, mtime, ctime, blocks, blockSize, device };
}

function foldersAbove(path: string, count: number): string[] {
  const parent = posix.dirname(path);
  return count === 0 ? [] : [...foldersAbove(parent, count - 1), parent];
}
