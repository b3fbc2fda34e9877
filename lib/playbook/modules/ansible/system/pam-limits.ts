import { choice, flag } from '../../../../document/fields.ts';
import { mapProbe } from '../../../../remote/probe.ts';
import { readFile } from '../../../../resources/file-content.ts';
import { defineModule } from '../../module.ts';
import { matching, nodePath, oneLine, required } from '../../params.ts';
import { BACKUP } from '../attributes.ts';
import { editText } from '../edit-text.ts';
import { linesOf, textOf } from './lines.ts';

const ITEMS =
  `as chroot core cpu data fsize locks maxlogins maxsyslogins memlock msgqueue nice nofile nproc priority rss
  rtprio sigpending stack`.split(/\s+/);

export interface Limit {
  /** The domain, the type and the item. */
  key: string[];
  value: string;
  comment?: string;
  keeps?: 'larger' | 'smaller';
}

export const pamLimits = defineModule({
  name: 'pam_limits',
  collection: 'community.general',
  summary: 'Sets a limit in limits.conf, or in a file like it.',
  differences: ["A line keeps only its own comment, where Ansible may give it an earlier line's."],
  params: {
    domain: required(matching(/^[^\s#\0]+$/, 'a user, an @group, a range or *')),
    limit_type: required(choice(['soft', 'hard', '-'])),
    limit_item: required(choice(ITEMS)),
    value: required(matching(/^(-?\d+|unlimited|infinity)$/, 'a number, unlimited or infinity')),
    use_max: flag(),
    use_min: flag(),
    comment: oneLine,
    dest: nodePath,
    ...BACKUP,
  },
  build(
    { domain, limit_type, limit_item, value, use_max, use_min, comment, dest = '/etc/security/limits.conf' },
    context,
  ) {
    if (use_max && use_min) context.refuse('use_min', 'this contradicts "use_max"', 'Keep one of the two.');
    if (isSigned(limit_item) ? !(Number(value) >= -20 && Number(value) <= 19) : Number(value) < -1)
      context.refuse(
        'value',
        isSigned(limit_item) ? 'expected a number from -20 to 19' : 'expected no number below -1',
      );
    const key = [domain, limit_type, limit_item];
    const limit: Limit = { key, value, comment, keeps: use_max ? 'larger' : use_min ? 'smaller' : undefined };
    return {
      ...editText(dest, (text) => withLimit(text, limit), {}, context),
      afterwards: mapProbe(readFile(dest), (file) => ({
        msg: `${linesOf(file?.content.toString()).findLast((line) => valueIn(line, key) !== undefined) ?? ''}\n`,
      })),
    };
  },
});

export function withLimit(text: string | undefined, { key, value, comment, keeps }: Limit): string | undefined {
  const format = (remark: string | undefined): string => [...key, value, ...(remark ? [`#${remark}`] : [])].join('\t');
  const sizeOf = (limit: string): number =>
    /^(unlimited|infinity|-1)$/.test(limit) && !isSigned(key[2]) ? Infinity : Number(limit);
  const isKept = (present: string): boolean =>
    present === value ||
    (keeps === 'larger' && sizeOf(present) >= sizeOf(value)) ||
    (keeps === 'smaller' && sizeOf(present) <= sizeOf(value));
  const lines = linesOf(text);
  if (lines.every((line) => valueIn(line, key) === undefined)) return textOf([...lines, format(comment)]);
  const edited = lines.map((line) =>
    isKept(valueIn(line, key) ?? value) ? line : format(comment || /#(.*)/.exec(line)?.[1]),
  );
  return textOf(edited) === textOf(lines) ? text : textOf(edited);
}

function valueIn(line: string, key: string[]): string | undefined {
  const fields = line.replace(/#.*/, '').trim().split(/\s+/);
  return fields.length === 4 && key.every((part, index) => fields[index] === part) ? fields[3] : undefined;
}

function isSigned(item: string | undefined): boolean {
  return item === 'nice' || item === 'priority';
}
