import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { machinePaths } from '../paths.ts';
import { findMachine } from '../topology.ts';

// Login records, and the database that containerd 1.7 writes to a moment after its start.
const SELF_CHANGING = [
  /^\/var\/log\/(journal|[wb]tmp|lastlog|faillog|wtmp\.db.*)$/,
  /^\/var\/lib\/(sudo|wtmpdb|lastlog)$/,
  /^\/(root|home\/[^/]+)\/\.sudo_as_admin_successful$/,
  /^\/var\/lib\/containerd\/.*\/meta\.db$/,
];

/** Describes every path that the node has written, changed or deleted since it was bare. */
export function snapshot(name: string) {
  const { upper } = machinePaths(findMachine(name).name);
  const entries: Record<string, string> = {};
  const walk = (folder: string) => {
    for (const child of readdirSync(upper + folder).sort()) {
      const path = join(folder, child);
      const stats = lstatSync(upper + path, { throwIfNoEntry: false });
      if (!stats || SELF_CHANGING.some((pattern) => pattern.test(path))) continue;
      entries[path] = describe(upper + path, stats);
      if (stats.isDirectory()) walk(path);
    }
  };
  walk('/');
  return entries;
}

function describe(path: string, stats: Stats) {
  // Overlayfs records a deletion as a character device with the number 0.
  if (stats.isCharacterDevice() && stats.rdev === 0) return 'deleted';
  const access = `${(stats.mode & 0o7777).toString(8).padStart(4, '0')} ${stats.uid}:${stats.gid}`;
  if (stats.isDirectory()) return `directory ${access}`;
  if (stats.isSymbolicLink()) return `symlink ${access} ${readlinkSync(path)}`;
  if (stats.isFile()) return `file ${access} ${createHash('sha256').update(readFileSync(path)).digest('hex')}`;
  return `special ${access}`;
}
