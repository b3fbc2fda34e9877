import { isMapping, UnsafeText, VaultText, WholeFloat } from '../document/ansible-values.ts';
import { readAnsibleYaml } from '../document/ansible-yaml.ts';
import type { Findings } from '../document/document.ts';
import { entriesInOrder } from '../document/key-order.ts';
import type { Path } from '../document/shape.ts';
import { openVault, parseVault } from '../document/vault.ts';
import { InputError } from '../errors.ts';
import { resolveUserPath } from '../paths.ts';

/** Text is given exactly, line breaks included. Any other value of a file is given as JSON. */
export function readVaultSecret(vault: string | { file: string; key: string }, folder: string, place: string): string {
  if (typeof vault === 'string') return openVault(vault, place).toString();
  const file = resolveUserPath(vault.file, folder);
  const { value } = readAnsibleYaml(file);
  if (isMapping(value) && Object.hasOwn(value, vault.key)) return textOf(value[vault.key]) ?? jsonOf(value[vault.key]);
  throw new InputError({
    place,
    message: `${file} has no variable ${vault.key}`,
    remedy: '`ansible-vault view` shows what it holds.',
  });
}

/** Damage shows without the password, so `validate` can tell. */
export function checkVaultSecret(findings: Findings, path: Path, text: string): void {
  try {
    parseVault(text, '');
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    for (const { message, remedy } of error.problems) findings.error([...path, 'vault'], message, remedy);
  }
}

function textOf(value: unknown): string | undefined {
  if (value instanceof VaultText) return value.text();
  if (value instanceof UnsafeText) return value.text;
  return typeof value === 'string' ? value : undefined;
}

function jsonOf(value: unknown): string {
  if (value instanceof WholeFloat) return value.toString();
  if (Array.isArray(value)) return `[${value.map(jsonOf).join(', ')}]`;
  if (!isMapping(value)) return JSON.stringify(textOf(value) ?? value);
  const pairs = entriesInOrder(value).map(([key, item]) => `${JSON.stringify(key)}: ${jsonOf(item)}`);
  return `{${pairs.join(', ')}}`;
}
