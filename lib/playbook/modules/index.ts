import { assertKind, waitFor } from './checks.ts';
import { commandKind } from './command.ts';
import { blockKind, lineKind } from './edits.ts';
import { directoryKind, fileKind, linkKind, templateKind } from './files.ts';
import { reboot } from './reboot.ts';
import { kernelModuleKind, packageKind, serviceKind, sysctlKind, userKind } from './system.ts';

export const MODULES = [
  fileKind,
  directoryKind,
  linkKind,
  templateKind,
  lineKind,
  blockKind,
  packageKind,
  serviceKind,
  sysctlKind,
  kernelModuleKind,
  userKind,
  commandKind,
  waitFor,
  assertKind,
  reboot,
];
