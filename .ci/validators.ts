// For the build: compiles the schemas that every run needs, which would otherwise cost each start more than Node's own.
import { _ } from 'ajv';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { main } from '../lib/cli/main.ts';
import { compile, usedSchemas, validatorOf } from '../lib/document/validator.ts';
import { stateSchema } from '../lib/engine/state/schema.ts';
import { packagePath } from '../lib/package-files.ts';
import { ANSIBLE_MODULES } from '../lib/playbook/modules/ansible/index.ts';
import { MODULES } from '../lib/playbook/modules/index.ts';

/** The text that takes the place of lib/document/precompiled.ts. */
export async function validatorsModule(): Promise<string> {
  process.stdout.write = () => true;
  await main(['validate', packagePath('inventory/minimal.yaml')]);
  Reflect.deleteProperty(process.stdout, 'write');
  for (const schema of [
    stateSchema,
    ...[...MODULES, ...Object.values(ANSIBLE_MODULES).flat()].flatMap(({ params }) => Object.values(params)),
  ])
    validatorOf(schema as object);
  const entries = usedSchemas().map((schema) => {
    const { ajv, validate } = compile(JSON.parse(schema), { source: true, optimize: true, formats: _`formats` });
    const body = `const module = {}; ${standaloneCode(ajv, validate)}; return module.exports;`;
    return `[${JSON.stringify(schema)}, (formats) => { ${body} }]`;
  });
  return `export const PRECOMPILED = new Map([${entries.join(',\n')}]);`;
}
