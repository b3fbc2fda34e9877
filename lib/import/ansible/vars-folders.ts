import { readdirSync, statSync } from 'node:fs';
import { extname, join } from 'node:path';
import { remember } from '../../collections.ts';
import { readSource } from '../../document/text-file.ts';
import { isVaulted, openVault } from '../../document/vault.ts';
import { attempt, causeOf, InputError } from '../../errors.ts';
import type { Source } from '../source.ts';
import { openYaml } from './documents.ts';
import type { Variables } from './model.ts';

const EXTENSIONS = ['', '.yml', '.yaml', '.json'];

/** A group_vars or host_vars folder. */
export class VarsFolder {
  readonly #source: Source;
  readonly #path: string;
  readonly #unread: Set<string>;
  readonly #variables = new Map<string, Variables>();

  constructor(source: Source, path: string) {
    this.#source = source;
    this.#path = path;
    this.#unread = new Set(namesIn(path));
  }

  /** Of `web`, `web.yml`, `web.yaml` and `web.json`, only the first counts. */
  of(owner: string): Variables {
    return remember(this.#variables, owner, () => {
      const name = EXTENSIONS.map((extension) => owner + extension).find((each) => this.#unread.delete(each));
      return new Map(
        name === undefined ? [] : filesAt(join(this.#path, name)).flatMap((file) => [...this.#read(file)]),
      );
    });
  }

  noteUnread(): void {
    for (const name of this.#unread)
      this.#source.notes.push({
        place: join(this.#path, name),
        message: `not carried over: ${name} belongs to no group or host, or another file of that name comes first`,
        remedy: 'If a playbook makes such a group with group_by, add it to "groups" with these variables.',
      });
  }

  #read(file: string): Variables {
    const text = readSource(file);
    if (isVaulted(text) && !this.#canOpen(text, file)) return new Map();
    const yaml = openYaml(this.#source, file, text);
    return yaml.variablesAt(yaml.top);
  }

  #canOpen(text: string, file: string): boolean {
    try {
      openVault(text, file);
      return true;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const { message, remedy } of error.problems)
        this.#source.notes.push({
          place: file,
          message: 'not carried over: the file is encrypted',
          remedy: `The names of its variables are needed, but ${message}. ${remedy}`,
        });
      return false;
    }
  }
}

/** The entries of a folder in order, without hidden files and backups. Anything else has none. */
export function namesIn(path: string): string[] {
  try {
    return isFolder(path)
      ? readdirSync(path)
          .filter((name) => !/^\.|~$/.test(name))
          .toSorted()
      : [];
  } catch (error) {
    throw new InputError({ place: path, message: `cannot be read: ${causeOf(error)}` });
  }
}

export function isFolder(path: string): boolean {
  return attempt(() => statSync(path).isDirectory()) ?? false;
}

function filesAt(path: string): string[] {
  if (!isFolder(path)) return [path];
  return namesIn(path)
    .map((name) => join(path, name))
    .filter((inner) => (isFolder(inner) ? [''] : EXTENSIONS).includes(extname(inner)))
    .flatMap(filesAt);
}
