import { attempt } from '../../../../errors.ts';
import { probe } from '../../../../remote/probe.ts';
import { shellScript } from '../../../../remote/quote.ts';
import type { Resource } from '../../../../resources/resource.ts';
import { tree } from '../../../../resources/tree.ts';
import type { ModuleContext } from '../../module.ts';
import { anyText, type Values } from '../../params.ts';

export const TIMES = {
  modification_time: anyText,
  modification_time_format: anyText,
  access_time: anyText,
  access_time_format: anyText,
};

/** Each is "now", a time of the node's zone as `date` reads it, or empty for "leave it". */
export type Times = [access: string, modification: string];

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const FIELDS: Record<string, string> = {
  Y: String.raw`(?<Y>\d{4})`,
  y: String.raw`(?<y>\d\d)`,
  m: '(?<m>1[0-2]|0?[1-9])',
  d: String.raw`(?<d>3[01]|[12]\d|0?[1-9])`,
  H: String.raw`(?<H>2[0-3]|[01]?\d)`,
  M: String.raw`(?<M>[0-5]?\d)`,
  S: String.raw`(?<S>[0-5]?\d)`,
  b: `(?<b>${MONTHS.join('|')})`,
  B: `(?<b>${MONTHS.join('|')})[a-z]*`,
  a: '[a-z]{3}',
  A: '[a-z]+',
  f: String.raw`\d+`,
  // Ansible reads these and then goes by the node's zone.
  z: String.raw`(?:Z|[-+]\d\d:?\d\d)`,
  Z: '[a-z]+',
  '%': '%',
};

export function timesOf(
  values: Partial<Values<typeof TIMES>>,
  usual: 'now' | 'preserve',
  { refuse }: ModuleContext,
): Times {
  const read = (key: 'access_time' | 'modification_time'): string => {
    const given = values[key] ?? usual;
    const format = values[`${key}_format`] ?? '%Y%m%d%H%M.%S';
    if (given === 'now' || given === 'preserve') return given === 'now' ? given : '';
    const remedy = `Put the time in quotes. A format can hold %${Object.keys(FIELDS).join(' %')}.`;
    return (
      parseTime(given, format) ?? refuse(key, `expected "now", "preserve" or a time in the format ${format}`, remedy)
    );
  };
  return [read('access_time'), read('modification_time')];
}

export function parseTime(given: string, format: string): string | undefined {
  const source = format.replaceAll(/%(.)|\W/g, (whole, letter?: string) =>
    letter ? (FIELDS[letter] ?? '[]') : `\\${whole}`,
  );
  const match = attempt(() => new RegExp(`^${source}$`, 'i').exec(given));
  if (!match) return undefined;
  const { y, b, d = '1', H = '0', M = '0', S = '0', ...fields } = match.groups ?? {};
  const year = fields.Y ?? (y ? Number(y) + (Number(y) < 69 ? 2000 : 1900) : 1900);
  const month = fields.m ?? MONTHS.indexOf(b?.toLowerCase() ?? 'jan') + 1;
  return `${year}-${month}-${d} ${H}:${M}:${S}`;
}

export function timesResources(path: string, times: Times, isRecursive = false): Resource[] {
  if (!times.some(Boolean)) return [];
  const scriptTo = (verb: string): string =>
    shellScript('lib/playbook/modules/ansible/files/shell/times.sh', verb, path, ...times, isRecursive ? 'all' : 'one');
  const summary = ['access', 'modification'].flatMap((name, index) =>
    times[index] ? `${name} time ${times[index]}` : [],
  );
  const compare = probe(scriptTo('compare'), (output) =>
    output ? { action: 'update', summary: summary.join(', ') } : undefined,
  );
  return [tree({ path, verb: 'touch', script: scriptTo('change'), compare })];
}
