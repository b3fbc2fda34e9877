// A kernel module that is loaded or not, whatever happens at boot. kernel-module.ts takes its records back.
import { NodeError } from '../errors.ts';
import { probe } from '../remote/probe.ts';
import { commandLine, shellScript } from '../remote/quote.ts';
import { oneStep } from './one-step.ts';
import { type Resource, unknownUntil } from './resource.ts';
import { type Setting, settingResource } from './setting.ts';

export function loadedModule(module: string, loaded: boolean, params: string[]): Resource {
  const setting: Setting<{ loaded: boolean; says: string }> = {
    kind: 'kernel-module',
    idOf: (name) => `kernel-module:${name.replaceAll('-', '_')}`,
    read: (name) =>
      probe(shellScript('lib/resources/shell/read-module.sh', name), (output) => ({
        loaded: ['loaded', 'built in'].includes(output.trim()),
        says: output.trim(),
      })),
    change(name, live) {
      if (live.loaded === loaded) return undefined;
      const [message, remedy] = obstaclesTo(name)[live.says] ?? [];
      if (message) return unknownUntil(new NodeError(message, { remedy }));
      const [load, unload] = [
        commandLine('modprobe', '--', name, ...params),
        commandLine('modprobe', '--remove', '--', name),
      ];
      // Something may have begun to use it, and a module too many does no harm.
      const scripts = loaded ? { script: load, undo: `${unload} || true` } : { script: unload, undo: load };
      return oneStep(loaded ? 'load' : 'unload', name, scripts, (loaded && params.join(' ')) || undefined);
    },
  };
  return { ...settingResource(setting, module, { loaded }, {}), intent: params.join(' ') };
}

function obstaclesTo(name: string): Record<string, [message: string, remedy: string]> {
  return {
    'built in': [`${name} is built into its kernel, and cannot be unloaded`, 'Leave the step out.'],
    'no modprobe': [
      `its modprobe is missing or broken, so ${name} cannot be loaded`,
      'Install the package kmod in an earlier step.',
    ],
    unknown: [
      `Module ${name} not found in its kernel`,
      'Check the name with `modinfo`, or install the package that brings it in an earlier step.',
    ],
  };
}
