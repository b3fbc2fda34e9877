// Writes YAML byte for byte as Ansible does, so that a file which Ansible wrote does not count as changed.
// The yaml library indents lists, quotes and folds in other ways.
import { reserve, spend } from '../rendering.ts';
import { floatText } from '../values/print.ts';
import { defined, mismatch, pairsOf, type Value } from '../values/value.ts';
import { sorted, sortKey } from './lists.ts';

export interface YamlLayout {
  indent: number;
  /** Whether lists and mappings stand in brackets. Without it, those do that hold no others. */
  flow: boolean | undefined;
  sortsKeys: boolean;
  width: number;
  hasStart: boolean;
}

const WORDS = 'yes|Yes|YES|no|No|NO|true|True|TRUE|false|False|FALSE|on|On|ON|off|Off|OFF|null|Null|NULL|~|<<|=|';
const NUMBERS = String.raw`[-+]?(0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(:[0-5]?\d)*|\d[\d_]*\.[\d_]*([eE][-+]\d+)?|\.(inf|Inf|INF))|\.\d[\d_]*|\.(nan|NaN|NAN)`;
const OTHER_TYPE = new RegExp(String.raw`^(${WORDS}|${NUMBERS}|\d{4}-\d\d-\d\d([Tt ]\d\d?:\d\d:\d\d.*)?)$`);
const NOT_PLAIN = /^([ #,[\]{}&*!|>'"%@`]|[-?]( |$)|---|\.\.\.)|:( |$)| #| $|\n/;
const NEEDS_ESCAPES = /(?!\n)\p{Cc}| \n|\n /u;

export function yamlOf(root: Value, layout: YamlLayout): string {
  const lines: string[] = [];
  let line = layout.hasStart ? '---' : '';
  const breakLine = (margin: number): void => {
    reserve(line.length);
    lines.push(line);
    line = ' '.repeat(margin);
  };
  const put = (text: string): void => {
    line += line === '' || /[ [{]$/.test(line) ? text : ` ${text}`;
  };
  /** An entry may share its line with the dashes of the lists that it is in. */
  const startAt = (margin: number): void => {
    if (/^( *-(?= |$))* *$/.test(line) && line.length <= margin) line = line.padEnd(margin);
    else breakLine(margin);
  };
  const putScalar = (value: Value, margin: number, isInFlow: boolean, folds: boolean): void => {
    const text = scalarOf(value, isInFlow);
    // A line is broken at a single space between words. In double quotes, a backslash keeps the spaces after it.
    const breaks = text.startsWith('"') ? /((?<!^"| ) (?!"$))/ : /((?<!^'|[ \n]) (?! |'$)|\n+)/;
    const [first = '', ...rest] = text.split(breaks);
    put(first);
    for (const [index, part] of rest.entries()) {
      if (part.startsWith('\n')) for (let left = part.length; left >= 0; left--) breakLine(left === 0 ? margin : 0);
      else if (index % 2 === 0 && folds && line.length > layout.width) {
        breakLine(margin);
        if (rest[index + 1]?.startsWith(' ')) line += '\\';
      } else line += part;
    }
  };
  const write = (given: Value, outer: number, isInFlow: boolean, isOfKey: boolean): void => {
    spend();
    const value = defined(given);
    const nested = Math.max(outer, 0) + layout.indent;
    if (!isCollection(value)) return putScalar(value, nested, isInFlow, true);
    const entries = entriesOf(value, layout);
    const isFlow = isInFlow || entries.length === 0 || (layout.flow ?? !entries.some(([, item]) => isCollection(item)));
    const margin = isFlow ? nested : outer < 0 ? 0 : isOfKey && Array.isArray(value) ? outer : nested;
    if (isFlow) put(Array.isArray(value) ? '[' : '{');
    for (const [index, [key, item]] of entries.entries()) {
      if (isFlow && index > 0) line += ',';
      if (!isFlow) startAt(margin);
      else if (line.length > layout.width) breakLine(margin);
      if (key !== undefined) putScalar(key, margin, isFlow, false);
      line += key !== undefined ? ':' : isFlow ? '' : '-';
      write(item, margin, isFlow, key !== undefined);
    }
    if (isFlow) line += Array.isArray(value) ? ']' : '}';
  };
  write(root, -1, false, false);
  return [...lines, line, ''].join('\n');
}

function isCollection(value: Value): boolean {
  return Array.isArray(value) || value instanceof Map;
}

function entriesOf(value: Value, { sortsKeys }: YamlLayout): [Value | undefined, Value][] {
  if (Array.isArray(value)) return value.map((item) => [undefined, item]);
  return (sortsKeys ? sorted(pairsOf(value), (pair) => sortKey(pair, true, 0n), false) : pairsOf(value)) as [
    Value,
    Value,
  ][];
}

function scalarOf(value: Value, isInFlow: boolean): string {
  if (typeof value === 'number') return floatText(value).replace(/^(-?\d+)e/, '$1.0e');
  if (value === null || typeof value === 'bigint' || typeof value === 'boolean') return String(value);
  if (typeof value !== 'string') return mismatch('data', value);
  if (NEEDS_ESCAPES.test(value))
    return JSON.stringify(value).replaceAll(/\\(?:u00(..)|.)/g, (whole, code?: string) =>
      code ? `\\x${code.toUpperCase()}` : whole,
    );
  const isPlain = !OTHER_TYPE.test(value) && !NOT_PLAIN.test(value) && !(isInFlow && /[,?[\]{}:]/.test(value));
  return isPlain ? value : `'${value.replaceAll("'", "''")}'`;
}
