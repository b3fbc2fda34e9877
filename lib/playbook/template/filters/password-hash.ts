import { createHash } from 'node:crypto';
import { encrypt } from 'unixcrypt';
import { remember } from '../../../collections.ts';
import { fail } from '../error.ts';
import { spend, surroundings } from '../rendering.ts';
import { textOf } from '../values/print.ts';
import { type Library, takes } from '../values/signature.ts';
import { asInteger, asText, isTruthy } from '../values/value.ts';

/** The rounds are Ansible's. They take a second or two, so each hash is made once. */
const SCHEMES = new Map([
  ['sha256', { id: 5, rounds: 535_000 }],
  ['sha512', { id: 6, rounds: 656_000 }],
]);
const hashes = new Map<string, string>();

export const PASSWORD_FILTERS: Library = {
  password_hash: takes(
    'password hashtype? salt? salt_size? rounds?',
    (password, type = 'sha512', salt = null, size = null, rounds = null) =>
      passwordHash(
        asText(password),
        asText(type),
        isTruthy(salt) ? textOf(salt) : saltOfNode().slice(0, asInteger(size ?? 16n)),
        isTruthy(rounds) ? asInteger(rounds) : undefined,
      ),
  ),
};

export function passwordHash(password: string, type: string, salt: string, given?: number): string {
  const scheme =
    SCHEMES.get(type.replace(/_crypt$/, '')) ??
    fail(`the hash ${type} is not supported`, 'Use sha512 or sha256, or give the finished hash.');
  const rounds = given ?? scheme.rounds;
  if (rounds < 1000 || rounds > 5_000_000) fail('expected 1,000 to 5,000,000 rounds');
  if (!/^[./\dA-Za-z]{1,16}$/.test(salt)) fail('expected a salt of at most 16 letters, digits, dots and slashes');
  if (password.length > 4096) fail('expected a password of at most 4,096 characters');
  // crypt leaves out its own default.
  const setting = `$${scheme.id}$${rounds === 5000 ? '' : `rounds=${rounds}$`}${salt}`;
  return remember(hashes, `${setting} ${password}`, () => {
    spend(rounds / 10);
    return encrypt(password, setting);
  });
}

/** A random salt would change the password at each run. One made from the password would help to guess it. */
function saltOfNode(): string {
  return createHash('sha256').update(surroundings().nodeName()).digest('base64').replaceAll('+', '.');
}
