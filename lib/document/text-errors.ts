import type { Problem } from '../errors.ts';

/** What `provision import` writes where its source lacks a fact. */
export const FILL_IN = 'FILL_IN';

/** Damage from editors and copying that would otherwise pass as part of the text. */
export function errorInText(text: string, isUnquoted: boolean): Problem | undefined {
  if (text.includes('\uFFFD')) return { message: 'holds bytes that are not UTF-8', remedy: 'Save the file as UTF-8.' };
  if (!isUnquoted) return undefined;
  if (text === FILL_IN) return { message: `${FILL_IN} stands for a missing value`, remedy: 'Write the real one.' };
  if (/^[“”‘’„«].*[“”‘’»]$/s.test(text.trim()))
    return { message: 'typographic quotes are not quotes to YAML', remedy: 'Replace them with straight ones.' };
  if (/^[\u200B-\u200F\u2060\uFEFF]|[\u200B-\u200F\u2060\uFEFF]$/.test(text))
    return { message: 'this starts or ends with an invisible character', remedy: 'Type it again.' };
  return undefined;
}
