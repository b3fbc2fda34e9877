import { isUtf8 } from 'node:buffer';
import { unique } from '../collections.ts';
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

export function strictest(a: Sensitivity, b: Sensitivity): Sensitivity {
  return a === true || b === true || unique([...(a || []), ...(b || [])]);
}

/** Returns the function that hides these values, in each form that they take in files, URLs and scripts. */
export function valueMask(secrets: string[]): (text: string) => string {
  // Masking a very short secret everywhere would give it away and leave nothing readable.
  const forms = unique(secrets.filter(({ length }) => length >= 4).flatMap(formsOf)).toSorted(
    (a, b) => b.length - a.length,
  );
  return (text) => forms.reduce((masked, form) => masked.replaceAll(form, MASK), text);
}

function formsOf(secret: string): string[] {
  const encoded = encodeURIComponent(String(Buffer.from(secret)));
  const strictly = encoded.replaceAll(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`);
  return [
    secret,
    ...[encoded, strictly].flatMap((form) => [form, form.replaceAll('%', '%%')]),
    JSON.stringify(secret).slice(1, -1),
    secret.replaceAll("'", `'\\''`),
    Buffer.from(secret).toString('base64'),
    ...[0, 1, 2]
      .map((offset) => base64Within(Buffer.from(secret).subarray(offset)))
      .filter(({ length }) => length >= 8),
    // Programs quote a key line by line.
    ...secret.split(/\s*\n\s*/).filter((line) => line.length >= 8 && !line.startsWith('-----')),
  ];
}

// Inside a longer text, only whole groups of three bytes come out the same whatever surrounds them.
function base64Within(bytes: Buffer): string {
  return bytes.toString('base64', 0, bytes.length - (bytes.length % 3));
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
