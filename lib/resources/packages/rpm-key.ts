import { probe } from '../../remote/probe.ts';
import { commandLine, quote } from '../../remote/quote.ts';
import type { Resource } from '../resource.ts';
import { type Setting, settingKind, settingResource } from '../setting.ts';

/** rpm names a key by the last eight digits of its id, and from version 6 on by its fingerprint. */
const packagesOf = (id: string): string =>
  `rpm -qa 'gpg-pubkey*' | ${commandLine('grep', '-iE', `^gpg-pubkey-[0-9a-f]*${id.slice(-8)}-`)}`;

const setting: Setting<{ armor: string | null }> = {
  kind: 'rpm-key',
  idOf: (id) => `rpm-key:${id.slice(-8)}`,
  read: (id) =>
    probe(`for key in $(${packagesOf(id)}); do rpm -q --queryformat '%{DESCRIPTION}\\n' "$key"; done`, (output) => ({
      armor: output.trim() || null,
    })),
  change(id, live, { armor = null }) {
    if ((armor === null) === (live.armor === null)) return undefined;
    const action = armor === null ? 'remove' : 'import';
    const [script, undo] = [becoming(id, armor), becoming(id, live.armor)];
    return { action, operations: [{ type: 'step', label: `${action} the key ${id}`, script, undo }] };
  },
};

export const rpmKeyKind = settingKind(setting);

/** A key that rpm trusts. Without `armor`, it is wanted gone. */
export function rpmKey(id: string, armor: string | null): Resource {
  return settingResource(setting, id, { armor }, {});
}

function becoming(id: string, armor: string | null): string {
  if (armor === null) return `for key in $(${packagesOf(id)}); do rpm --erase --allmatches "$key" || exit; done`;
  return `file=$(mktemp) || exit\ntrap 'rm -f "$file"' EXIT\nprintf '%s\\n' ${quote(armor)} >"$file" && rpm --import "$file"`;
}
