import { isUtf8 } from 'node:buffer';
import type { Difference } from './resource.ts';

export const MASK = '********';
const URL_LOGIN = /(?<=:\/\/)\S*@/g;

/** `true` hides the whole content. Regular expressions hide what they match, and leave the rest readable. */
export type Sensitivity = boolean | string[];

/** Hides the login in any URL. It runs to the last "@" of a word, since people type passwords unencoded. */
export function maskUrlLogins(text: string): string {
  return text.replaceAll(URL_LOGIN, `${MASK}@`);
}

/** The parts of a text that a diff would hide. */
export function secretsIn(text: string, sensitivity: Sensitivity): string[] {
  if (sensitivity === true) return [text];
  return [URL_LOGIN, ...(sensitivity || []).map((pattern) => new RegExp(pattern, 'gm'))].flatMap(
    (pattern) => text.match(pattern) ?? [],
  );
}

export function maskValues(text: string, secrets: string[]): string {
  // Masking a very short secret everywhere would give it away and leave nothing readable.
  const forms = secrets
    .filter((secret) => secret.length >= 4)
    .flatMap((secret) => [secret, encodeURIComponent(secret), encodeURIComponent(secret).replaceAll('%', '%%')])
    .toSorted((a, b) => b.length - a.length);
  return forms.reduce((masked, form) => masked.replaceAll(form, MASK), maskUrlLogins(text));
}

/** What may be shown of a change of content. Both sides are treated alike, so an old password is hidden too. */
export function showContents(
  before: Buffer,
  after: Buffer,
  sensitivity: Sensitivity,
): Pick<Difference, 'diff' | 'summary'> {
  if (before.equals(after)) return {};
  if (sensitivity === true) return { summary: 'content hidden' };
  if ([before, after].some((side) => side.includes(0) || !isUtf8(side))) {
    return { summary: `not text, ${before.length} to ${after.length} bytes` };
  }
  const mask = (side: Buffer): string =>
    (sensitivity || []).reduce(
      (text, pattern) => text.replaceAll(new RegExp(pattern, 'gm'), MASK),
      maskUrlLogins(String(side)),
    );
  const diff = { before: mask(before), after: mask(after) };
  return diff.before === diff.after ? { summary: 'only a secret differs' } : { diff };
}
