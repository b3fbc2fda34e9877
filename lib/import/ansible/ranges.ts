import { LIMITS } from '../../document/limits.ts';

const RANGE = /\[([a-z\d]*):([a-z\d]+)(?::(\d+))?\]/i;
const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ';

/** Reads `web[01:20:2].example.test:2222`. Throws a RangeError that says what is wrong. */
export function expandHosts(pattern: string): { names: string[]; port?: string } {
  const [, bracketed, afterBracket] = /^\[([\da-f]*:[\da-f]*:[\da-f:.]*)\]:(\d+)$/i.exec(pattern) ?? [];
  if (bracketed) return { names: [bracketed], port: afterBracket };
  // Outside the ranges, one colon introduces a port and more make an IPv6 address.
  const hasPort = /^[^:]+:\d+$/.test(pattern.replaceAll(new RegExp(RANGE, 'gi'), 'x'));
  const cut = hasPort ? pattern.lastIndexOf(':') : pattern.length;
  let names = [''];
  let rest = pattern.slice(0, cut);
  for (let match = RANGE.exec(rest); match; match = RANGE.exec(rest)) {
    const before = rest.slice(0, match.index);
    const steps = stepsOf(match, LIMITS.nodes / names.length);
    names = names.flatMap((name) => steps.map((step) => `${name}${before}${step}`));
    rest = rest.slice(match.index + match[0].length);
  }
  if (/[[\]]/.test(names[0] + rest)) throw new RangeError('expected a range such as [01:20], [1:9:2] or [a:f]');
  return { names: names.map((name) => name + rest), port: hasPort ? pattern.slice(cut + 1) : undefined };
}

function stepsOf([range, typedFirst, last = '', stride = '1']: RegExpExecArray, limit: number): string[] {
  const first = typedFirst || '0';
  const isNumeric = /^\d+$/.test(first + last);
  const [from = -1, to = -1] = [first, last].map((end) =>
    isNumeric ? Number(end) : end.length === 1 ? LETTERS.indexOf(end) : -1,
  );
  if (from < 0 || to < 0 || Number(stride) === 0) throw new RangeError(`${range} is no range of numbers or of letters`);
  if (from > to) throw new RangeError(`${range} ends before it starts`);
  const length = Math.floor((to - from) / Number(stride)) + 1;
  if (!(length <= limit)) throw new RangeError(`the ranges expand to more than ${LIMITS.nodes} hosts`);
  const width = first.startsWith('0') ? first.length : 0;
  return Array.from({ length }, (_, index) => {
    const step = from + index * Number(stride);
    return isNumeric ? String(step).padStart(width, '0') : LETTERS.charAt(step);
  });
}
