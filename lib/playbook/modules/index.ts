import { assertModule } from './own/assert.ts';
import { blockModule } from './own/block.ts';
import { commandModule } from './own/command.ts';
import { directoryModule } from './own/directory.ts';
import { fileModule } from './own/file.ts';
import { modprobeModule } from './own/kernel-module.ts';
import { lineModule } from './own/line.ts';
import { linkModule } from './own/link.ts';
import { packageModule } from './own/package.ts';
import { reboot } from './own/reboot.ts';
import { serviceModule } from './own/service.ts';
import { sysctlModule } from './own/sysctl.ts';
import { templateModule } from './own/template.ts';
import { userModule } from './own/user.ts';
import { waitFor } from './own/wait-for.ts';

/** provision's own. */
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
