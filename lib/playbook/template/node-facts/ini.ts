export type Section = Map<string, string>;

/** As Python's configparser reads it: keys in small letters, and indented lines go on with a value. */
export function parseIni(text: string): Map<string, Section> | undefined {
  const sections = new Map<string, Section>();
  let section: Section | undefined;
  let last = { key: '', indent: 0 };
  for (const line of text.split('\n').filter((one) => !/^\s*([#;]|$)/.test(one))) {
    const indent = line.search(/\S/);
    const [, title] = /^\s*\[(.+)\]/.exec(line) ?? [];
    const [, key, value = ''] = /^\s*(.+?)\s*[=:]\s*(.*?)\s*$/.exec(line) ?? [];
    if (indent > last.indent && section?.has(last.key))
      section.set(last.key, `${section.get(last.key)}\n${line.trim()}`);
    else if (title) sections.set(title, (section = new Map()));
    else if (!section || !key) return undefined;
    else {
      last = { key: key.toLowerCase(), indent };
      section.set(last.key, value);
    }
  }
  return sections;
}
