// Ansible Vault: AES-256-CTR under an HMAC, with keys from PBKDF2, written twice over in hexadecimal.
import { createDecipheriv, createHmac, pbkdf2Sync, timingSafeEqual } from 'node:crypto';
import { InputError } from '../errors.ts';
import { vaultPasswords } from './vault-passwords.ts';

export { setVaultPasswordFiles } from './vault-passwords.ts';

const MARK = '$ANSIBLE_VAULT;';

export function isVaulted(content: Buffer | string): boolean {
  return (typeof content === 'string' ? content : content.toString('latin1', 0, MARK.length)).startsWith(MARK);
}

/** Decrypts a value or a whole file. Throws an InputError for `place`. */
export function openVault(content: Buffer | string, place: string): Buffer {
  const { label, salt, signature, encrypted } = parseVault(content.toString(), place);
  const tried: string[] = [];
  for (const { file, password } of vaultPasswords(label)) {
    const keys = pbkdf2Sync(password, salt, 10_000, 80, 'sha256');
    if (timingSafeEqual(createHmac('sha256', keys.subarray(32, 64)).update(encrypted).digest(), signature)) {
      const padded = createDecipheriv('aes-256-ctr', keys.subarray(0, 32), keys.subarray(64)).update(encrypted);
      return padded.subarray(0, padded.length - (padded.at(-1) ?? 0));
    }
    tried.push(file);
  }
  const subject = `this is encrypted with Ansible Vault${label ? ` (vault id ${label})` : ''}`;
  throw new InputError(
    tried.length === 0
      ? {
          place,
          message: `${subject}, and no password was given`,
          remedy: 'Pass --vault-password-file FILE, or set ANSIBLE_VAULT_PASSWORD_FILE.',
        }
      : {
          place,
          message: `${subject}, and the password from ${tried.join(' or ')} does not open it`,
          remedy: 'Pass the right one with --vault-password-file FILE, which can be repeated.',
        },
  );
}

/** Checks the form, which needs no password. Throws an InputError for `place`. */
export function parseVault(
  text: string,
  place: string,
): { label: string | undefined; salt: Buffer; signature: Buffer; encrypted: Buffer } {
  const [header = '', ...lines] = text.trim().split(/[\r\n]+/);
  const known = /^\$ANSIBLE_VAULT;1\.[12];AES256(?:;(.+))?$/.exec(header.trim());
  if (!known)
    throw new InputError({
      place,
      message: 'the first line is not that of Ansible Vault 1.1 or 1.2',
      remedy: 'It must be $ANSIBLE_VAULT;1.1;AES256 on a line of its own. In YAML, start the value with "|".',
    });
  const [salt, signature, encrypted] = (fromHex(lines.join('').replaceAll(/\s/g, ''))?.toString() ?? '')
    .split('\n')
    .map(fromHex);
  if (!salt || signature?.length !== 32 || !encrypted || encrypted.length % 16 !== 0)
    throw new InputError({
      place,
      message: 'the text encrypted with Ansible Vault is damaged or cut short',
      remedy: 'Restore it, or encrypt it again with ansible-vault.',
    });
  return { label: known[1], salt, signature, encrypted };
}

// Buffer.from stops in silence at the first character that does not fit.
function fromHex(text: string): Buffer | undefined {
  const bytes = Buffer.from(text, 'hex');
  return bytes.length > 0 && bytes.length * 2 === text.length ? bytes : undefined;
}
