// Finds the places where a template names a variable, so that an import can put something else there.
const STRING = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;
const TAG = new RegExp(
  String.raw`\{%[-+]?\s*raw\s*[-+]?%\}.*?\{%[-+]?\s*endraw\s*[-+]?%\}|\{#.*?#\}|(\{\{(?:${STRING}|[^"'])*?\}\}|\{%(?:${STRING}|[^"'])*?%\})`,
  'gs',
);
const STEP = String.raw`\.\w+\b(?!\s*\()|\[(?:${STRING}|[\w.-]+)\]`;
const TOKEN = new RegExp(String.raw`${STRING}|(?<![\w.])([A-Za-z_]\w*)((?:${STEP})*)`, 'gs');
const KEYWORDS = new Set('and or not in is if else true false none True False None recursive as loop self'.split(' '));

/** A place where a template names a variable. */
export interface Reference {
  /** As it is written: `node.labels['zone']`. */
  text: string;
  name: string;
  /** What follows the name: `.labels` and `['zone']`. */
  steps: string[];
}

export function replaceReferences(source: string, replace: (reference: Reference) => string): string {
  return source.replaceAll(TAG, (whole, tag: string | undefined) => {
    if (tag === undefined) return whole;
    return tag.replaceAll(TOKEN, (text, name: string | undefined, path: string, offset: number) => {
      if (name === undefined || KEYWORDS.has(name)) return text;
      const [before, after] = [tag.slice(0, offset), tag.slice(offset + text.length)];
      const isFilterOrTest = /(\||\bis|\bis\s+not)\s*$/.test(before);
      if (isFilterOrTest || /^\s*(\(|=(?!=))/.test(after)) return text;
      const steps = path.match(new RegExp(STEP, 'gs')) ?? [];
      return replace({ text, name, steps });
    });
  });
}
