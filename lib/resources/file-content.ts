import { createHash } from 'node:crypto';
import { NodeError } from '../errors.ts';
import { readingScript } from '../remote/file-batch.ts';
import type { Probe } from '../remote/probe.ts';
import { type Difference, type FileContent, unknownUntil } from './resource.ts';

/** From this size on, content is streamed and compared by its digest. */
export const BULK_BYTES = 1024 * 1024;

/** Links are followed, here and when the file is written. */
export function readFile(path: string): Probe<FileContent | undefined> {
  return { scripts: [{ file: path }], parse: ([output]) => parseFile(path, output) };
}

/** Like `readFile`, but a large file stays on the node, and what is no regular file counts as missing. */
export function readAnyFile(path: string): Probe<FileContent | undefined> {
  return {
    scripts: [readingScript('lib/resources/shell/read-any-file.sh', path, BULK_BYTES)],
    parse: ([output]) => parseFile(path, output),
  };
}

function parseFile(path: string, output: Buffer | undefined): FileContent | undefined {
  if (!output?.length) return undefined;
  const end = output.indexOf('\n');
  const [line = '', size, digest] = output.toString('utf8', 0, end).split('\t');
  const [mode = '', uid = '', gid = '', owner = '', group = ''] = line.split(' ');
  return {
    content: output.subarray(end + 1),
    mode: Number.parseInt(mode, 8),
    owner: owner === 'UNKNOWN' ? uid : owner,
    group: group === 'UNKNOWN' ? gid : group,
    ids: { owner: uid, group: gid },
    origin: path,
    ...(digest && { bulk: { on: 'node', path, size: Number(size), digest } }),
  };
}

export function missingFile(path: string): Difference {
  return unknownUntil(new NodeError(`${path} does not exist`, { remedy: 'Check the path, or add `create: true`.' }));
}

export function digestOf({ content, bulk }: FileContent): string {
  return bulk?.digest ?? createHash('sha256').update(content).digest('hex');
}

/** What is recorded of a file, to recognise it later. */
export type Fingerprint = { digest: string; mode: number; owner: string; group: string };

export function fingerprintOf(file: FileContent): Fingerprint {
  return { digest: digestOf(file), mode: file.mode, owner: file.owner, group: file.group };
}

/** Undefined stands for "no file". */
export function matches(file: FileContent | undefined, print: Fingerprint | undefined): boolean {
  if (!file || !print) return !file && !print;
  return digestOf(file) === print.digest && attributeChanges(file, print).length === 0;
}

/** A copy that was read from a node, with the attributes on record. Undefined unless its content is the recorded one. */
export function verified(
  copy: FileContent | undefined,
  { digest, ...attributes }: Fingerprint,
): FileContent | undefined {
  return copy && digestOf(copy) === digest ? { ...copy, ...attributes, ids: undefined } : undefined;
}

export function haveSameContent(a: FileContent, b: FileContent): boolean {
  return a.bulk || b.bulk ? digestOf(a) === digestOf(b) : a.content.equals(b.content);
}

export function rootFile(content: string | Buffer, mode: number): FileContent {
  return { content: Buffer.from(content), mode, owner: 'root', group: 'root' };
}

export function formatMode(mode: number): string {
  return mode.toString(8).padStart(4, '0');
}

export type Attributes = Omit<FileContent, 'content' | 'bulk'>;

export function attributeChanges(before: Attributes, after: Attributes): string[] {
  const ownerOf = ({ owner, group }: Attributes): string => `${owner}:${group}`;
  const isSame = (key: 'owner' | 'group'): boolean => [before[key], before.ids?.[key]].includes(after[key]);
  return [
    ...(before.mode === after.mode ? [] : [`mode ${formatMode(before.mode)} to ${formatMode(after.mode)}`]),
    ...(isSame('owner') && isSame('group') ? [] : [`owner ${ownerOf(before)} to ${ownerOf(after)}`]),
  ];
}
