import { NodeError } from '../errors.ts';
import { probe } from '../remote/probe.ts';
import { commandLine, shellScript } from '../remote/quote.ts';
import { absentFile, file } from './file.ts';
import type { Relations, Resource } from './resource.ts';
import { type Setting, settingKind, settingResource } from './setting.ts';

type ModuleState = { loaded: boolean; exists: boolean; hasModprobe: boolean };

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
      loaded: output.trim() === 'loaded',
      exists: output.trim() !== 'unknown',
      hasModprobe: output.trim() !== 'no modprobe',
    })),
  change(name, live, { loaded }) {
    if (loaded === live.loaded) return undefined;
    const [load, unload] = [commandLine('modprobe', '--', name), commandLine('modprobe', '--remove', '--', name)];
    const action = loaded ? 'load' : 'unload';
    return {
      action,
      operations: [
        {
          type: 'step',
          label: `${action} ${name}`,
          script: loaded ? load : unload,
          // Something may have begun to use it, and a module too many does no harm.
          undo: loaded ? `${unload} || true` : load,
        },
      ],
      unmet: unmetFor(name, live),
    };
  },
};

export const kernelModuleKind = settingKind(kernelModuleSetting);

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
