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

/** A place where a template names a variable. */
export interface Reference {
  /** As it is written: `node.labels['zone']`. */
  text: string;
  name: string;
  /** What follows the name: `.labels` and `['zone']`. */
  steps: string[];
  line: number;
  /** The rest of the tag. */
  after: string;
  /** It is in the head of a statement, such as the `x` of `for x in`. */
  isInHead: boolean;
}

export function guardReferences(source: string): Guarded {
  const names = new Set<string>();
  const guarded = replaceReferences(source, ({ text, name, steps, line, after, isInHead }) => {
    names.add(name);
    if (isInHead) return text;
    for (const [inner] of text.matchAll(/(?<=\[)[A-Za-z_]\w*/g)) names.add(inner);
    const isOptional = /^\s*(\|\s*(default|d)\b|is\s+(not\s+)?(un)?defined\b)/.test(after);
    const fallback = isOptional ? '__undefined' : `(${JSON.stringify(text)}|__missing(${line}))`;
    // Jinja reads `item.0` as `item[0]`, and MiniJinja does not.
    const parts = [name, ...steps.map((step) => step.replace(/^\.(\d+)$/, '[$1]'))];
    const prefixes = parts.map((_, index) => parts.slice(0, index + 1).join(''));
    return `(${prefixes.at(-1)} if ${prefixes.join(' is defined and ')} is defined else ${fallback})`;
  });
  return { text: guarded, names: [...names] };
}

export function replaceReferences(source: string, replace: (reference: Reference) => string): string {
  let [line, counted] = [1, 0];
  return source.replaceAll(TAG, (whole, tag: string | undefined, start: number) => {
    if (tag === undefined) return whole;
    line += source.slice(counted, start).split('\n').length - 1;
    counted = start;
    const headLength = HEAD.exec(tag)?.[0].length ?? 0;
    return tag.replaceAll(TOKEN, (text, name: string | undefined, path: string, offset: number) => {
      if (name === undefined || KEYWORDS.has(name)) return text;
      const [before, after] = [tag.slice(0, offset), tag.slice(offset + text.length)];
      const isFilterOrTest = /(\||\bis|\bis\s+not)\s*$/.test(before);
      if (isFilterOrTest || /^\s*(\(|=(?!=))/.test(after)) return text;
      const steps = path.match(new RegExp(STEP, 'gs')) ?? [];
      return replace({ text, name, steps, line, after, isInHead: offset < headLength });
    });
  });
}
