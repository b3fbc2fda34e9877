import { randomInt } from 'node:crypto';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { causeOf } from '../../errors.ts';
import { resolveUserPath } from '../../paths.ts';
import { fail } from '../template/error.ts';
import { passwordHash } from '../template/filters/password-hash.ts';
import { spend } from '../template/rendering.ts';
import { type Draw, seeded } from '../template/values/random.ts';
import type { LookupPlugin } from './lookup.ts';
import { readText } from './search.ts';
import { integerIn, optionsOf, splitOptions, textIn } from './terms.ts';

const USUAL = { length: 20, chars: ['ascii_letters', 'digits', '.,:-_'], encrypt: null, seed: null };
const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const LETTERS = LOWER + LOWER.toUpperCase();
const DIGITS = '0123456789';
const SETS = new Map([
  ['ascii_letters', LETTERS],
  ['ascii_lowercase', LOWER],
  ['ascii_uppercase', LOWER.toUpperCase()],
  ['digits', DIGITS],
  ['hexdigits', `${DIGITS}abcdefABCDEF`],
  ['octdigits', DIGITS.slice(0, 8)],
  ['punctuation', '!#$%&()*+,-./:;<=>?@[\\]^_`{|}~'],
]);

/** The file is as Ansible writes it: the password, and ` salt=` with the salt of its hash. */
export const password: LookupPlugin = (terms, given, context) =>
  terms.map(splitOptions).map(([path, inline]) => {
    const { length, chars, encrypt, seed } = optionsOf(USUAL, given, inline);
    const file = resolveUserPath(path, context.folders.at(-1) ?? '.');
    const isKept = file !== '/dev/null';
    const stored = isKept && existsSync(file) ? readText(file, context).trimEnd() : undefined;
    const secure: Draw = (limit) => (context.isApplying ? BigInt(randomInt(Number(limit))) : context.unknown());
    const [, old, oldSalt] = stored === undefined ? [] : (/^(.*?)(?: salt=(\S+)(?: ident=\S+)?)?$/s.exec(stored) ?? []);
    const word = old ?? drawn(lettersIn(chars), integerIn(length), seed === null ? secure : seeded(textIn(seed)));
    const salt = oldSalt ?? (encrypt ? drawn(`${LETTERS}${DIGITS}./`, 16, secure) : '');
    const result = encrypt ? passwordHash(word, textIn(encrypt), salt) : word;
    if (isKept && context.isApplying && (old === undefined || (salt && !oldSalt)))
      save(file, salt ? `${word} salt=${salt}` : word);
    context.markSecret(word);
    context.markSecret(result);
    return result;
  });

function lettersIn(option: unknown): string {
  // In text, two commas stand for the comma itself.
  const parts = Array.isArray(option)
    ? option.map(textIn)
    : [textIn(option).includes(',,') ? ',' : '', ...textIn(option).split(',')];
  if (parts.some((part) => /^(printable|whitespace)$/.test(part))) fail('white space in a password is not supported');
  const letters = parts.map((part) => SETS.get(part) ?? part).join('');
  return letters.replaceAll(/["']/g, '') || fail('chars is empty');
}

function drawn(letters: string, length: number, draw: Draw): string {
  spend(length);
  const choices = Array.from(letters);
  return Array.from({ length }, () => choices[Number(draw(BigInt(choices.length)))]).join('');
}

function save(file: string, content: string): void {
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, `${content}\n`, { mode: 0o600 });
  } catch (error) {
    fail(`cannot write ${file}: ${causeOf(error)}`, 'Name a file that you may write.');
  }
}
