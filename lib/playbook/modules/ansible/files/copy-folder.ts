import { posix } from 'node:path';
import { allProbes, type Probe, probe } from '../../../../remote/probe.ts';
import { shellScript } from '../../../../remote/quote.ts';
import { absentFile } from '../../../../resources/file.ts';
import { directory, link } from '../../../../resources/path.ts';
import type { Resource } from '../../../../resources/resource.ts';
import { effectsOf } from '../../files.ts';
import { failure, type ModuleContext, question, SLOT, type Work } from '../../module.ts';
import { normalPath } from '../../params.ts';
import { newFolders } from './coming.ts';
import { LABELS } from './labels.ts';
import type { Item } from './local-source.ts';
import { type Found, lookAt, nothingAt } from './look-at.ts';
import { type Destination, fileResources } from './put-file.ts';

/** A `src` that ends with a slash stands for what is in the folder. Each file is compared, shown and undone by itself. */
export function copyFolder(
  src: string,
  given: Item[],
  options: Destination,
  context: ModuleContext,
  mode?: number,
): Work {
  const label = Object.keys(LABELS).find((key) => options[key as keyof Destination]);
  if (label) return failure(`"${label}" cannot be set on all of a folder. Set it on each file with the file module.`);
  const name = posix.basename(src);
  const items: Item[] = src.endsWith('/')
    ? given
    : [{ type: 'directory', name, mode }, ...given.map((item) => ({ ...item, name: `${name}/${item.name}` }))];
  const dest = normalPath(options.dest);
  const paths = items.map((item) => posix.join(dest, item.name));
  return question(allProbes([lookAt(dest), allProbes(paths.map(lookAt))]), {
    about: [dest, ...paths],
    isGuess: options.force !== false,
    assume: [nothingAt(dest), paths.map(nothingAt)] as [Found, Found[]],
    next([top, found], coming) {
      const attributes = { ...options, mode: options.directory_mode };
      const above = top.own ? [] : newFolders([...top.missingFolders, dest], attributes, context.user, coming);
      const blocked = found.find(({ own }, index) => own?.type === 'directory' && items[index]?.type !== 'directory');
      if (blocked) return failure(`${blocked.path} is a directory`);
      const resources = items.flatMap((item, index) => resourcesFor(item, found[index] as Found, options, context));
      return {
        resources: [...above, ...resources],
        placement: { slot: SLOT.files },
        result: () => ({ dest: posix.join(dest, '/'), src }),
      };
    },
  });
}

/** What is in a folder of the node. The content of its files stays there. */
export function nodeItems(folder: string, follows: boolean): Probe<Item[]> {
  const script = shellScript('lib/playbook/modules/ansible/files/shell/list-folder.sh', folder, follows ? '-L' : '-P');
  return probe(script, (output) => {
    const [listing = '', sums = ''] = output.split('\0\0');
    const digests = new Map(sums.split('\0').map((line) => [line.slice(68), line.slice(0, 64)]));
    return [...listing.matchAll(/(\w) (\d+) (\d+) ([^\0]+)\0>([^\0]*)/g)].map(
      ([, type, bits = '', size, name = '', target = '']): Item => {
        const [mode, path] = [Number.parseInt(bits, 8), posix.join(folder, name)];
        if (type !== 'f') return type === 'd' ? { type: 'directory', name, mode } : { type: 'link', name, target };
        const bulk = { on: 'node', path, size: Number(size), digest: digests.get(name) ?? '' } as const;
        return { type: 'file', name, mode, content: Buffer.alloc(0), bulk, summary: `from ${path}` };
      },
    );
  });
}

function resourcesFor(item: Item, found: Found, options: Destination, context: ModuleContext): Resource[] {
  const { path, own } = found;
  const { owner, group, remote_src, directory_mode } = options;
  if (item.type === 'directory') {
    if (own) return remote_src && (owner || group) ? [directory({ path, owner, group })] : [];
    const mode = directory_mode ?? (item.mode === undefined ? undefined : (): number => item.mode ?? 0);
    return newFolders([path], { owner, group, mode }, context.user, []);
  }
  if (own && options.force === false) return [];
  if (item.type === 'link')
    return [
      ...(own?.type === 'file' ? [absentFile({ path })] : []),
      link({ path, target: item.target, notify: effectsOf(path) }),
    ];
  // On the node, Ansible copies the modes along, and gives `mode` only to the folder itself.
  return fileResources(item, found, { ...options, follow: false, ...(remote_src && { mode: 'preserve' }) }, context)
    .resources;
}
