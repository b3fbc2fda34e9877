import { distance } from 'fastest-levenshtein';

const MAX_LISTED = 12;

/** "Did you mean ...?" for the nearest candidate, or else the choices. */
export function suggest(typed: string, candidates: readonly string[]): string | undefined {
  const fold = (text: string): string => text.toLowerCase().replaceAll(/[-_\s]/g, '');
  const word = fold(typed);
  const [nearest] = candidates
    .map((candidate) => ({ candidate, cost: distance(word, fold(candidate)) }))
    .toSorted((a, b) => a.cost - b.cost);
  if (!nearest) return undefined;
  if (nearest.cost <= Math.max(word.length > 3 ? 2 : 1, Math.floor(word.length / 3))) {
    return `Did you mean "${nearest.candidate}"?`;
  }
  const more = candidates.length > MAX_LISTED ? ', ...' : '.';
  return `Choose from: ${candidates.slice(0, MAX_LISTED).join(', ')}${more}`;
}
