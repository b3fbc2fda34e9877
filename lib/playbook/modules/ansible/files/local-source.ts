// The controller's files that a step names.
import {
  accessSync,
  closeSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { isVaulted, openVault } from '../../../../document/vault.ts';
import { attempt } from '../../../../errors.ts';
import { localFile } from '../../../../resources/local-file.ts';
import type { ModuleContext } from '../../module.ts';
import type { Source } from './put-file.ts';

/** Something in a folder that is copied. `name` is its path below that folder. */
export type Item = { name: string } & (
  | { type: 'directory'; mode?: number }
  | { type: 'link'; target: string }
  | ({ type: 'file' } & Source)
);

/** The file or folder that `src` names. It is an error at that key if there is none. */
export function localPath(src: string, context: ModuleContext): string {
  return context.source('src', src, 'files', (found) => {
    accessSync(found);
    return found;
  });
}

export function localSource(path: string, decrypts: boolean): Source & { name: string } {
  const source = { ...localFile(path), name: basename(path), mode: statSync(path).mode & 0o7777 };
  const content = source.bulk && decrypts && startsVaulted(path) ? readFileSync(path) : source.content;
  if (!decrypts || !isVaulted(content)) return source;
  return { ...source, content: openVault(content, path), bulk: undefined, isSecret: true };
}

/** Folders come before what is in them. A link stays one if it is broken, or leads back to a folder above it. */
export function localItems(folder: string, follows: boolean, decrypts: boolean, above: string[] = []): Item[] {
  const chain = [...above, realpathSync(folder)];
  return readdirSync(folder, { withFileTypes: true })
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry): Item[] => {
      const { name } = entry;
      const path = join(folder, name);
      const followed = attempt(() => statSync(path));
      if (entry.isSymbolicLink() && (!follows || !followed || chain.includes(realpathSync(path))))
        return [{ type: 'link', name, target: readlinkSync(path) }];
      if (!followed?.isDirectory()) return [{ type: 'file', ...localSource(path, decrypts) }];
      const inside = localItems(path, follows, decrypts, chain);
      return [{ type: 'directory', name }, ...inside.map((item) => ({ ...item, name: `${name}/${item.name}` }))];
    });
}

function startsVaulted(path: string): boolean {
  const start = Buffer.alloc(32);
  const descriptor = openSync(path, 'r');
  try {
    readSync(descriptor, start);
    return isVaulted(start);
  } finally {
    closeSync(descriptor);
  }
}
