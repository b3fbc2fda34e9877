import { readdirSync, statSync } from 'node:fs';
import { dirname, extname, join } from 'node:path';
import { remember } from '../../collections.ts';
import { parseYamlStream } from '../../document/parse.ts';
import { readSource } from '../../document/text-file.ts';
import { causeOf, InputError } from '../../errors.ts';
import { templates } from '../templates.ts';
import type { Source } from '../source.ts';
import { openDocument, type Value } from '../value.ts';
import type { Model, Variables } from './model.ts';

const EXTENSIONS = ['', '.yml', '.yaml', '.json'];

/** A host as a play sees it. */
export interface HostView {
  name: string;
  place: Value;
  /** With "_" for "-", as Ansible wants them. */
  groups: string[];
  /** The first of these variables that is set. */
  get: (...names: string[]) => Value;
  names(): string[];
}

/** Applies Ansible's order of precedence, with group_vars and host_vars from beside the inventory. */
export function viewsOf(model: Model, source: Source): HostView[] {
  const loaded = new Map<string, Variables>();
  const filed = (folder: string, name: string): Variables =>
    remember(loaded, `${folder}/${name}`, () => readVariables(source, join(dirname(source.file), folder), name));
  return [...model.hosts.values()].map((host) => {
    const groups = model.groupsOf(host);
    const layers = [
      ...groups.map(({ variables }) => variables),
      ...groups.map(({ name }) => filed('group_vars', name)),
      host.variables,
      filed('host_vars', host.name),
    ].filter(({ size }) => size > 0);
    const find = (name: string): Value | undefined => layers.findLast((layer) => layer.has(name))?.get(name);
    const own = new Map([
      ['inventory_hostname', host.name],
      ['inventory_hostname_short', host.name.split('.')[0]],
    ]);
    const expand = templates((name) => own.get(name) ?? find(name)?.data);
    return {
      name: host.name,
      place: host.place,
      groups: groups.map(({ name }) => name.toLowerCase().replaceAll('-', '_')),
      get: (...names) =>
        names
          .map(find)
          .find((value) => value?.exists)
          ?.expandedBy(expand) ?? host.place.nothing(),
      names: () => layers.flatMap((layer) => [...layer.keys()]),
    };
  });
}

function readVariables(source: Source, folder: string, name: string): Variables {
  const files =
    name.includes('/') || name.startsWith('.')
      ? []
      : EXTENSIONS.flatMap((extension) => filesAt(join(folder, name + extension)));
  return new Map(
    files.flatMap((file) => {
      const text = readSource(file);
      if (!text.startsWith('$ANSIBLE_VAULT'))
        return openDocument(source, parseYamlStream(text, file, { foreign: true })[0]).entries();
      source.notes.push({
        place: file,
        message: 'not carried over: the file is encrypted',
        remedy: 'Look in it for SSH and proxy settings.',
      });
      return [];
    }),
  );
}

function filesAt(path: string): string[] {
  let names: string[];
  try {
    const found = statSync(path, { throwIfNoEntry: false });
    if (!found?.isDirectory()) return found ? [path] : [];
    names = readdirSync(path).filter((name) => !/^\.|~$/.test(name) && EXTENSIONS.includes(extname(name)));
  } catch (error) {
    throw new InputError({ place: path, message: `cannot be read: ${causeOf(error)}` });
  }
  return names.toSorted().flatMap((name) => filesAt(join(path, name)));
}
