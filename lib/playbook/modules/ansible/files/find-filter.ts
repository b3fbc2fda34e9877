// Which of the paths in a folder the find module reports.
import { choice, flag, integer } from '../../../../document/fields.ts';
import { alias, anyText, commaList, converted, matching, type Values } from '../../params.ts';
import { mode } from '../attributes.ts';
import type { Entry } from './look-at.ts';
import { compile, search } from './regexp.ts';

const measure = (units: Record<string, number>, expected: string): ReturnType<typeof converted<number>> =>
  converted(
    matching(
      new RegExp(`^-?\\d+[${Object.keys(units).join('')}${Object.keys(units).join('').toUpperCase()}]?$`),
      expected,
    ),
    (typed) => Number.parseInt(typed, 10) * (units[typed.slice(-1).toLowerCase()] ?? 1),
  );

export const FILTERS = {
  patterns: alias(commaList(anyText), 'pattern'),
  excludes: alias(commaList(anyText), 'exclude'),
  use_regex: flag(),
  file_type: choice(['file', 'directory', 'link', 'any']),
  hidden: flag(),
  age: measure({ s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 }, 'an age such as 2d or -1h'),
  age_stamp: choice(['mtime', 'atime', 'ctime']),
  size: measure({ b: 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40 }, 'a size such as 10m or -1k'),
  mode,
  exact_mode: flag(),
  limit: integer(1, 2 ** 31),
};

export type Filters = Partial<Values<typeof FILTERS>>;

export function filterFor(filters: Filters): (name: string, entry: Entry, now: number) => boolean {
  const { file_type = 'file', age, age_stamp = 'mtime', size, exact_mode = true } = filters;
  const [wanted = [], unwanted = []] = [filters.patterns, filters.excludes].map((all) =>
    all?.map((one) => compile(filters.use_regex ? one : globSource(one))),
  );
  const bits = filters.mode?.(0);
  const isBeyond = (value: number, bound: number | undefined): boolean =>
    bound === undefined || (bound < 0 ? value <= -bound : value >= bound);
  return (name, entry, now) => {
    const fits = (pattern: RegExp): boolean => search(pattern, name)?.index === 0;
    return (
      (file_type === 'any' || file_type === entry.type) &&
      (filters.hidden === true || !name.startsWith('.')) &&
      (wanted.length === 0 || wanted.some(fits)) &&
      !unwanted.some(fits) &&
      isBeyond(now - entry[age_stamp], age) &&
      (entry.type !== 'file' || isBeyond(entry.size, size)) &&
      (bits === undefined || (exact_mode ? entry.mode === bits : (entry.mode & bits) !== 0))
    );
  };
}

/** Tests for find(1) that keep most of what cannot pass on the node. */
export function roughTests({ patterns = [], use_regex, file_type }: Filters): string[] {
  // Only for these does find(1) in the C locale agree with Python.
  const arePlain = !use_regex && patterns.length > 0 && patterns.every((one) => !/[?[\\]/.test(one));
  return [
    ...(file_type === 'directory' ? ['-type', 'd'] : []),
    ...(arePlain ? ['(', ...patterns.flatMap((one) => ['-o', '-name', one]).slice(1), ')'] : []),
  ];
}

function globSource(glob: string): string {
  const source = glob.replaceAll(/\[(!?)(\]?[^\]]*)\]|\W/gu, (part, negation: string, members: string | undefined) => {
    if (members) return `[${negation && '^'}${members.replaceAll(/[\\^]/g, '\\$&')}]`;
    return { '*': '.*', '?': '.' }[part] ?? part.replaceAll(/./gsu, '\\$&');
  });
  return `(?s)${source}\\Z`;
}
