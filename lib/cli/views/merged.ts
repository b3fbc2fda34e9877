import { stringify } from 'yaml';
import { unique } from '../../collections.ts';
import { entriesInOrder } from '../../document/key-order.ts';
import { formatPath, type Path } from '../../document/shape.ts';
import type { MergedInventory } from '../../project/merged.ts';
import { paint, type Text } from '../output.ts';

interface Row {
  text: string;
  origin?: string;
}

const COMMENT_COLUMN = 60;
const MAX_INLINE = 80;

/** YAML, with a comment that says where each line's values were written. */
export function mergedLines({ data, originOf }: MergedInventory, files: string[]): Text[] {
  const lineOf = (path: Path): string => originOf(path).replace(/:\d+$/, '');
  const rowsOf = (value: unknown, path: Path): Row[] => {
    const isEntry = typeof path.at(-1) === 'number';
    const head = isEntry ? '-' : `${inline(path.at(-1))}:`;
    const origins = unique(leavesOf(value, path).map(lineOf));
    const [origin] = origins;
    const children = childrenOf(value);
    if (typeof value === 'string' && /^\S.*\n/.test(value) && !/(?![\n\t])\p{Cc}|\s\n$/u.test(value)) {
      const lines = value.replace(/\n$/, '').split('\n');
      return [
        { text: `${head} ${value.endsWith('\n') ? '|' : '|-'}`, origin },
        ...indented(lines.map((text) => ({ text }))),
      ];
    }
    const text = origins.length === 1 ? inline(value) : undefined;
    if (
      children.length === 0 ||
      (text !== undefined && text.length <= (path.length > 1 ? MAX_INLINE : COMMENT_COLUMN - head.length))
    )
      return [{ text: `${head} ${text}`, origin }];
    const rows = children.flatMap(([key, child]) => rowsOf(child, [...path, key]));
    const [first, ...rest] = rows;
    return isEntry && first
      ? [{ ...first, text: `- ${first.text}` }, ...indented(rest)]
      : [{ text: head }, ...indented(rows)];
  };
  const rows = childrenOf(data).flatMap(([key, value]) => rowsOf(value, [key]));
  return [
    paint('dim', `# Merged from ${files.join(', ')}. A relative path starts at the folder of the file that wrote it.`),
    ...rows.map(({ text, origin }) => (origin ? [text.padEnd(COMMENT_COLUMN), paint('dim', ` # ${origin}`)] : text)),
  ];
}

/** `file:line:column` by the path of each value. */
export function originsOf({ data, originOf }: MergedInventory): Record<string, string> {
  return Object.fromEntries(leavesOf(data, []).map((path) => [formatPath(path), originOf(path)]));
}

function leavesOf(value: unknown, path: Path): Path[] {
  const children = childrenOf(value);
  return children.length === 0 ? [path] : children.flatMap(([key, child]) => leavesOf(child, [...path, key]));
}

function childrenOf(value: unknown): [string | number, unknown][] {
  if (Array.isArray(value)) return [...value.entries()];
  return typeof value === 'object' && value !== null ? entriesInOrder(value) : [];
}

function indented(rows: Row[]): Row[] {
  return rows.map((row) => ({ ...row, text: `  ${row.text}` }));
}

function inline(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(inline).join(', ')}]`;
  if (typeof value === 'object' && value !== null) {
    const pairs = entriesInOrder(value).map(([key, child]) => `${inline(key)}: ${inline(child)}`);
    return pairs.length > 0 ? `{ ${pairs.join(', ')} }` : '{}';
  }
  // An inventory reads "no" and "off" as switches, as YAML 1.1 does.
  const isPlain =
    typeof value === 'string' &&
    /^[\w./~][\w./~:=&*@%+ -]*$/.test(value) &&
    stringify(value, { version: '1.1', lineWidth: 0 }) === `${value}\n`;
  return isPlain ? value : JSON.stringify(value);
}
