// Which line has the last word on a kernel setting at boot, by the rules of systemd-sysctl.
import { posix } from 'node:path';
import { uniqueBy } from '../collections.ts';
import { NodeError } from '../errors.ts';
import { matchesGlob } from '../glob.ts';
import { type Probe, probe } from '../remote/probe.ts';
import { shellScript } from '../remote/quote.ts';

export interface SysctlFile {
  path: string;
  /** /etc/sysctl.conf for a link to it, and otherwise the path. */
  shownAs: string;
  lines: string[];
}

export interface BootSettings {
  /** In the order in which one masks another of the same name. */
  files: SysctlFile[];
  /** Nothing reads them at boot. */
  isMasked: boolean;
}

interface Assignment {
  file: SysctlFile;
  path: string;
  /** Undefined for "-key", which cancels all earlier assignments. */
  value: string | undefined;
}

const LEGACY_FILE = '/etc/sysctl.conf';
const SYNONYMS = ['net.ipv4.ip_forward', 'net.ipv4.conf.all.forwarding'];

/** All of a node's settings share this one script. */
export function readBootSettings(): Probe<BootSettings> {
  return probe(shellScript('lib/resources/shell/read-sysctl-files.sh'), (output) => {
    const lines = output.split('\n');
    if (lines.includes('unreadable')) {
      throw new NodeError('a file in sysctl.d cannot be read, so its kernel settings after a reboot are unknown', {
        remedy: '`systemd-analyze cat-config sysctl.d` on the node names the file. Repair or delete it.',
      });
    }
    const files = new Map<string, SysctlFile>();
    for (const [path = '', text] of lines.map((line) => line.split('\0'))) {
      if (text?.startsWith('#')) files.set(path, { path, shownAs: text.slice(1), lines: [] });
      else if (text) files.get(path)?.lines.push(text);
    }
    return { files: [...files.values()], isMasked: lines.includes('masked') };
  });
}

/** Below /proc/sys. After a first dot, a slash stands for a dot inside a name: net.ipv4.conf.eth0/100.forwarding. */
export function pathOfKey(key: string): string {
  const path = /^[^.]*\//.test(key) ? key : key.replaceAll(/[./]/g, (sign) => (sign === '.' ? '/' : '.'));
  return posix.normalize(path).replaceAll(/^\/|\/$/g, '');
}

/** The key, and any other name that the kernel has for the same setting. */
export function namesOf(key: string): string[] {
  return SYNONYMS.includes(key) ? [key, ...SYNONYMS.filter((other) => other !== key)] : [key];
}

/** The file that leaves the key with another value after a reboot, if any. */
export function winnerOver(key: string, value: string, files: SysctlFile[]): string | undefined {
  // What is in /run may be made again at boot, or be gone and mask nothing.
  const [winner] = [files, files.filter(({ path }) => !path.startsWith('/run/'))].flatMap((present) => {
    const assignments = inBootOrder(present).flatMap(assignmentsIn);
    // A line that repeats a value does not move the moment at which it is written, so the first of those counts.
    const own = assignments.filter(({ path }) => path === pathOfKey(key));
    const written = assignments.indexOf(own[own.findLastIndex((one) => one.value !== value) + 1] as Assignment);
    return namesOf(key).flatMap((name) => {
      const last = lastWordOn(pathOfKey(name), assignments);
      if (!last || last.value === value) return [];
      return name === key || (last.value !== undefined && assignments.indexOf(last) > written) ? last.file.shownAs : [];
    });
  });
  return winner;
}

/** `sysctl --system` reads /etc/sysctl.conf after all others, whether or not a boot reads it at all. */
export function legacyWinnerOver(key: string, value: string, files: SysctlFile[]): string | undefined {
  const last = files
    .filter(({ path }) => path === LEGACY_FILE)
    .flatMap(assignmentsIn)
    .findLast(({ path }) => namesOf(key).map(pathOfKey).includes(path));
  return last?.value === undefined || last.value === value ? undefined : LEGACY_FILE;
}

function inBootOrder(files: SysctlFile[]): SysctlFile[] {
  const nameOf = ({ path }: SysctlFile): string => posix.basename(path);
  return uniqueBy(
    files.filter(({ path }) => path !== LEGACY_FILE),
    nameOf,
  ).toSorted((a, b) => (nameOf(a) < nameOf(b) ? -1 : 1));
}

// A glob passes over every key that some line names, wherever that line is.
function lastWordOn(path: string, assignments: Assignment[]): Assignment | undefined {
  return (
    assignments.findLast((assignment) => assignment.path === path) ??
    assignments.findLast((glob) => glob.value !== undefined && matchesGlob(glob.path.replaceAll(/\[.+?\]/g, '?'), path))
  );
}

function assignmentsIn(file: SysctlFile): Assignment[] {
  return file.lines.flatMap((line) => {
    const [, dash, key = '', value] = /^(-?)([^=]*)(?:=(.*))?$/s.exec(line.trim()) ?? [];
    if (value === undefined && !dash) return [];
    return { file, path: pathOfKey(key.trim()), value: value?.trim().replaceAll(/\s+/g, ' ') };
  });
}
