import { readdirSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { choice, flag, integer, list } from '../../../../document/fields.ts';
import { isFolder, readVariableFile } from '../../../read/ansible/variable-files.ts';
import { mergeVariables, type Variables } from '../../../read/variables.ts';
import { LazyRecord } from '../../../template/values/lazy.ts';
import { defineModule, type ModuleContext } from '../../module.ts';
import { oneLine, pattern, type Values } from '../../params.ts';

const params = {
  file: oneLine,
  name: oneLine,
  dir: oneLine,
  depth: integer(0, 1000),
  files_matching: pattern,
  ignore_files: list(pattern),
  extensions: list(oneLine),
  ignore_unknown_extensions: flag(),
  hash_behaviour: choice(['replace']),
};

export const includeVars = defineModule({
  name: 'include_vars',
  summary: 'Reads variables from a file, or from the files of a folder.',
  params,
  shorthand: 'file',
  isReadOnly: true,
  isOnController: true,
  setsVariables: 'any',
  build(values, context) {
    const { file, dir, name } = values;
    const { source, refuse, scope } = context;
    if ((file === undefined) === (dir === undefined)) refuse(undefined, 'expected either "file" or "dir"');
    const paths = file === undefined ? filesIn(source('dir', dir ?? '', 'vars', existing), values, context) : [file];
    const all = mergeVariables(...paths.map((path) => source('file', path, 'vars', readVariableFile)));
    const variables = name === undefined ? all : under(name, all);
    const ansible_facts = new LazyRecord(
      () => [...variables.keys()],
      (key) => [variables.get(key) ?? []].flat().map((variable) => scope.valueOf(key, variable))[0],
    );
    const ansible_included_var_files = paths.map((path) => context.find(path, 'vars'));
    return {
      result: { ansible_facts, ansible_included_var_files },
      variables: { layer: 'included', values: variables },
    };
  },
});

function under(name: string, all: Variables): Variables {
  const value = Object.fromEntries([...all].map(([key, variable]) => [key, variable.value]));
  const [first] = all.values();
  return new Map([
    [
      name,
      { value, place: first?.place ?? (() => name), isSecret: [...all.values()].some(({ isSecret }) => isSecret) },
    ],
  ]);
}

function existing(folder: string): string {
  readdirSync(folder);
  return folder;
}

// By the whole path of its folder first, and then by its own name.
function orderOf(name: string): string {
  return `${name.slice(0, Math.max(name.lastIndexOf('/'), 0))}\0${basename(name)}`;
}

function filesIn(folder: string, values: Values<typeof params>, { refuse }: ModuleContext): string[] {
  const { depth = 0, files_matching = '', ignore_files = [], extensions = ['yaml', 'yml', 'json'] } = values;
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => !isFolder(join(folder, name)) && (depth === 0 || name.split('/').length <= depth))
    .filter(
      (name) =>
        new RegExp(files_matching).test(basename(name)) &&
        !ignore_files.some((one) => new RegExp(`${one}$`).test(basename(name))),
    )
    .toSorted((a, b) => (orderOf(a) < orderOf(b) ? -1 : 1));
  const stranger = names.find((name) => !extensions.includes(extname(name).slice(1)));
  if (stranger && !values.ignore_unknown_extensions)
    refuse('dir', `${stranger} is no file of variables`, 'Add `ignore_unknown_extensions: true`.');
  return names.filter((name) => extensions.includes(extname(name).slice(1))).map((name) => join(folder, name));
}
