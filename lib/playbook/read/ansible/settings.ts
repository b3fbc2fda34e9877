// Where roles are looked for: Ansible's environment variables, ansible.cfg, and its defaults.
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readSource } from '../../../document/text-file.ts';
import type { Problem } from '../../../errors.ts';
import { resolveUserPath } from '../../../paths.ts';

export interface Settings {
  rolesPath: string[];
  collectionsPath: string[];
  vaultPasswordFile: string | undefined;
  warnings: Problem[];
}

// These change what a playbook means.
const NOT_OBEYED = /^(hash_behaviour *= *merge|jinja2_extensions|private_role_vars *= *(true|yes|1))/i;

export function readSettings(playbookFolder: string): Settings {
  const { ANSIBLE_CONFIG, ANSIBLE_ROLES_PATH, ANSIBLE_COLLECTIONS_PATH } = process.env;
  const file = [
    ANSIBLE_CONFIG,
    'ansible.cfg',
    join(playbookFolder, 'ansible.cfg'),
    '~/.ansible.cfg',
    '/etc/ansible/ansible.cfg',
  ]
    .flatMap((path) => (path ? resolveUserPath(path, '.') : []))
    .find(existsSync);
  const lines = file ? readSource(file).split(/\r?\n/) : [];
  const valueOf = (key: string): string | undefined =>
    lines.map((line) => new RegExp(`^${key}s?\\s*[=:]\\s*(.*?)(\\s+;.*)?\\s*$`).exec(line)?.[1]).find(Boolean);
  const pathsOf = (fromEnvironment: string | undefined, key: string, usual: string): string[] =>
    (fromEnvironment || valueOf(key) || usual)
      .split(':')
      .map((path) => resolveUserPath(path, fromEnvironment || !file ? resolve() : dirname(file)));
  return {
    rolesPath: pathsOf(
      ANSIBLE_ROLES_PATH,
      'roles_path',
      '~/.ansible/roles:/usr/share/ansible/roles:/etc/ansible/roles',
    ),
    collectionsPath: pathsOf(
      ANSIBLE_COLLECTIONS_PATH,
      'collections_path',
      '~/.ansible/collections:/usr/share/ansible/collections',
    ),
    vaultPasswordFile: valueOf('vault_password_file') && pathsOf(undefined, 'vault_password_file', '')[0],
    warnings: lines.flatMap((line, index) =>
      NOT_OBEYED.test(line)
        ? {
            place: `${file}:${index + 1}`,
            message: 'this has no effect, so variables may differ from those that Ansible sees',
          }
        : [],
    ),
  };
}
