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
