import { NodeError } from '../errors.ts';
import { probe } from '../remote/probe.ts';
import { commandLine, shellScript } from '../remote/quote.ts';
import { absentFile, file } from './file.ts';
import { type Relations, type Resource, unknownUntil } from './resource.ts';
import { type Setting, settingKind, settingResource } from './setting.ts';

type ModuleState = {
  loaded: boolean;
  exists: boolean;
  hasModprobe: boolean;
  isBuiltIn: boolean;
  /** The line of modprobe's configuration that keeps it from being loaded. */
  blockedBy: string | undefined;
};

/** A kernel module that is loaded now and after a reboot, or neither. */
export function kernelModule({
  name,
  absent,
  ...relations
}: Relations & { name: string; absent?: boolean }): Resource[] {
  const path = `/etc/modules-load.d/provision-${name}.conf`;
  return [
    absent ? absentFile({ path, ...relations }) : file({ path, content: `${name}\n`, ...relations }),
    settingResource(kernelModuleSetting, name, { loaded: !absent }, relations),
  ];
}

const kernelModuleSetting: Setting<ModuleState> = {
  kind: 'kernel-module',
  idOf: (name) => `kernel-module:${name.replaceAll('-', '_')}`,
  read: (name) =>
    probe(shellScript('lib/resources/shell/read-module.sh', name), (output) => ({
      loaded: ['loaded', 'built in'].includes(output.trim()),
      isBuiltIn: output.trim() === 'built in',
      blockedBy: /^blocked (.*\S)/.exec(output)?.[1],
      exists: output.trim() !== 'unknown',
      hasModprobe: output.trim() !== 'no modprobe',
    })),
  change(name, live, { loaded }, isUndoing) {
    if (loaded === live.loaded) return undefined;
    // With operations, the plan would take the module's own file for an earlier change that may bring it.
    const obstacle = isUndoing ? undefined : (unmetFor(name, live) ?? obstacleTo(name, live));
    if (obstacle) return unknownUntil(obstacle);
    const [load, unload] = [commandLine('modprobe', '--', name), commandLine('modprobe', '--remove', '--', name)];
    // Something may have begun to use it, and a module too many does no harm.
    const takeBack = `${unload} || true`;
    const action = loaded ? 'load' : 'unload';
    return {
      action,
      summary: isUndoing && !loaded ? 'unless it is in use' : undefined,
      operations: [
        {
          type: 'step',
          label: `${action} ${name}`,
          script: loaded ? load : isUndoing ? takeBack : unload,
          undo: loaded ? takeBack : load,
        },
      ],
      unmet: unmetFor(name, live),
    };
  },
};

export const kernelModuleKind = settingKind(kernelModuleSetting);

function obstacleTo(name: string, { isBuiltIn, blockedBy }: ModuleState): NodeError | undefined {
  if (isBuiltIn)
    return new NodeError(`${name} is built into its kernel, and cannot be unloaded`, { remedy: 'Leave the step out.' });
  if (!blockedBy) return undefined;
  return new NodeError(`modprobe's configuration has "${blockedBy}", so ${name} would not be loaded at boot`, {
    remedy: 'Remove that line in an earlier step. It is in /etc/modprobe.d, /usr/lib/modprobe.d or /proc/cmdline.',
  });
}

function unmetFor(name: string, { exists, hasModprobe }: ModuleState): NodeError | undefined {
  if (!hasModprobe) {
    return new NodeError(`its modprobe is missing or broken, so ${name} cannot be loaded`, {
      remedy: 'Install the package kmod in an earlier step.',
    });
  }
  return exists
    ? undefined
    : new NodeError(`its kernel has no module ${name}`, {
        remedy: 'Check the name with `modinfo`, or install the package that brings it in an earlier step.',
      });
}
