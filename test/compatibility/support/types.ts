import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { scratchFolder } from '../../support/scratch.ts';
import { TODAY } from './releases.ts';

/** The types that a checkout exports, each with arguments if it needs them, and its functions. */
export async function exportedNames(checkout) {
  const read = (file) => readFileSync(join(checkout, file), 'utf8');
  const source = ['lib/index.ts', 'lib/api/tasks.ts', 'lib/api/deprecated.ts'].map(read).join('\n');
  const listed = [...source.matchAll(/^export (type )?\{([^}]*)\}/gm)].flatMap(([, areAllTypes, names]) =>
    [...names.matchAll(areAllTypes ? /(\w+)/g : /type (?:\w+ as )?(\w+)/g)].map(([, name]) => name),
  );
  const declared = [...source.matchAll(/^export (?:interface|type) (\w+)/gm)].map(([, name]) => name);
  const { stdout: generic } = await execa('grep', ['-rhoP', '^export (interface|type) \\K\\w+(?=<)', 'lib'], {
    cwd: checkout,
    lines: true,
  });
  const library = await import(join(checkout, 'dist/library.js'));
  return {
    types: [...listed, ...declared].toSorted().map((name) => (generic.includes(name) ? `${name}<any>` : name)),
    functions: Object.keys(library).filter((name) => typeof library[name] === 'function'),
  };
}

/** Type-checks the site's programs against a checkout, and has the compiler spell out the fields of these names. */
export async function typeFields(checkout, site, { types, functions }) {
  const lists = [
    ...types.map((type) => `Fields<library.${type}, '${type.replace(/<.*/, '')}', [1, 2, 3]>`),
    ...functions.map((name) => `ArgumentFields<typeof library.${name}, '${name}'>`),
  ];
  const folder = scratchFolder({
    'package.json': '{ "type": "module" }',
    'lists.ts': [
      "import type * as library from 'provision';",
      "import type { ArgumentFields, Fields } from './fields.js';",
      'declare function spell<T extends string>(): `${T}`[];',
      ...lists.map((list, index) => `export const list${index} = spell<${list}>();`),
    ].join('\n'),
  });
  cpSync(join(TODAY, 'test/compatibility/support/fields.d.ts'), join(folder, 'fields.d.ts'));
  for (const name of ['program.ts', 'greeting.ts']) cpSync(join(site, name), join(folder, name));
  const compilerOptions = {
    noEmit: false,
    declaration: true,
    emitDeclarationOnly: true,
    noErrorTruncation: true,
    rootDir: '/',
    outDir: 'out',
    typeRoots: [join(checkout, 'node_modules/@types')],
    paths: { provision: [join(checkout, 'lib/index.ts')] },
  };
  const config = { extends: join(checkout, 'tsconfig.json'), compilerOptions, include: ['*.ts'] };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(config));
  await execa(join(TODAY, 'node_modules/.bin/tsc'), ['--project', folder]);
  const spelled = readFileSync(join(folder, 'out', folder, 'lists.d.ts'), 'utf8');
  return [...new Set([...spelled.matchAll(/"([^"]+)"/g)].map(([, line]) => line))].toSorted();
}
