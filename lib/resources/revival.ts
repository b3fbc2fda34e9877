import { isDeepStrictEqual } from 'node:util';
import { NodeError } from '../errors.ts';
import { type BlockMemo, block, blockIn } from './block.ts';
import { type CommandMemo, command } from './command.ts';
import { absentFile, type FileMemo, file } from './file.ts';
import { type LineMemo, reviveLine } from './line.ts';
import { strictest } from './masking.ts';
import type { FileContent, Json, Relations, Resource } from './resource.ts';
import { type ServiceMemo, service } from './service.ts';
import { reviveSetting, type SettingMemo } from './setting.ts';
import { SETTINGS } from './settings.ts';
import { reviveSysctl, type SysctlMemo } from './sysctl.ts';

export interface Past extends Relations {
  kind: string;
  memo: Json;
  /** Whether the node has this resource today, too. */
  exists: boolean;
  /** What the node remembers of it today. */
  today?: Json;
  /** The earlier version of a file, if one of the runs that are taken back changed it. */
  backupOf: (path: string) => FileContent | undefined;
  /** Whether one of those runs created the file. */
  wasMissing: (path: string) => boolean;
}

/** A resource as it once was, from what the node remembers. Undefined when there is nothing to bring back. */
export function revive({ kind, memo, exists, today, backupOf, wasMissing, ...relations }: Past): Resource | undefined {
  switch (kind) {
    case 'file': {
      const { path, summary, isAbsent } = memo as FileMemo;
      const sensitive = strictest((memo as FileMemo).sensitive, (today as FileMemo | undefined)?.sensitive ?? false);
      const backup = backupOf(path);
      if (wasMissing(path) || (isAbsent && !backup && !isDeepStrictEqual(memo, today)))
        return absentFile({ path, sensitive, ...relations });
      return backup && file({ path, sensitive, summary, ...backup, ...relations });
    }
    case 'block': {
      const { path, marker, sensitive, section } = memo as BlockMemo;
      const backup = backupOf(path);
      const content = backup && blockIn(String(backup.content), { path, marker });
      return content === undefined
        ? undefined
        : block({ path, marker, sensitive, section, content, mode: backup?.mode, ...relations });
    }
    case 'service': {
      const { unit, stopsHitless } = memo as ServiceMemo;
      return exists ? undefined : service({ unit, disruptive: true, hitless: true, stopsHitless, ...relations });
    }
    case 'sysctl':
      return reviveSysctl(memo as SysctlMemo, relations);
    case 'command':
      return exists ? undefined : command({ ...(memo as CommandMemo), undoesOnRemoval: true, ...relations });
    case 'line': {
      const backup = backupOf((memo as LineMemo).path);
      return backup && reviveLine(memo as LineMemo, today as LineMemo | undefined, backup, relations);
    }
    case 'package':
      return undefined;
    default:
      if (SETTINGS[kind]) {
        return isDeepStrictEqual(memo, today)
          ? undefined
          : reviveSetting(SETTINGS[kind], memo as SettingMemo, today as SettingMemo | undefined, relations);
      }
      throw new NodeError(`it held a resource of the kind "${kind}", which this release cannot bring back`, {
        remedy: 'Upgrade provision.',
      });
  }
}
