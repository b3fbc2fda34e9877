import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { packagesOf } from './roles.ts';

export const USAGE = `Usage:
  npm run compare -- PLAYBOOK...
  npm run compare -- --roles DIR [NAME...]
  npm run compare -- --targets DIR [NAME...]
Options: --nodes N, --packages a,b, --roles-path DIR, --var k=v, --ignore REGEX, --rollback, --no-python, --fresh,
--only-ansible, --against PLAYBOOK. docs/lab.md explains them.`;

const [text, flag, texts] = [{ type: 'string' }, { type: 'boolean' }, { type: 'string', multiple: true }] as const;

export function readOptions(args = process.argv.slice(2)) {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      nodes: text,
      packages: text,
      'roles-path': texts,
      var: texts,
      ignore: texts,
      roles: text,
      targets: text,
      against: text,
      rollback: flag,
      'no-python': flag,
      fresh: flag,
      'only-ansible': flag,
    },
  });
  const nodes = Number(values.nodes ?? 1);
  if (!Number.isInteger(nodes) || nodes < 1 || nodes > 7) throw new Error('--nodes takes a number from 1 to 7.');
  if (positionals.length === 0 && !values.roles && !values.targets) throw new Error(USAGE);
  return {
    ...values,
    names: positionals,
    nodes,
    packages: [...(values.packages?.split(',') ?? []), ...(values.roles ? packagesOf(positionals) : [])],
    rolesPath: (values['roles-path'] ?? []).flatMap((path) => path.split(':')).map((path) => resolve(path)),
    vars: Object.fromEntries((values.var ?? []).map(variableOf)),
    ignore: (values.ignore ?? []).map((pattern) => new RegExp(pattern)),
  };
}

export type Options = ReturnType<typeof readOptions>;

function variableOf(setting: string) {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(setting) ?? [];
  if (!name) throw new Error(`--var takes NAME=VALUE, not "${setting}".`);
  return [name, /^[[{]/.test(value) ? JSON.parse(value) : value];
}
