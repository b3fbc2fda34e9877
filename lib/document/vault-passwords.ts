import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { parse } from 'node:path';
import { causeOf, InputError } from '../errors.ts';
import { resolveUserPath } from '../paths.ts';
import { readUserFile } from './text-file.ts';

interface PasswordFile {
  label: string | undefined;
  file: string;
  /** Kept, failure included, since a script may ask its user for something. */
  outcome?: Buffer | InputError;
}

let given: PasswordFile[] = [];
let configured = '';
let fromEnvironment: { text: string; files: PasswordFile[] } | undefined;

/** Each is `FILE` or `LABEL@FILE`. None is read before something must be decrypted. */
export function setVaultPasswordFiles(files: string[]): void {
  given = files.map(passwordFile);
  fromEnvironment = undefined;
}

/** The file that ansible.cfg names. The command line and the environment come first. */
export function configureVaultPasswordFile(file = ''): void {
  configured = file;
}

/** Those with the vault's label come first. As in Ansible, the label is a hint, and the others are tried too. */
export function* vaultPasswords(label: string | undefined): Generator<{ file: string; password: Buffer }> {
  const text = process.env.ANSIBLE_VAULT_PASSWORD_FILE || configured;
  if (fromEnvironment?.text !== text) fromEnvironment = { text, files: text ? [passwordFile(text)] : [] };
  const files = given.length > 0 ? given : fromEnvironment.files;
  for (const source of files.toSorted((a, b) => Number(b.label === label) - Number(a.label === label))) {
    source.outcome ??= readPassword(source);
    if (source.outcome instanceof InputError) throw source.outcome;
    yield { file: source.file, password: source.outcome };
  }
}

function passwordFile(text: string): PasswordFile {
  const [, label, file = text] = (!existsSync(text) && /^([^@/]+)@(.+)$/.exec(text)) || [];
  return { label, file: resolveUserPath(file, process.cwd()) };
}

function readPassword(source: PasswordFile): Buffer | InputError {
  try {
    const stats = statSync(source.file);
    const password =
      stats.isFile() && stats.mode & 0o111
        ? trimmed(runScript(source), /^[\r\n]+|[\r\n]+$/g)
        : trimmed(readUserFile(source.file), /^[\t-\r ]+|[\t-\r ]+$/g);
    if (password.length === 0) throw new Error('it is empty');
    return password;
  } catch (error) {
    return new InputError({
      place: source.file,
      message: `gives no vault password: ${causeOf(error)}`,
      remedy: 'Name a file that holds the password and is not executable, or an executable one that prints it.',
    });
  }
}

// By Ansible's convention, a script named *-client is told which password is wanted.
function runScript({ file, label = 'default' }: PasswordFile): Buffer {
  const args = parse(file).name.endsWith('-client') ? ['--vault-id', label] : [];
  // Without "#!" the system would hand the file to a shell, whose complaint would quote the password.
  if (!/^(#!|.ELF|\xCF\xFA\xED\xFE|\xCA\xFE\xBA\xBE)/.test(startOf(file)))
    throw new Error('it is executable, but is no program and does not start with "#!"');
  const { error, status, signal, stdout } = spawnSync(file, args, { stdio: ['inherit', 'pipe', 'inherit'] });
  if (error) throw new Error(`it cannot be run: ${causeOf(error)}`);
  if (status !== 0) throw new Error(`it was run and failed (${status ?? signal})`);
  return stdout;
}

function startOf(file: string): string {
  return readUserFile(file).toString('latin1', 0, 4);
}

// A password is bytes, in whatever encoding.
function trimmed(bytes: Buffer, ends: RegExp): Buffer {
  return Buffer.from(bytes.toString('latin1').replaceAll(ends, ''), 'latin1');
}
