// Reads text as a schema wants it, whether it was typed in a file or came out of a template.
import { branchOf, type Shape } from './shape.ts';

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
  const word = source.trim().toLowerCase();
  if (branchOf(shape, 'boolean') && Object.hasOwn(BOOLEANS, word)) return BOOLEANS[word];
  if (branchOf(shape, 'integer') && /^[+-]?\d+$/.test(word)) return Number(word);
  const text = branchOf(shape, 'string');
  if (text?.verbatim) return source;
  if (text?.aliases && Object.hasOwn(text.aliases, word)) return text.aliases[word];
  return text?.enum?.find((choice) => choice.toLowerCase() === word) ?? source.trim();
}
