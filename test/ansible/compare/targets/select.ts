// Chooses among Ansible's integration targets.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parse } from 'yaml';
import { RESULTS } from '../cache.ts';
import type { Trial } from '../trial.ts';

// A container shares these with this machine.
const SHARED = [
  /^[\s-]*(\w+\.\w+\.)?(mount|modprobe|sysctl|reboot|filesystem|lvg|lvol|parted|kernel_blacklist|selinux):/m,
  /\b(swapon|swapoff|mkswap|hwclock|losetup|modprobe|insmod|rmmod|dmsetup|mknod|sysctl -[wp]|date (-s|--set)|set-time|dockerd)\b/,
  /\/proc\/sys\/(?!net)/,
];

/** A trial's `sources` are the target and the roles that it needs. Its playbook is written just before each run. */
export function targetTrials(root: string, names: string[], vars = {}): Trial[] {
  const isRole = (name: string) => existsSync(join(root, name, 'tasks/main.yml'));
  const unknown = names.find((name) => !isRole(name));
  if (unknown) throw new Error(`${join(root, unknown)} is no role: it has no tasks/main.yml.`);
  const all = () => readdirSync(root).filter((name) => isRole(name) && !/^(setup|prepare|incidental)_/.test(name));
  return (names.length > 0 ? names : all()).map((name) => ({
    name,
    playbook: join(RESULTS, 'targets', name, 'site.yml'),
    rolesPath: [],
    vars,
    before: 'mkdir -p /tmp/output',
    sources: [...withNeeded(root, name)].map((role) => join(root, role)),
  }));
}

/** What keeps a target from running in a container, if anything does. */
export function whyNotRun({ sources }: Trial) {
  for (const file of sources.flatMap(taskFiles)) {
    const text = readFileSync(file, 'utf8').replaceAll(/^\s*#.*/gm, '');
    const found = SHARED.map((pattern) => pattern.exec(text)?.[0]).find(Boolean);
    if (found) return `it could change this machine's kernel: "${found.trim()}" in ${basename(file)}`;
  }
  return undefined;
}

export function taskFiles(role: string) {
  return ['tasks', 'handlers', 'tests']
    .map((name) => join(role, name))
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, String(name))))
    .filter((file) => /\.ya?ml$/.test(file));
}

function withNeeded(root: string, name: string, found = new Set<string>()) {
  if (found.has(name) || !existsSync(join(root, name))) return found;
  found.add(name);
  const read = (path: string) =>
    existsSync(join(root, name, path)) ? readFileSync(join(root, name, path), 'utf8') : '';
  const dependencies = parse(read('meta/main.yml'))?.dependencies ?? [];
  const needed = [
    ...dependencies.map((role) => role.role ?? role.name ?? role),
    ...(read('aliases').match(/(?<=^(needs\/target|setup\/\w+)\/)\S+/gm) ?? []),
  ];
  for (const other of needed) withNeeded(root, other, found);
  return found;
}
