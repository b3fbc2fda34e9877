import { quote } from '../../../../remote/quote.ts';

const PART = /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)|([^\s'"\\]+)|(\s+)|(.)/gs;

/** Splits a command as a shell would, without expanding anything. Undefined if a quote is left open. */
export function splitWords(command: string): string[] | undefined {
  const words: (string | undefined)[] = [undefined];
  for (const [, single, double, escaped, bare, space, stray] of command.matchAll(PART)) {
    if (stray) return undefined;
    if (space) words.push(undefined);
    else words.push((words.pop() ?? '') + (single ?? double?.replaceAll(/\\(["\\])/g, '$1') ?? escaped ?? bare));
  }
  return words.filter((word) => word !== undefined);
}

/** One shell word in which a leading `~` and the environment variables that are set take their values. */
export function expanding(word: string): string {
  const parts = word.split(/(^~(?=\/|$)|\$[A-Za-z_]\w*|\$\{[A-Za-z_]\w*\})/);
  const expanded = parts.map((part, index) => {
    if (index % 2 === 0) return part && quote(part);
    return part === '~' ? '"$HOME"' : `"\${${part.replaceAll(/\W/g, '')}-${part.replaceAll(/[$}]/g, '\\$&')}}"`;
  });
  return expanded.join('') || "''";
}
