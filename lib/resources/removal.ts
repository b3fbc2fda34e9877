import { NodeError } from '../errors.ts';
import type { Probe } from '../remote/probe.ts';
import { type BlockMemo, removeBlock } from './block.ts';
import { type CommandMemo, removeCommand } from './command.ts';
import { type FileMemo, removeFile } from './file.ts';
import { type LineMemo, removeLine } from './line.ts';
import type { Difference, Json } from './resource.ts';
import { removeService, type ServiceMemo } from './service.ts';
import { removeSetting, type SettingMemo } from './setting.ts';
import { SETTINGS } from './settings.ts';
import { removeSysctl, type SysctlMemo } from './sysctl.ts';

/** How to take back a resource that no task wants any more, from what the node remembers of it. */
export function lookForRemoval(kind: string, memo: Json): Probe<Difference> {
  switch (kind) {
    case 'file':
      return removeFile(memo as FileMemo);
    case 'block':
      return removeBlock(memo as BlockMemo);
    case 'command':
      return removeCommand(memo as CommandMemo);
    case 'service':
      return removeService(memo as ServiceMemo);
    case 'sysctl':
      return removeSysctl(memo as SysctlMemo);
    case 'line':
      return removeLine(memo as LineMemo);
    case 'package':
      return {
        scripts: [],
        parse: () => ({ action: 'keep', summary: 'packages are not rolled back', operations: [] }),
      };
    default:
      if (SETTINGS[kind]) return removeSetting(SETTINGS[kind], memo as SettingMemo);
      throw new NodeError(`it holds a resource of the kind "${kind}", which this release cannot remove`, {
        remedy: 'Upgrade provision.',
      });
  }
}
