import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Options } from './options.ts';
import { roleTrials } from './roles.ts';
import { targetTrials } from './targets/select.ts';
import type { Trial } from './trial.ts';

export function trialsOf(options: Options): Trial[] {
  if (options.roles) return roleTrials(resolve(options.roles), options.names, options.vars);
  if (options.targets) return targetTrials(resolve(options.targets), options.names, options.vars);
  return options.names.map((name) => playbookTrial(name, options));
}

export function playbookTrial(name: string, { rolesPath, vars }: Options): Trial {
  const playbook = resolve(name);
  if (!existsSync(playbook)) throw new Error(`There is no playbook ${playbook}.`);
  const before = `${playbook.replace(/\.ya?ml$/, '')}.before.sh`;
  const text = readFileSync(playbook, 'utf8');
  // An edit of the playbook next to this one should not make Ansible run again.
  const isAnother = (path: string) =>
    path !== playbook &&
    !text.includes('import_playbook') &&
    /\.ya?ml$/.test(path) &&
    /^[- ] hosts:/m.test(readFileSync(path, 'utf8'));
  const folder = dirname(playbook);
  const neighbours = readdirSync(folder).map((entry) => join(folder, entry));
  return {
    name: basename(name),
    playbook,
    rolesPath,
    vars,
    before: existsSync(before) ? readFileSync(before, 'utf8') : undefined,
    sources: [...neighbours.filter((path) => !isAnother(path) && !path.endsWith('.before.sh')), ...rolesPath],
  };
}
