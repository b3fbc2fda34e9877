export type LineRule = {
  /** Left out, with `absent`, when only the pattern counts. */
  line?: string;
  /** The last line that matches is replaced. With `absent`, all that match are removed. */
  regexp?: string;
  /** A new line goes after, or before, the last one that matches. Default: the end. `BOF` is the start. */
  insertAfter?: string;
  insertBefore?: string;
  absent?: boolean;
};

/** A line as it once was, and where. */
export type Placed = { text: string; index: number; after?: string };

type Test = (text: string) => boolean;

/** The lines that a rule is about. */
export function concerns({ line, regexp }: LineRule): Test {
  const pattern = regexp === undefined ? undefined : new RegExp(regexp);
  return (text) => text === line || (pattern?.test(text) ?? false);
}

export function withRule(lines: string[], rule: LineRule): string[] {
  const { line = '', regexp, insertAfter, insertBefore } = rule;
  const isConcerned = concerns(rule);
  if (rule.absent) return lines.filter((text) => !isConcerned(text));
  const lastMatch = (pattern: string | undefined): number => lines.findLastIndex(concerns({ regexp: pattern }));
  const match = lastMatch(regexp);
  // A line that its own pattern does not match would otherwise replace one more match on every run.
  const isSettled = lines.includes(line) && (match === -1 || !concerns({ regexp })(line));
  if (isSettled) return lines;
  if (match !== -1) return lines.with(match, line);
  if (insertBefore === 'BOF') return [line, ...lines];
  const anchor = lastMatch(insertBefore ?? (insertAfter === 'EOF' ? undefined : insertAfter));
  return lines.toSpliced(anchor === -1 ? lines.length : anchor + (insertBefore === undefined ? 1 : 0), 0, line);
}

export function placesOf(lines: string[], isConcerned: Test): Placed[] {
  return lines.flatMap((text, index) => (isConcerned(text) ? { text, index, after: lines[index - 1] } : []));
}

/** Brings back the concerned lines as they were, and leaves what others have done to the rest. */
export function withPlaces(lines: string[], isConcerned: Test, earlier: Placed[]): string[] {
  const current = placesOf(lines, isConcerned);
  if (current.length === earlier.length) {
    const replacements = new Map(current.map(({ index }, position) => [index, earlier[position]?.text]));
    return lines.map((text, index) => replacements.get(index) ?? text);
  }
  const rest = lines.filter((text) => !isConcerned(text));
  for (const { text, index, after } of earlier) {
    const [nearest] = placesOf(rest, (other) => other === after).toSorted(
      (a, b) => Math.abs(a.index + 1 - index) - Math.abs(b.index + 1 - index),
    );
    rest.splice(nearest ? nearest.index + 1 : index, 0, text);
  }
  return rest;
}
