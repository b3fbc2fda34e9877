import { probe } from '../../../../remote/probe.ts';
import { commandLine, quote } from '../../../../remote/quote.ts';
import { attributeChanges, formatMode } from '../../../../resources/file-content.ts';
import type { Resource } from '../../../../resources/resource.ts';
import { tree } from '../../../../resources/tree.ts';
import type { Attributes, Mode } from '../attributes.ts';

/** The attributes of all that is in a folder. Links are not followed, since their owner chooses where they lead. */
export function attributesBelow(path: string, attributes: Attributes): Resource[] {
  const { mode, owner, group } = attributes;
  if (!mode && !owner && !group) return [];
  const enter = `cd -P -- ${quote(path)}`;
  // Files that are alike take one line, so the answer stays small.
  const kinds = `${enter} 2>/dev/null || exit 0; find . -mindepth 1 -printf '%y\\t%m\\t%U\\t%G\\t%u\\t%g\\n' | sort | uniq -c`;
  const script = [
    enter,
    'find "$PWD" -mindepth 1 -print0 | keep_attributes',
    ...(owner || group ? [`${commandLine('chown', '-hR', '--', ownerWord(attributes))} .`] : []),
    ...(mode ? [`${commandLine('chmod', '-R', '--', modeWord(mode))} .`] : []),
  ].join(' &&\n');
  const compare = probe(kinds, (output) => {
    const count = output.split('\n').reduce((sum, line) => sum + countDiffering(line, attributes), 0);
    return count > 0 ? { action: 'update', summary: `mode or owner of ${count} of the paths in it` } : undefined;
  });
  return [tree({ path, verb: 'set the attributes below', script, compare, timeoutSeconds: 1800 })];
}

/** For chown. */
export function ownerWord({ owner = '', group }: Attributes): string {
  return group ? `${owner}:${group}` : owner;
}

/** For chmod, which leaves a folder its setgid bit unless it is told otherwise. */
export function modeWord(mode: Mode): string {
  return mode.symbolic?.replaceAll(/(?<=^|,)([ugoa]*)=/g, '$1-s,$&') ?? `0${formatMode(mode(0))}`;
}

/** Whether what a line of find describes has other attributes. */
export function differs(fields: string[], wanted: Attributes): boolean {
  const [type, bits = '', uid = '', gid = '', owner = '', group = ''] = fields;
  const before = { mode: Number.parseInt(bits, 8), owner, group, ids: { owner: uid, group: gid } };
  const mode = type === 'l' ? undefined : wanted.mode?.(before.mode, type === 'd');
  const after = { mode: mode ?? before.mode, owner: wanted.owner ?? owner, group: wanted.group ?? group };
  return attributeChanges(before, after).length > 0;
}

function countDiffering(line: string, wanted: Attributes): number {
  const [, count, fields] = /^\s*(\d+) (.*)/.exec(line) ?? [];
  return fields && differs(fields.split('\t'), wanted) ? Number(count) : 0;
}
