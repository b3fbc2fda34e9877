import { failSyntax } from '../error.ts';
import { isAnsible } from '../rendering.ts';

export interface Token {
  kind: 'text' | 'open' | 'close' | 'name' | 'string' | 'number' | 'sign' | 'end';
  text: string;
  line: number;
}

export interface Syntax {
  /** The marks that begin and end an expression, a statement and a comment. */
  variable: [string, string];
  block: [string, string];
  comment: [string, string];
  trimBlocks: boolean;
  lstripBlocks: boolean;
  /** `trimBlocks` holds after `{% raw %}` too. */
  trimsRaw: boolean;
  keepsLastNewline: boolean;
  /** Between `{{` and `}}` a backslash in a string stands for itself, as in the values of Ansible's playbooks. */
  keepsBackslashes: boolean;
  /** What each line of the text ends with. Without it, each keeps its own end. */
  newline?: string;
}

const WORDS = [
  ['name', /[\p{L}_][\p{L}\p{N}_]*/uy],
  ['number', /(?<=\.)\d+|0[xob][\da-f_]+|\d+(_\d+)*(\.\d+(_\d+)*)?(e[+-]?\d+)?/iy],
  ['string', /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/sy],
  ['sign', /\*\*|\/\/|[=!<>]=|[-+*/%~<>=|.,:()[\]{}]/y],
] as const;
const SPACE = /\s*/y;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', a: '\x07', b: '\b', f: '\f', v: '\v', '\n': '' };

function escapePattern(text: string): string {
  return text.replaceAll(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

export function tokensOf(source: string, syntax: Syntax, first: number): Token[] {
  const { variable, block, comment } = syntax;
  const [blockStart, blockEnd] = block.map(escapePattern);
  const starts = [variable[0], block[0], comment[0]].toSorted((a, b) => b.length - a.length);
  const opening = new RegExp(`(${starts.map(escapePattern).join('|')})([-+]?)`, 'g');
  const tokens: Token[] = [];
  let [at, line] = [0, 1];

  const find = (pattern: RegExp): RegExpExecArray | null => Object.assign(pattern, { lastIndex: at }).exec(source);
  const skip = (length: number): void => {
    for (const end = at + length; at < end; at++) if (source[at] === '\n') line++;
  };
  const skipSpace = (): void => skip(find(SPACE)?.[0].length ?? 0);
  const takeText = (end: number, sign: string | undefined, isBlock: boolean): void => {
    let text = source.slice(at, end);
    const lastLine = text.lastIndexOf('\n') + 1;
    const startsLine = lastLine > 0 || at === 0 || source[at - 1] === '\n';
    if (sign === '-') text = text.trimEnd();
    else if (!sign && isBlock && syntax.lstripBlocks && startsLine && !text.slice(lastLine).trim())
      text = text.slice(0, lastLine);
    if (text)
      tokens.push({ kind: 'text', text: syntax.newline ? text.replaceAll(/\r\n?|\n/g, syntax.newline) : text, line });
    skip(end - at);
  };
  const trimAfter = (sign: string | undefined, isBlock: boolean): void => {
    if (sign === '-') skipSpace();
    else if (sign !== '+' && isBlock && syntax.trimBlocks) skip(find(/\r?\n/y)?.[0].length ?? 0);
  };
  const takeTag = (end: string, isBlock: boolean): void => {
    tokens.push({ kind: 'open', text: isBlock ? '{%' : '{{', line });
    for (let depth = 0; ; ) {
      skipSpace();
      const sign = ['-', ...(isBlock ? ['+'] : []), ''].find((one) => depth <= 0 && source.startsWith(one + end, at));
      if (sign !== undefined) {
        tokens.push({ kind: 'close', text: end, line });
        skip(sign.length + end.length);
        return trimAfter(sign, isBlock);
      }
      const [kind, pattern] =
        WORDS.find(([, word]) => find(word)) ??
        failSyntax(at < source.length ? 'unexpected character' : `"${end}" is missing`, line);
      const text = source.slice(at, pattern.lastIndex);
      if (kind === 'sign') depth += Number('([{'.includes(text)) - Number(')]}'.includes(text));
      const read = syntax.keepsBackslashes && !isBlock ? String : unescaped;
      tokens.push({ kind, text: kind === 'string' ? read(text.slice(1, -1)) : text, line });
      skip(text.length);
    }
  };

  skip(first);
  for (let found = find(opening); found; found = find(opening)) {
    const [whole, start, sign] = found;
    takeText(found.index, sign, start !== variable[0]);
    skip(whole.length);
    const raw = start === block[0] && find(new RegExp(`\\s*raw\\s*([-+]?)${blockEnd}`, 'y'));
    if (raw) {
      skip(raw[0].length);
      trimAfter(raw[1], syntax.trimsRaw);
      const end =
        find(new RegExp(`${blockStart}([-+]?)\\s*endraw\\s*([-+]?)${blockEnd}`, 'g')) ??
        failSyntax('"endraw" is missing', line);
      takeText(end.index, end[1], true);
      skip(end[0].length);
      trimAfter(end[2], true);
    } else if (start === comment[0]) {
      const end =
        find(new RegExp(`([-+]?)${escapePattern(comment[1])}`, 'g')) ?? failSyntax('a comment has no end', line);
      skip(end.index + end[0].length - at);
      trimAfter(end[1], true);
    } else takeTag(start === block[0] ? block[1] : variable[1], start === block[0]);
  }
  const dropped = syntax.keepsLastNewline ? 0 : (/\r?\n$/.exec(source)?.[0].length ?? 0);
  takeText(source.length - dropped, undefined, false);
  return [...tokens, { kind: 'end', text: '', line }];
}

/** Python's escapes. An unknown one, such as the `\d` of a pattern, stays as it is. */
function unescaped(text: string): string {
  return text.replaceAll(
    /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U000[\da-fA-F]{5}|[0-7]{1,3}|.)/gs,
    (whole, code: string) => {
      if (/^[0-7]/.test(code)) return String.fromCodePoint(Number.parseInt(code, 8));
      if (code.length > 1) return String.fromCodePoint(Number.parseInt(code.slice(1), 16));
      return ESCAPES[code] ?? (`\\'"`.includes(code) || (code === '/' && !isAnsible()) ? code : whole);
    },
  );
}
