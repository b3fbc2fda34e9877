import { choice, flag } from '../../../../document/fields.ts';
import { kernelSetting } from '../../../../resources/kernel-setting.ts';
import { defineModule, SLOT } from '../../module.ts';
import { alias, matching, nodePath, required } from '../../params.ts';
import { editText } from '../edit-text.ts';
import { linesOf, textOf } from './lines.ts';

export const sysctl = defineModule({
  name: 'sysctl',
  collection: 'ansible.posix',
  summary: 'Keeps a kernel setting in a file, and gives it to the running kernel.',
  differences: [
    'With `ignoreerrors`, a key that the kernel lacks is a change only when the file changes, so that a second run finds nothing.',
    '`reload` passes over other keys of the file that the kernel lacks, since they are not the fault of this step.',
  ],
  params: {
    name: required(matching(/^(?!.*(\.\.|\/\/))\w[^\s=\0]*$/, 'a key such as net.ipv4.ip_forward'), 'key'),
    value: alias(matching(/^[^\0\r\n]*$/, 'a value on one line'), 'val'),
    state: choice(['present', 'absent']),
    reload: flag(),
    sysctl_set: flag(),
    ignoreerrors: flag(),
    sysctl_file: nodePath,
  },
  build(
    { name: key, state, reload = true, sysctl_set, ignoreerrors, sysctl_file: path = '/etc/sysctl.conf', ...rest },
    context,
  ) {
    const value =
      state === 'absent'
        ? undefined
        : asNumber(rest.value || context.refuse('value', 'it has no "value"', 'Add one, or say `state: absent`.'));
    const file = editText(path, (text) => withSetting(text, key, value), {}, context);
    if (!reload && !sysctl_set) return file;
    const loads = reload ? { path, isEdited: (text: string) => withSetting(text, key, value) !== text } : undefined;
    return {
      ...file,
      // After its own file, a missing key would pass for one that an earlier change may bring.
      resources: [kernelSetting({ key, value, mayBeMissing: ignoreerrors, loads }), ...file.resources],
      placement: { slot: SLOT.scripts },
    };
  },
});

/** A change rewrites the whole file as Ansible does: without blanks around "=", and with the first line of each key. */
export function withSetting(text: string | undefined, key: string, value: string | undefined): string | undefined {
  const lines = linesOf(text).map((raw) => {
    const line = raw.trim();
    const [, name, setting] = /^(?![#;])(.*?)\s*=\s*(.*)$/.exec(line) ?? [];
    return { line, name, setting };
  });
  if (lines.findLast(({ name }) => name === key)?.setting === value) return text;
  const seen = new Set<string>();
  const rewritten = [...lines, { line: '', name: key, setting: value }].flatMap(({ line, name, setting }) => {
    if (name === undefined) return line;
    const wanted = name === key ? value : setting;
    if (seen.has(name) || wanted === undefined) return [];
    seen.add(name);
    return `${name}=${wanted}`;
  });
  return textOf(rewritten);
}

function asNumber(value: string): string {
  if (/^(y|yes|on|t|true)$/i.test(value)) return '1';
  return /^(n|no|off|f|false)$/i.test(value) ? '0' : value;
}
