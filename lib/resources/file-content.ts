import type { Probe } from '../remote/probe.ts';
import type { FileContent } from './resource.ts';

/** Links are followed, here and when the file is written. */
export function readFile(path: string): Probe<FileContent | undefined> {
  return {
    scripts: [{ file: path }],
    parse([output]) {
      if (!output?.length) return undefined;
      const end = output.indexOf('\n');
      const [mode = '', uid = '', gid = '', owner = '', group = ''] = output.toString('utf8', 0, end).split(' ');
      return {
        content: output.subarray(end + 1),
        mode: Number.parseInt(mode, 8),
        owner: owner === 'UNKNOWN' ? uid : owner,
        group: group === 'UNKNOWN' ? gid : group,
      };
    },
  };
}

export function rootFile(content: string | Buffer, mode: number): FileContent {
  return { content: Buffer.from(content), mode, owner: 'root', group: 'root' };
}

export function formatMode(mode: number): string {
  return mode.toString(8).padStart(4, '0');
}

export function attributeChanges(before: FileContent, after: FileContent): string[] {
  const ownerOf = ({ owner, group }: FileContent): string => `${owner}:${group}`;
  return [
    ...(before.mode === after.mode ? [] : [`mode ${formatMode(before.mode)} to ${formatMode(after.mode)}`]),
    ...(ownerOf(before) === ownerOf(after) ? [] : [`owner ${ownerOf(before)} to ${ownerOf(after)}`]),
  ];
}
