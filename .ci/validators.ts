// For the build: compiles the schemas that every run needs, which would otherwise cost each start more than Node's own.
// By its path, so that it is the same copy as the one that the next import uses.
import { _, Ajv } from 'ajv/dist/ajv.js';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { main } from '../lib/cli/main.ts';
import { remember } from '../lib/collections.ts';
import { AJV_OPTIONS, chooseBranchesByType, usedSchemas, validatorOf } from '../lib/document/validator.ts';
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
  const ajv = new Ajv({ ...AJV_OPTIONS, inlineRefs: false, code: { source: true, formats: _`formats` } });
  // Parts that differ only in their words for people share one function, which makes the code half as large.
  const ids = new Map<string, string>();
  const idOf = (part: object): string => {
    const rules = Object.fromEntries(Object.entries(part).filter(([keyword]) => isRule(keyword)));
    return remember(ids, JSON.stringify(rules), () => {
      const id = `part${ids.size}`;
      ajv.addSchema(rules, id);
      return id;
    });
  };
  const isRule = (keyword: string): boolean => Boolean(ajv.getKeyword(keyword));
  const share = (part: object): object => ({ $ref: idOf(part) });
  const used = usedSchemas().map((json) => ({ json, id: idOf(chooseBranchesByType(JSON.parse(json), share)) }));
  return `export function precompiledWith(formats) {
    const exports = {};
    ${standaloneCode(ajv, Object.fromEntries(used.map(({ id }) => [id, id])))};
    return new Map([${used.map(({ json, id }) => `[${JSON.stringify(json)}, exports.${id}]`).join(',\n')}]);
  }`;
}
