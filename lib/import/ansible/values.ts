import { isMapping, UnsafeText, VaultText, WholeFloat } from '../../document/ansible-values.ts';
import type { SecretSource } from '../../document/fields.ts';
import { entriesInOrder, objectInOrder } from '../../document/key-order.ts';
import { isTemplate } from '../../playbook/template/jinja.ts';
import { decodeLogin, keyOfVault, sharedStandIn, vaultSource } from '../secrets.ts';
import type { Variable } from './model.ts';
import { passwordInUrl } from './passwords.ts';

export interface Carrying {
  /** Whether plain text under this key is a password. */
  isPassword(key: string): boolean;
  /** Adds a secret to `secretVars`, and gives its name there. */
  nameSecret(source: SecretSource, key: string): string;
}

/** A variable's value, written so that a template gets from the inventory what it got from Ansible. */
export function carryValue(name: string, { value: place, typed, vault }: Variable, carrying: Carrying): unknown {
  const reference = (source: SecretSource, key: string, filter = ''): string =>
    `{{ ${carrying.nameSecret(source, key)}${filter} }}`;
  const standIn = (key: string, text: string, reason: string): SecretSource =>
    sharedStandIn(place, text, key.toUpperCase().replaceAll(/^\d|\W/g, '_'), reason);
  const encrypted = (key: string, text: string): SecretSource =>
    vaultSource(text) ?? standIn(key, text, 'it is encrypted, and damaged');

  const carryText = (key: string, text: string, isLiteral: boolean): string => {
    const written = (part: string): string => (isLiteral ? part.replaceAll(/\{+[%#]|\{\{+/g, "{{ '$&' }}") : part);
    if (place.origin.source.keepSecrets || /^(yes|no|true|false|)$/i.test(text)) return written(text);
    const isPassword = carrying.isPassword(key) || /PRIVATE KEY-----/.test(text);
    if (isPassword && (isLiteral || !isTemplate(text))) return reference(standIn(key, text, NOT_PRINTED), key);
    const { before = '', password, after = '' } = passwordInUrl(text) ?? {};
    if (!password || (!isLiteral && isTemplate(password))) return written(text);
    const source = standIn(`${key}_password`, decodeLogin(password), NOT_PRINTED);
    return written(before) + reference(source, `${key}_password`, ' | urlencode') + carryText(key, after, isLiteral);
  };
  const carry = (key: string, data: unknown): unknown => {
    if (data instanceof VaultText) return reference(encrypted(key, data.encrypted), key);
    if (data instanceof UnsafeText) return carryText(key, data.text, true);
    if (typeof data === 'string') return carryText(key, data, false);
    if (typeof data === 'number' && carrying.isPassword(key) && !place.origin.source.keepSecrets)
      return carryText(key, String(data), true);
    if (typeof data === 'number' || data instanceof WholeFloat) return carryNumber(data);
    if (Array.isArray(data)) return data.map((item) => carry(key, item));
    return isMapping(data)
      ? objectInOrder(entriesInOrder(data).map(([inner, item]) => [inner, carry(inner, item)]))
      : data;
  };

  if (vault === undefined || typed === null || typed === '') return carry(name, typed);
  if (holdsTemplate(typed))
    place.note(
      'a template in an encrypted file is no longer filled in',
      'Move it to "vars", and keep only the secret here.',
    );
  const isText = typeof typed === 'string' || typed instanceof UnsafeText || typed instanceof VaultText;
  return reference(encrypted(name, keyOfVault(vault, name)), name, isText ? '' : ' | from_json');
}

const NOT_PRINTED = 'passwords are printed only with --keep-secrets';

// The inventory reads a decimal as text, and so a whole number of more than 15 digits. A template gives a number.
function carryNumber(number: number | WholeFloat): number | string {
  if (typeof number === 'number' && /^-?\d{1,15}$/.test(String(number))) return number;
  return typeof number === 'number' && !Number.isFinite(number)
    ? `{{ '${String(number).replace('Infinity', 'inf').toLowerCase()}' | float }}`
    : `{{ ${number.toString()} }}`;
}

function holdsTemplate(data: unknown): boolean {
  if (typeof data === 'string') return isTemplate(data);
  return (Array.isArray(data) || isMapping(data)) && Object.values(data).some(holdsTemplate);
}
