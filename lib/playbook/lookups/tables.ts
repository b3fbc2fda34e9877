// The lookups that take one value out of a file.
import { fail } from '../template/error.ts';
import { compilePattern, matchesOf } from '../template/filters/python-pattern.ts';
import { deeper, reserve } from '../template/rendering.ts';
import type { LookupPlugin } from './lookup.ts';
import { readText } from './search.ts';
import { integerIn, isYes, optionsOf, splitOptions, textIn } from './terms.ts';

const CSV = { file: 'ansible.csv', delimiter: 'TAB', col: 1, keycol: 0, default: null, encoding: 'utf-8' };
const INI = {
  file: 'ansible.ini',
  type: 'ini',
  section: 'global',
  re: false,
  default: '',
  encoding: 'utf-8',
  case_sensitive: false,
  allow_no_value: false,
  allow_none: false,
  interpolation: true,
};

export const TABLE_LOOKUPS: Record<string, LookupPlugin> = {
  csvfile: (terms, given, context) =>
    terms.map(splitOptions).flatMap(([key, inline]) => {
      const options = optionsOf(CSV, given, inline);
      const delimiter = textIn(options.delimiter).replace(/^(TAB|\\t)$/, '\t');
      const rows = rowsOf(readText(options.file, context, options.encoding), delimiter);
      const row = rows.find((cells) => cells.at(integerIn(options.keycol)) === key);
      return row ? (row.at(integerIn(options.col)) ?? fail('the row has no such column')) : (options.default ?? []);
    }),
  ini: (terms, given, context) =>
    terms.map(splitOptions).flatMap(([key, inline]) => {
      const options = optionsOf(INI, given, inline);
      const name = textIn(options.section);
      const text =
        (options.type === 'properties' ? `[${name}]\n` : '') + readText(options.file, context, options.encoding);
      const fold = (word: string): string => (isYes(options.case_sensitive) ? word : word.toLowerCase());
      const section = sectionOf(text, name, fold, isYes(options.allow_no_value) || isYes(options.allow_none));
      const valueAt = (one: string): string | undefined => {
        const value = section.get(fold(one));
        if (!isYes(options.interpolation)) return value;
        reserve(value?.length ?? 0);
        return value?.replaceAll(/%%|%\(([^)]+)\)s/g, (_, other?: string) =>
          other ? (deeper(() => valueAt(other)) ?? fail(`the section has no key ${other}`)) : '%',
        );
      };
      if (!isYes(options.re)) return (section.has(fold(key)) ? valueAt(key) : options.default) ?? [];
      const pattern = compilePattern(key, { ignoresCase: false, isMultiline: false });
      return [...section.keys()]
        .filter((one) => matchesOf(pattern, one, 1)[0]?.index === 0)
        .map((one) => valueAt(one) ?? null);
    }),
};

function rowsOf(text: string, delimiter: string): string[][] {
  if (delimiter.length !== 1) fail('expected one character or TAB as the delimiter');
  const mark = `\\u${delimiter.charCodeAt(0).toString(16).padStart(4, '0')}`;
  const cells = new RegExp(`(?:"((?:[^"]|"")*)")?([^${mark}\\r\\n]*)(${mark}|\\r\\n?|\\n|$)`, 'g');
  const rows: string[][] = [[]];
  for (const [, quoted = '', bare, end] of text.matchAll(cells)) {
    rows.at(-1)?.push(quoted.replaceAll('""', '"') + bare);
    if (end !== delimiter) rows.push([]);
  }
  return rows;
}

/** With the keys of `[DEFAULT]`. A line that is indented further continues a value. */
function sectionOf(
  text: string,
  name: string,
  fold: (key: string) => string,
  takesBareKeys: boolean,
): Map<string, string | undefined> {
  const sections = new Map<string, Map<string, string | undefined>>();
  let section: Map<string, string | undefined> | undefined;
  let [key, margin] = ['', Infinity];
  for (const [index, line] of text.split('\n').entries()) {
    const [content, indent] = [line.trim(), line.search(/\S/)];
    if (/^([#;]|$)/.test(content)) continue;
    const [, heading] = /^\[(.+)\]/.exec(content) ?? [];
    const [, word = '', value] = /^([^=:]*)(?:[=:](.*))?/.exec(content) ?? [];
    if (indent > margin) section?.set(key, `${section.get(key)}\n${content}`);
    else if (heading) {
      [section, margin] = [sections.get(heading) ?? new Map(), Infinity];
      sections.set(heading, section);
    } else if (section && (value !== undefined || takesBareKeys)) {
      [key, margin] = [fold(word.trim()), indent];
      if (section.has(key)) fail(`the file has the key ${key} twice in a section`);
      section.set(key, value?.trim());
    } else fail(`line ${index + 1} of the file is no "key = value" of a section`);
  }
  const own = sections.get(name) ?? fail(`the file has no section ${name}`, 'Name one with section=.');
  return new Map([...(sections.get('DEFAULT') ?? []), ...own]);
}
