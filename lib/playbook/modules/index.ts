import { assertModule, waitFor } from './checks.ts';
import { commandModule } from './command.ts';
import { blockModule, lineModule } from './edits.ts';
import { directoryModule, fileModule, linkModule, templateModule } from './files.ts';
import { reboot } from './reboot.ts';
import { modprobeModule, packageModule, serviceModule, sysctlModule, userModule } from './system.ts';

export const MODULES = [
  fileModule,
  directoryModule,
  linkModule,
  templateModule,
  lineModule,
  blockModule,
  packageModule,
  serviceModule,
  sysctlModule,
  modprobeModule,
  userModule,
  commandModule,
  waitFor,
  assertModule,
  reboot,
];
