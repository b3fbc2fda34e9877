import { NodeError } from '../../errors.ts';
import { probe } from '../../remote/probe.ts';
import { commandLine } from '../../remote/quote.ts';
import { type Resource, unknownUntil } from '../resource.ts';
import { type Setting, settingKind, settingResource } from '../setting.ts';

export const UNKNOWN_PACKAGE = 'not present';

const select = (name: string, selection: string): string =>
  `${commandLine('echo', name, selection)} | dpkg --set-selections`;

const setting: Setting<{ selection: string }> = {
  kind: 'dpkg-selection',
  idOf: (name) => `dpkg-selection:${name}`,
  read: (name) =>
    probe(`${commandLine('dpkg', '--get-selections', name)} 2>/dev/null || true`, (output) => ({
      selection: output.split(/\s+/)[1] ?? UNKNOWN_PACKAGE,
    })),
  change(name, live, { selection = live.selection }, isUndoing) {
    if (selection === live.selection) return undefined;
    if (live.selection === UNKNOWN_PACKAGE) {
      const message = `Failed to find package '${name}' to perform selection '${selection}'.`;
      return isUndoing ? undefined : unknownUntil(new NodeError(message, { remedy: 'Install it first.' }));
    }
    const [script, undo] = [select(name, selection), select(name, live.selection)];
    const summary = `${live.selection} to ${selection}`;
    return {
      action: 'set',
      summary,
      operations: [{ type: 'step', label: `mark ${name} as ${selection}`, script, undo }],
    };
  },
};

export const selectionKind = settingKind(setting);

/** What dpkg is to do with a package, such as "hold". */
export function dpkgSelection(name: string, selection: string): Resource {
  return settingResource(setting, name, { selection }, {});
}
