import { fail } from '../error.ts';
import { isAnsible, joined, reserve } from '../rendering.ts';
import { textOf } from '../values/print.ts';
import { type Library, takes } from '../values/signature.ts';
import { asInteger, asText, type Callable, isTruthy, tuple, type Value } from '../values/value.ts';
import { compilePattern, matchesOf } from './python-pattern.ts';
import { flatText, ofText } from './text.ts';

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', f: '\f', v: '\v', a: '\x07', b: '\b', '\\': '\\' };

export const PATTERN_FILTERS: Library = {
  regex_escape: ofText('re_type?', (text, type = 'python') => {
    if (type !== 'python' && type !== 'posix_basic') fail('expected the type python or posix_basic');
    return text.replaceAll(type === 'python' ? /[()[\]{}?*+\-|^$\\.&~# \t\n\r\v\f]/g : /[\].[^$*\\]/g, '\\$&');
  }),
  regex_replace: takes(
    'value pattern? replacement? ignorecase? multiline? count? mandatory_count?',
    (value, pattern = '', replacement = '', ignoresCase = false, isMultiline = false, count = 0n, wanted = 0n) => {
      const text = flatText(value);
      const matches = matchesOf(patternOf(pattern, ignoresCase, isMultiline), text, asInteger(count) || Infinity);
      if (asInteger(wanted) > 0 && matches.length !== asInteger(wanted))
        fail(`expected ${asInteger(wanted)} matches, but found ${matches.length}`);
      let end = 0;
      const parts = matches.map((match) => {
        const before = text.slice(end, match.index);
        end = match.index + match[0].length;
        return before + expanded(asText(replacement), match);
      });
      return joined([...parts, text.slice(end)]);
    },
  ),
  regex_findall: ofText('regex multiline? ignorecase?', (text, pattern, isMultiline = false, ignoresCase = false) =>
    matchesOf(patternOf(pattern, ignoresCase, isMultiline), text).map(([whole, ...groups]) =>
      groups.length > 1 ? tuple(groups.map((group) => group ?? '')) : groups.length === 1 ? (groups[0] ?? '') : whole,
    ),
  ),
  regex_search([value = null, pattern = null, ...wanted], named) {
    const names = wanted.map(
      (one) => /^\\(?:g<(\w+)>|(\d+))/.exec(asText(one)) ?? fail(String.raw`expected a group such as \1 or \g<name>`),
    );
    const [match] = matchesOf(
      patternOf(pattern, named.get('ignorecase') ?? false, named.get('multiline') ?? false),
      textOf(value),
      1,
    );
    if (!match) return null;
    return names.length === 0
      ? match[0]
      : names.map(([, name, number]) => groupOf(match, name ?? number ?? '') ?? null);
  },
};

export const PATTERN_TESTS: Library = { match: test('match'), search: test('search'), regex: test('search') };

function test(usualType: string): Callable {
  return takes(
    'value pattern? ignorecase? multiline? match_type?',
    (value, pattern = '', ignoresCase = false, isMultiline = false, type = usualType) => {
      if (type !== 'search' && type !== 'match' && type !== 'fullmatch')
        fail('expected the type search, match or fullmatch');
      const { source, flags } = patternOf(pattern, ignoresCase, isMultiline);
      const anchored = `${type === 'search' ? '' : '^'}(?:${source})${type === 'fullmatch' ? '$' : ''}`;
      return matchesOf(new RegExp(anchored, flags), textOf(value), 1).length > 0;
    },
  );
}

function patternOf(pattern: Value, ignoresCase: Value, isMultiline: Value): RegExp {
  const text = isAnsible() ? asText(pattern) : textOf(pattern);
  return compilePattern(text, { ignoresCase: isTruthy(ignoresCase), isMultiline: isTruthy(isMultiline) });
}

function groupOf(match: RegExpExecArray, name: string): string | undefined {
  if (/^\d+$/.test(name) && Number(name) < match.length) return match[Number(name)];
  return match.groups && name in match.groups ? match.groups[name] : fail('the regular expression has no such group');
}

/** provision's dialect also takes JavaScript's `$1`, and leaves other backslashes as they are. */
export function expanded(replacement: string, match: RegExpExecArray): string {
  const parts = isAnsible()
    ? /\\(?:g<(\w+)>|([1-9]\d?)|.)/gs
    : /\\(?:g<(\w+)>|([1-9]\d?))|\$(?:<(\w+)>|([1-9]\d?)|[$&])/g;
  return replacement.replaceAll(parts, (whole: string, ...groups: unknown[]) => {
    reserve(match[0].length);
    const name = groups.slice(0, isAnsible() ? 2 : 4).find(Boolean) as string | undefined;
    if (whole.startsWith('$') && !name) return whole === '$$' ? '$' : match[0];
    if (whole.startsWith('$') && !(Number(name) < match.length || match.groups)) return whole;
    if (name) return groupOf(match, name) ?? '';
    return ESCAPES[whole.slice(1)] ?? (/[a-z]/i.test(whole) ? fail('the replacement has an unknown escape') : whole);
  });
}
