// MiniJinja's strict mode lets an undefined variable through filters and comparisons: `{{ typo | upper }}` is empty.
// So each reference is rewritten to fail when it is evaluated without a value. Line numbers stay as they are.

export interface Guarded {
  text: string;
  /** The variables that the template may read. */
  names: string[];
}

const STRING = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;
const TAG = new RegExp(
  String.raw`\{%[-+]?\s*raw\s*[-+]?%\}.*?\{%[-+]?\s*endraw\s*[-+]?%\}|\{#.*?#\}|(\{\{(?:${STRING}|[^"'])*?\}\}|\{%(?:${STRING}|[^"'])*?%\})`,
  'gs',
);
const STEP = String.raw`\.\w+\b(?!\s*\()|\[(?:${STRING}|[\w.-]+)\]`;
const TOKEN = new RegExp(String.raw`${STRING}|(?<![\w.])([A-Za-z_]\w*)((?:${STEP})*)`, 'gs');
const KEYWORDS = new Set('and or not in is if else true false none True False None recursive as loop self'.split(' '));
/** The part of a statement that names things rather than reads them. */
const HEAD = /^\{%[-+]?\s*(?:for\s.*?\sin\b|set\s[^=]*|(?:macro|block|filter|call)\b.*|\w+)/s;

export function guardReferences(source: string): Guarded {
  const names = new Set<string>();
  let [line, counted] = [1, 0];
  const text = source.replaceAll(TAG, (whole, tag: string | undefined, start: number) => {
    if (tag === undefined) return whole;
    line += source.slice(counted, start).split('\n').length - 1;
    counted = start;
    const headLength = HEAD.exec(tag)?.[0].length ?? 0;
    return tag.replaceAll(TOKEN, (token, name: string | undefined, steps: string, offset: number) => {
      if (name === undefined || KEYWORDS.has(name)) return token;
      const [before, after] = [tag.slice(0, offset), tag.slice(offset + token.length)];
      const isFilterOrTest = /(\||\bis|\bis\s+not)\s*$/.test(before);
      if (isFilterOrTest || /^\s*(\(|=(?!=))/.test(after)) return token;
      names.add(name);
      if (offset < headLength) return token;
      for (const [inner] of steps.matchAll(/(?<=\[)[A-Za-z_]\w*/g)) names.add(inner);
      const isOptional = /^\s*(\|\s*(default|d)\b|is\s+(not\s+)?(un)?defined\b)/.test(after);
      const fallback = isOptional ? '__undefined' : `(${JSON.stringify(token)}|__missing(${line}))`;
      const prefixes = prefixesOf(name, steps);
      return `(${prefixes.at(-1)} if ${prefixes.join(' is defined and ')} is defined else ${fallback})`;
    });
  });
  return { text, names: [...names] };
}

function prefixesOf(name: string, steps: string): string[] {
  // Jinja reads `item.0` as `item[0]`, and MiniJinja does not.
  const parts = (steps.match(new RegExp(STEP, 'gs')) ?? []).map((part) => part.replace(/^\.(\d+)$/, '[$1]'));
  return [name, ...parts.map((_, index) => `${name}${parts.slice(0, index + 1).join('')}`)];
}
