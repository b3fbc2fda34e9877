import { remember } from '../collections.ts';
import type { Findings } from '../document/document.ts';
import type { SecretSource } from '../document/fields.ts';
import { formatPath, type Path } from '../document/shape.ts';
import { decodeText, readUserFile } from '../document/text-file.ts';
import { causeOf, InputError, type Problem } from '../errors.ts';
import { resolveUserPath } from '../paths.ts';
import { RELATIVE_PATHS } from './unreadable.ts';
import { checkVaultSecret, readVaultSecret } from './vault-secret.ts';

/** A reference to a secret. Only a command that needs the value resolves it. */
export interface Secret {
  /** Its path in the inventory. */
  name: string;
  place: string;
  folder: string;
  source: SecretSource;
}

export function secretAt(findings: Findings, path: Path, source: SecretSource, folder: string): Secret {
  if (typeof source === 'string' && /^(\$\{\w+\}|\$[A-Z_]{4,}|\{\{.*\}\})$/.test(source))
    findings.warn(path, 'this looks like a variable, but is used as it is typed', 'Write { env: NAME }.');
  if (typeof source === 'object' && typeof source.vault === 'string') checkVaultSecret(findings, path, source.vault);
  return { name: formatPath(path), place: findings.placeOf(path), folder, source };
}

export const PLACEHOLDER_PREFIX = 'SECRET.';

/** Stands in for the value in `render` and under `--skip-secrets`. No escaping changes it. */
export function placeholderFor({ name }: Secret): string {
  return `${PLACEHOLDER_PREFIX}${name.replaceAll(/[^\w.]+/g, '_')}`;
}

export function isPlaceholder(value: string): boolean {
  return value.startsWith(PLACEHOLDER_PREFIX);
}

/** The value, if it can be had without reading a file or running a command. */
export function valueAtHand({ source }: Secret): string | undefined {
  return typeof source === 'string' ? source : source.env && process.env[source.env];
}

/** Resolves each source once, one after another since a command may prompt, and reports all failures together. */
export async function resolveSecrets(secrets: Secret[]): Promise<Map<Secret, string>> {
  const values = new Map<Secret, string>();
  const bySource = new Map<string, Promise<string | undefined>>();
  const problems: Problem[] = [];
  for (const secret of secrets) {
    const value = await remember(bySource, keyOf(secret), () =>
      resolve(secret).catch((error) => void problems.push({ place: secret.place, ...error.problems[0] })),
    );
    values.set(secret, value ?? '');
  }
  if (problems.length > 0) throw new InputError(...problems);
  return values;
}

// Files in two folders may both say `file: password.txt`.
function keyOf({ source, folder }: Secret): string {
  return JSON.stringify([source, folder]);
}

async function resolve({ source, folder, place }: Secret): Promise<string> {
  if (typeof source === 'string') return source;
  if (source.vault !== undefined) return readVaultSecret(source.vault, folder, place) || failAsEmpty();
  if (source.env !== undefined) {
    return (
      process.env[source.env] ||
      fail(
        `the environment variable ${source.env} is not set, or empty`,
        `Export ${source.env} before running provision.`,
      )
    );
  }
  const text =
    source.file === undefined
      ? await runCommand(source.command ?? [], folder)
      : readSecretFile(resolveUserPath(source.file, folder));
  if (text.includes('\uFFFD')) fail('the secret is not UTF-8 text', 'Save it as UTF-8.');
  return text.replace(/(\r?\n)+$/, '') || failAsEmpty();
}

function failAsEmpty(): never {
  return fail('the secret is empty', 'An empty secret is never taken to mean "none": fill it, or delete the key.');
}

function readSecretFile(file: string): string {
  try {
    return decodeText(readUserFile(file));
  } catch (error) {
    return fail(`cannot read ${file}: ${causeOf(error)}`, RELATIVE_PATHS);
  }
}

async function runCommand([program = '', ...args]: string[], cwd: string): Promise<string> {
  if ([program, ...args].join('').includes('\0')) fail('the command holds a NUL character', 'Remove it.');
  const { execa } = await import('execa');
  const result = await execa(program.startsWith('~/') ? resolveUserPath(program, cwd) : program, args, {
    cwd,
    reject: false,
    stdin: 'ignore',
    stripFinalNewline: false,
    timeout: 120_000,
  });
  if (!result.failed) return result.stdout;
  if (result.code === 'ENOENT')
    return fail(
      `the program ${program} was not found`,
      'Install it, or write the command as a list: [PROGRAM, ARG...].',
    );
  const outcome = result.timedOut
    ? 'did not finish within 120 s'
    : `failed (${result.exitCode ?? result.code ?? result.signal})`;
  return fail(
    `${program} ${outcome}${result.stderr ? `: ${result.stderr.trim()}` : ''}`,
    'Run the command by hand; it must print the secret and exit 0.',
  );
}

function fail(message: string, remedy: string): never {
  throw new InputError({ message, remedy });
}
