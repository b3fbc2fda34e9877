import { linesOf, textOf } from './lines.ts';

export interface FstabEntry {
  src: string;
  path: string;
  fstype: string;
  opts: string;
  dump: string;
  passno: string;
}

type Place = { path: string; src?: string };

export function findEntry(text: string | undefined, place: Place): FstabEntry | undefined {
  return linesOf(text)
    .map(parseEntry)
    .findLast((entry) => isAt(entry, place));
}

export function withEntry(text: string | undefined, wanted: FstabEntry): string | undefined {
  const lines = linesOf(text);
  if (!findEntry(text, wanted)) return textOf([...lines, formatEntry(wanted)]);
  const edited = lines.map((line) => {
    const entry = parseEntry(line);
    return entry && isAt(entry, wanted) && formatEntry(entry) !== formatEntry(wanted) ? formatEntry(wanted) : line;
  });
  return textOf(edited) === textOf(lines) ? text : textOf(edited);
}

export function withoutEntry(text: string | undefined, place: Place): string | undefined {
  return findEntry(text, place) ? textOf(linesOf(text).filter((line) => !isAt(parseEntry(line), place))) : text;
}

// Swap areas share the place "none", so their sources tell them apart.
function isAt(entry: FstabEntry | undefined, { path, src }: Place): boolean {
  return entry?.path === path && (path !== 'none' || entry.fstype !== 'swap' || src === undefined || entry.src === src);
}

function parseEntry(line: string): FstabEntry | undefined {
  const fields = line
    .replace(/(^|\s)#.*/, '')
    .trim()
    .split(/\s+/)
    .map(unescaped);
  const [src = '', path = '', fstype = '', opts, dump = '0', passno = '0', more] = fields;
  return opts === undefined || more !== undefined ? undefined : { src, path, fstype, opts, dump, passno };
}

function formatEntry({ src, path, fstype, opts, dump, passno }: FstabEntry): string {
  const inOctal = (sign: string): string => `\\${sign.charCodeAt(0).toString(8).padStart(3, '0')}`;
  return [src, path, fstype, opts, dump, passno].map((field) => field.replaceAll(/[\\ &]/g, inOctal)).join(' ');
}

function unescaped(field: string): string {
  return field.replaceAll(/\\([0-7]{3})/g, (_, code: string) => String.fromCharCode(Number.parseInt(code, 8)));
}
