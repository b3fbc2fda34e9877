// Enough of TOML to tell which line sets which key, so that one line can change and all other bytes stay.

export interface TomlLine {
  text: string;
  /** The whole name of the table or the key. */
  path: string[];
  /** Of the table that the line is in, or that it opens. */
  table: string[];
  /** Without quotes, and undefined for a heading. Of an array or an inline table, only its first line. */
  value?: string;
  /** All that precedes the "=", or the whole heading. */
  start: string;
}

export type Part = Record<'kind' | 'path' | 'body', string>;

const KEY = String.raw`(?:[\w-]+|"[^"]*"|'[^']*')`;
const DOTTED = String.raw`\s*${KEY}(?:\s*\.\s*${KEY})*`;
const HEADING = new RegExp(String.raw`^\s*\[\[?(${DOTTED})\s*\]\]?(?=\s*(#.*)?$)`);
const PAIR = new RegExp(String.raw`^(${DOTTED})\s*=\s*("[^"]*"|'[^']*'|[^#]*)`);

export function tomlLines(document: string): TomlLine[] {
  let table: string[] = [];
  const lines = document.replaceAll(/=\s*("""|''').*?\1/gs, '= ""').split(/\r?\n/);
  return lines.flatMap((text): TomlLine[] => {
    const [heading, name] = HEADING.exec(text) ?? [];
    if (heading && name) {
      table = keysOf(name);
      return [{ text, path: table, table, start: heading }];
    }
    const [, start, value = ''] = PAIR.exec(text) ?? [];
    return start ? [{ text, path: [...table, ...keysOf(start)], table, value: unquoted(value.trim()), start }] : [];
  });
}

/** Several files in one output, each after a line "@@ KIND [PATH]". */
export function partsOf(output: string): Part[] {
  return output.split(/^@@ /m).flatMap((part) => {
    const [, kind, path = '', body = ''] = /^(\w+) ?(.*)\n([^]*)/.exec(part) ?? [];
    return kind ? { kind, path, body } : [];
  });
}

export function startsWith(path: string[], start: string[]): boolean {
  return start.every((key, index) => path[index] === key);
}

export function lineAt(lines: TomlLine[], path: string[]): TomlLine | undefined {
  return lines.find((line) => line.path.length === path.length && startsWith(line.path, path));
}

export function dotted(path: string[]): string {
  return path.map((key) => (/^[\w-]+$/.test(key) ? key : `"${key}"`)).join('.');
}

function keysOf(name: string): string[] {
  return [...name.matchAll(new RegExp(KEY, 'g'))].map(([key]) => unquoted(key));
}

function unquoted(text: string): string {
  return text.replace(/^(["'])(.*)\1$/, '$2');
}
