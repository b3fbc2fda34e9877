import { fail } from '../error.ts';
import { textOf } from '../values/print.ts';
import { type Library, takes } from '../values/signature.ts';
import { clockAt, dateTime, formatTime, longForm, MONTHS } from '../values/time.ts';
import { asText, isTruthy } from '../values/value.ts';
import { matchesOf } from './python-pattern.ts';

const FIELDS = {
  Y: String.raw`\d{4}`,
  y: String.raw`\d\d`,
  m: '1[0-2]|0?[1-9]',
  d: String.raw`3[01]|[12]\d|[0 ]?[1-9]`,
  H: String.raw`2[0-3]|[01]?\d`,
  I: '1[0-2]|0?[1-9]',
  M: String.raw`[0-5]?\d`,
  S: String.raw`[0-5]?\d`,
  f: String.raw`\d{1,6}`,
  b: MONTHS.map((month) => month.slice(0, 3)).join('|'),
  B: MONTHS.join('|'),
  a: '[a-z]{3}',
  A: '[a-z]{3,6}day',
  p: '[ap]m',
  z: String.raw`Z|[+-]\d\d:?\d\d`,
  Z: 'UTC|GMT',
  '%': '%',
};

export const TIME_FILTERS: Library = {
  strftime: takes('string_format second? utc?', (format, second = null, isUtc = false) => {
    const epoch = second === null ? Date.now() : Math.floor(Number(textOf(second))) * 1000;
    if (Number.isNaN(new Date(epoch).getTime())) fail('expected the seconds since 1970');
    return formatTime(asText(format), isTruthy(isUtc) ? epoch : clockAt(epoch), epoch);
  }),
  to_datetime: takes('string format?', (text, format = '%F %T') => dateTime(clockIn(asText(text), asText(format)))),
};

function clockIn(text: string, format: string): number {
  const codes: string[] = [];
  const source = longForm(format).replaceAll(/%(.)|\s+|\W/g, (part, typed?: string) => {
    if (!typed) return part.trim() ? `\\${part}` : String.raw`\s+`;
    const code = typed.replace('e', 'd');
    codes.push(code);
    return `(${FIELDS[code as keyof typeof FIELDS] ?? fail(`${part} is not supported`)})`;
  });
  const [match = fail('the text does not fit the format')] = matchesOf(new RegExp(`^${source}$`, 'gi'), text, 1);
  const found = Object.fromEntries(codes.map((code, index) => [code, match[index + 1]?.toLowerCase()]));
  const { Y = 1900, y, m = 1, B, b = B, d = 1, H = 0, I, p, M = 0, S = 0, f = '', z = '' } = found;
  const year = y ? Number(y) + (Number(y) < 69 ? 2000 : 1900) : Number(Y);
  const month = b ? MONTHS.findIndex((name) => name.toLowerCase().startsWith(b)) : Number(m) - 1;
  const hour = I ? (Number(I) % 12) + (p === 'pm' ? 12 : 0) : Number(H);
  const clock = Date.UTC(year, month, Number(d), hour, Number(M), Number(S), Number(f.padEnd(3, '0').slice(0, 3)));
  if (new Date(clock).getUTCMonth() !== month) fail('the month has no such day');
  // A time with a zone is turned into UTC.
  const minutes = z.length > 1 ? Number(z.slice(1, 3)) * 60 + Number(z.slice(-2)) : 0;
  return clock + minutes * (z.startsWith('-') ? 60_000 : -60_000);
}
