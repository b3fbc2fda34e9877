// Reads a twin's files from its overlay, where only what it has written needs a look.

import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { isLeftOut, stableText } from './left-out.ts';

export interface Entry {
  /** The type, mode, owner and link target, or "absent". */
  kind: string;
  hash?: string;
  text?: string;
}

/** The paths that are not as in the image. */
export type Files = Record<string, { before: Entry; after: Entry }>;

const ABSENT = { kind: 'absent' };
const LONGEST_TEXT = 200_000;
// Packages bring thousands of these, and their hashes say enough.
const PACKAGED = /^\/usr\/(?!local\/|lib\/systemd\/)/;

export const isSame = (a: Entry, b: Entry) => a.kind === b.kind && a.hash === b.hash;

/** `root` is the disk as the node sees it. `unmounted` is a layer that counts as the image's, though this node lacks it. */
export function changedFiles(disk: { upper: string; root: string; layers: string[]; unmounted?: string }): Files {
  const { upper, root, layers, unmounted } = disk;
  const files: Files = {};
  const record = (path: string, after: Entry) => {
    const layer = layers.find((candidate) => statOf(candidate + path));
    const before = layer ? entryOf(layer, path) : ABSENT;
    if (!isSame(before, after)) files[path] = { before, after };
  };
  const walk = (folder: string) => {
    const written = namesIn(upper + folder);
    const present = new Set([...written, ...namesIn(root + folder)]);
    // A folder that was removed and made again hides the image's files without a mark for each.
    const original = layers.filter((layer) => layer !== unmounted).flatMap((layer) => namesIn(layer + folder));
    for (const name of new Set([...written, ...original.filter((each) => !present.has(each))])) {
      const path = join(folder, name);
      if (isLeftOut(path)) continue;
      record(path, entryOf(upper, path));
      if (statOf(upper + path)?.isDirectory()) walk(path);
    }
  };
  walk('/');
  return files;
}

function entryOf(layer: string, path: string): Entry {
  const stats = statOf(layer + path);
  // Overlayfs records a deletion as a character device with the number 0.
  if (!stats || (stats.isCharacterDevice() && stats.rdev === 0)) return ABSENT;
  const owner = `${stats.uid}:${stats.gid}`;
  const access = `${(stats.mode & 0o7777).toString(8).padStart(4, '0')} ${owner}`;
  if (stats.isSymbolicLink()) return { kind: `link ${owner} to ${readlinkSync(layer + path)}` };
  if (!stats.isFile()) return { kind: `${stats.isDirectory() ? 'folder' : 'special'} ${access}` };
  const bytes = readFileSync(layer + path);
  const isText = !PACKAGED.test(path) && bytes.length < LONGEST_TEXT && isUtf8(bytes) && !bytes.includes(0);
  const text = isText ? stableText(path, String(bytes)) : undefined;
  const hash = createHash('sha1').update(text ?? bytes);
  return { kind: `file ${access}`, hash: hash.digest('hex'), text };
}

function statOf(path: string) {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (error.code === 'ENOTDIR' || error.code === 'ELOOP') return undefined;
    throw error;
  }
}

function namesIn(folder: string) {
  return statOf(folder)?.isDirectory() ? readdirSync(folder).sort() : [];
}
