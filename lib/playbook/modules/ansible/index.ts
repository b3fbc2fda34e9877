import type { Module } from '../module.ts';
import { COMMAND_MODULES } from './commands/index.ts';
import { FILE_MODULES } from './files/index.ts';
import { FLOW_MODULES } from './flow/index.ts';
import { PACKAGE_MODULES } from './packages/index.ts';
import { SYSTEM_MODULES } from './system/index.ts';

/** The modules with Ansible's meanings, by subject. */
export const ANSIBLE_MODULES = {
  'Files and downloads': FILE_MODULES,
  'Packages and facts': PACKAGE_MODULES,
  'Services and the system': SYSTEM_MODULES,
  Commands: COMMAND_MODULES,
  'Variables and checks': FLOW_MODULES,
};

const ALL: Module[] = Object.values(ANSIBLE_MODULES).flat();

/** By its short name, or its full one. */
export function ansibleModuleCalled(typed: string): Module | undefined {
  const [, prefix, word = typed] = /^(\w+\.\w+)\.(\w+)$/.exec(typed) ?? [];
  return ALL.find(
    ({ name, aliases, collection }) =>
      (name === word || aliases?.includes(word)) &&
      // Ansible still finds a module that has moved to a collection under its old name.
      [undefined, 'ansible.builtin', 'ansible.legacy', collection].includes(prefix),
  );
}

export function ansibleModuleNames(): string[] {
  return ALL.map(({ name }) => name);
}
