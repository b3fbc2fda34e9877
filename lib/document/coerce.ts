// Reads text as a schema wants it, whether it was typed in a file or came out of a template.
import { branchesOf, type Shape } from './shape.ts';

export const BOOLEANS: Record<string, boolean> = {
  true: true,
  yes: true,
  on: true,
  false: false,
  no: false,
  off: false,
};

/** "80" becomes a port where one is expected, and `0644` stays text where text is. */
export function coerceText(source: string, shape: Shape): unknown {
  const branch = (type: Shape['type']): Shape | undefined => branchesOf(shape).find((one) => one.type === type);
  const word = source.trim().toLowerCase();
  if (branch('boolean') && Object.hasOwn(BOOLEANS, word)) return BOOLEANS[word];
  if (branch('integer') && /^[+-]?\d+$/.test(word)) return Number(word);
  const text = branch('string');
  if (text?.verbatim) return source;
  if (text?.aliases && Object.hasOwn(text.aliases, word)) return text.aliases[word];
  return text?.enum?.find((choice) => choice.toLowerCase() === word) ?? source.trim();
}
