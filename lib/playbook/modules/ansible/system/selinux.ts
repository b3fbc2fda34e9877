import { choice, flag } from '../../../../document/fields.ts';
import { NodeError } from '../../../../errors.ts';
import { allProbes, mapProbe, probe } from '../../../../remote/probe.ts';
import { commandLine, quote } from '../../../../remote/quote.ts';
import { readFile } from '../../../../resources/file-content.ts';
import { oneStep } from '../../../../resources/one-step.ts';
import { type Resource, unknownUntil } from '../../../../resources/resource.ts';
import { inTurn, undoable } from '../../../../resources/undoable.ts';
import { defineModule, SLOT } from '../../module.ts';
import { alias, matching, nodePath, required } from '../../params.ts';
import { editText } from '../edit-text.ts';
import { linesOf, textOf } from './lines.ts';
import { withProgram } from './missing-program.ts';

const readMode = probe('getenforce 2>/dev/null || true', (output) => output.trim().toLowerCase() || 'disabled');

export const selinux = defineModule({
  name: 'selinux',
  collection: 'ansible.posix',
  summary: 'Sets the mode and the policy of SELinux, now as far as the kernel allows, and after a reboot.',
  differences: ['It uses getenforce and setenforce, since nodes need no Python library.'],
  params: {
    state: required(choice(['enforcing', 'permissive', 'disabled'])),
    policy: matching(/^\w[\w.-]*$/, 'the name of a policy'),
    configfile: alias(nodePath, 'conf', 'file'),
    update_kernel_param: flag(),
  },
  build({ state, policy, configfile = '/etc/selinux/config', update_kernel_param }, context) {
    const isEnabled = state !== 'disabled';
    if (isEnabled && !policy) context.refuse('state', 'this needs a "policy"', 'Add one, such as targeted.');
    const edit = (text: string | undefined): string => {
      if (text !== undefined)
        return withValue(policy ? withValue(text, 'SELINUXTYPE', policy) : text, 'SELINUX', state);
      throw new NodeError(`Unable to find file ${configfile}`, {
        remedy: "Install SELinux's policy in an earlier step.",
      });
    };
    return {
      resources: [
        ...(policy ? [installedPolicy(policy, configfile)] : []),
        ...editText(configfile, edit, {}, context).resources,
        runningMode(state === 'enforcing' ? state : 'permissive'),
        ...(update_kernel_param ? [kernelParameter(isEnabled)] : []),
      ],
      placement: { slot: SLOT.scripts },
      afterwards: mapProbe(allProbes([readMode, readFile(configfile)]), ([mode, file]) => ({
        state,
        configfile,
        policy: valueIn(String(file?.content), 'SELINUXTYPE') ?? null,
        reboot_required: (mode !== 'disabled') !== isEnabled,
      })),
    };
  },
});

export function withValue(text: string, key: string, value: string): string {
  const present = valueIn(text, key);
  if (present === value) return text;
  const lines = linesOf(text).map((line) => (line.startsWith(`${key}=`) ? `${key}=${value}` : line));
  return textOf(present === undefined ? [...lines, `${key}=${value}`] : lines);
}

function valueIn(text: string, key: string): string | undefined {
  return new RegExp(`^${key}=(.*)`, 'm').exec(text)?.[1]?.trim();
}

// A node does not boot with a policy that it lacks.
function installedPolicy(policy: string, configfile: string): Resource {
  const folder = `/etc/selinux/${policy}/policy`;
  const test = probe(`[ -e ${quote(folder)} ] || echo missing`, Boolean);
  const error = new NodeError(`Policy ${policy} does not exist in /etc/selinux/`, {
    remedy: 'Install it in an earlier step.',
  });
  const look = mapProbe(allProbes([test, readFile(configfile)]), ([isMissing, file]) =>
    isMissing && valueIn(String(file?.content), 'SELINUXTYPE') !== policy ? unknownUntil(error) : undefined,
  );
  return undoable({
    id: 'selinux-policy',
    name: 'SELinux policy',
    request: { policy },
    watches: [folder],
    look: () => look,
  });
}

// Only a reboot switches SELinux itself on or off.
function runningMode(wanted: string): Resource {
  const set = (mode: string): string => commandLine('setenforce', mode === 'enforcing' ? 1 : 0);
  const look = mapProbe(readMode, (live) => {
    if (live === wanted || live === 'disabled') return undefined;
    const difference = oneStep(
      'set',
      "SELinux's mode",
      { script: set(wanted), undo: set(live) },
      `${live} to ${wanted}`,
    );
    return { ...difference, disruptive: wanted === 'enforcing', hitless: true };
  });
  return undoable({ id: 'selinux-mode', name: 'SELinux mode', request: { wanted }, look: () => look });
}

function kernelParameter(isEnabled: boolean): Resource {
  const set = (kernel: string, on: boolean): string =>
    commandLine('grubby', `--update-kernel=${kernel}`, on ? '--remove-args' : '--args', 'selinux=0');
  const look = withProgram(['grubby', 'grubby'], 'grubby --info=ALL', (output) => {
    const entries = [...output.matchAll(/^kernel="?(.*?)"?\nargs="(.*)"$/gm)];
    const others = entries.flatMap(([, kernel = '', args = '']) =>
      args.split(' ').includes('selinux=0') === isEnabled ? kernel : [],
    );
    if (others.length === 0) return undefined;
    const undo = inTurn((others.length === entries.length ? ['ALL'] : others).map((kernel) => set(kernel, !isEnabled)));
    return oneStep(isEnabled ? 'remove' : 'add', 'selinux=0', { script: set('ALL', isEnabled), undo });
  });
  return undoable({
    id: 'selinux-parameter',
    name: 'kernel parameter selinux=0',
    request: { isEnabled },
    look: () => look,
  });
}
