import { type Edited, splitLines, terminated, withUnixBreaks } from './edit-step.ts';
import { compile, expand, search } from './regexp.ts';

export interface LineOptions {
  line?: string;
  regexp?: string;
  search_string?: string;
  insertafter?: string;
  insertbefore?: string;
  backrefs?: boolean;
  firstmatch?: boolean;
}

export function withLine(text: string | undefined, options: LineOptions): Edited {
  const { line = '', regexp, backrefs, firstmatch } = options;
  const lines = splitLines(withUnixBreaks(text ?? ''));
  const isSought = soughtBy(options);
  const matched = isSought ? lines[firstmatch ? 'findIndex' : 'findLastIndex'](isSought) : -1;
  const { existing, place } = matched >= 0 ? { existing: matched, place: undefined } : locate(lines, options);
  if (existing >= 0) {
    const match = backrefs && matched >= 0 && search(compile(regexp ?? ''), lines[matched] ?? '');
    const wanted = terminated(match ? expand(line, match) : line);
    if (wanted === lines[existing]) return { text, msg: '' };
    return { text: lines.with(existing, wanted).join(''), msg: 'line replaced' };
  }
  if (backrefs || place === undefined) return { text, msg: '' };
  const before = lines.slice(0, place).map(terminated);
  return { text: [...before, `${line}\n`, ...lines.slice(place)].join(''), msg: 'line added' };
}

export function withoutLine(text: string | undefined, options: LineOptions): Edited {
  if (text === undefined) return { text, msg: 'file not present' };
  const lines = splitLines(withUnixBreaks(text));
  const isSought = soughtBy(options) ?? ((one: string): boolean => isLine(one, options));
  const others = lines.filter((one) => !isSought(one));
  const found = lines.length - others.length;
  return found === 0 ? { text, msg: '', found } : { text: others.join(''), msg: `${found} line(s) removed`, found };
}

function soughtBy({ regexp, search_string: part }: LineOptions): ((line: string) => boolean) | undefined {
  if (regexp === undefined) return part === undefined ? undefined : (line) => line.includes(part);
  const pattern = compile(regexp);
  return (line) => search(pattern, line) !== undefined;
}

/** Where the very line is already, and where a new one would go. */
function locate(lines: string[], options: LineOptions): { existing: number; place: number | undefined } {
  const { insertafter, insertbefore, firstmatch } = options;
  const source = insertafter === 'EOF' ? undefined : insertafter || insertbefore;
  const pattern = source && source !== 'BOF' ? compile(source) : undefined;
  const isAnchor = (one: string): boolean => !!pattern && !isLine(one, options) && !!search(pattern, one);
  const anchor = lines[firstmatch ? 'findIndex' : 'findLastIndex'](isAnchor);
  // Ansible reads no further than the first match, and the line after it.
  const seen = firstmatch && anchor >= 0 ? lines.slice(0, anchor) : lines;
  const existing = seen.findLastIndex((one) => isLine(one, options));
  if (anchor < 0) return { existing, place: source === 'BOF' ? 0 : lines.length };
  if (!insertafter) return { existing, place: anchor };
  return { existing, place: isLine(lines[anchor + 1], options) ? undefined : anchor + 1 };
}

function isLine(candidate: string | undefined, { line }: LineOptions): boolean {
  return candidate?.replace(/\n$/, '') === line;
}
