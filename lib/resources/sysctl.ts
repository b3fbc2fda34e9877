import { openObject, optional, text } from '../document/fields.ts';
import { NodeError } from '../errors.ts';
import { allProbes, known, mapProbe, type Probe, probe } from '../remote/probe.ts';
import { quote } from '../remote/quote.ts';
import { type FileRecord, file, fileKind } from './file.ts';
import { anyText, type ResourceKind } from './kind.ts';
import { type Difference, type Relations, type Resource, relationsOf, type Step, unknownUntil } from './resource.ts';
import {
  type BootSettings,
  legacyWinnerOver,
  namesOf,
  pathOfKey,
  readBootSettings,
  winnerOver,
} from './sysctl-files.ts';

export interface SysctlOptions extends Relations {
  key: string;
  value: string;
  /** Its files are for root alone. */
  sensitive?: boolean;
}

export type SysctlRecord = {
  key: string;
  value: string;
  original: string;
  /** What its counterpart was, where that was in force. */
  displaced?: string;
  file: FileRecord | undefined;
  /** A second file, which is read after another that sets the key too. */
  override?: FileRecord;
};

// A write to one key of such a pair sets the other to 0, and only a write to the other takes that back.
const PAIRED_KEY = /^(vm\.(?:dirty|dirty_background|overcommit)_)(ratio|k?bytes)$/;

/** A kernel setting, now and after a reboot. */
export function sysctl(options: SysctlOptions): Resource {
  return setting(options, true);
}

export const sysctlKind: ResourceKind<SysctlRecord> = {
  name: 'sysctl',
  schema: openObject({
    key: text(),
    value: anyText,
    original: anyText,
    displaced: optional(text()),
    file: optional(fileKind.schema),
    override: optional(fileKind.schema),
  }),
  remove: removeSysctl,
  // It comes back as it was, whatever other files say of it today.
  revive: ({ key, value, file: kept, override }, { relations }) =>
    setting({ key, value, sensitive: kept?.sensitive === true, ...relations }, false, override !== undefined),
};

function setting(options: SysctlOptions, outranksOthers: boolean, hadOverride = false): Resource {
  const { key, value } = options;
  return {
    kind: 'sysctl',
    id: `sysctl:${key}`,
    name: key,
    rendered: filesOf(options).usual.rendered,
    ...relationsOf(options),
    look(stored) {
      const record = stored as SysctlRecord | undefined;
      const { usual, last } = filesOf({ ...options, sensitive: options.sensitive || record?.file?.sensitive === true });
      const dropsOverride = !outranksOthers && !hadOverride && record?.override;
      const overriding: Probe<Difference | undefined> = dropsOverride
        ? fileKind.remove(dropsOverride)
        : last.look(record?.override);
      const all = allProbes([
        readValue(key),
        readDisplaced(key),
        usual.look(record?.file),
        overriding,
        readBootSettings(),
      ]);
      return mapProbe(all, ([live, displaced, onDisk, ofOverride, boot]) => {
        if (live === undefined) {
          return unknownUntil(
            new NodeError(`its kernel has no setting ${key}`, {
              remedy: 'Check the name with `sysctl -a`. If a module brings it, load that in an earlier step.',
            }),
          );
        }
        const rival = winnerWith([usual], options, boot);
        const winner = rival && winnerWith([usual, last], options, boot);
        if (winner && outranksOthers) {
          return unknownUntil(
            new NodeError(`${winner} sets ${key} otherwise, and would win at the next boot`, {
              remedy: 'Take the key out of that file, or give the file a name that sorts earlier.',
            }),
          );
        }
        const override = record?.override || (outranksOthers ? rival : hadOverride) ? ofOverride : undefined;
        if (live === value && !onDisk && !override) return undefined;
        const holds = !boot.isMasked && (!rival || (!winner && (outranksOthers || hadOverride)));
        return {
          action: 'set',
          summary: [
            live === value ? `${value}${holds ? ', kept across reboots' : ''}` : `${live} to ${value}`,
            ...remarksOn(options, boot, rival, holds),
          ].join('; '),
          operations: [
            ...(onDisk?.operations ?? []),
            ...(override?.operations ?? []),
            ...setValue(key, { value: live, displaced }, { value }),
          ],
          memo: {
            key,
            value,
            original: record?.original ?? live,
            displaced: record ? record.displaced : displaced,
            file: (onDisk?.memo as FileRecord | undefined) ?? record?.file,
            ...(!dropsOverride && { override: (override?.memo as FileRecord | undefined) ?? record?.override }),
          } satisfies SysctlRecord,
        };
      });
    },
  };
}

function filesOf({ key, value, sensitive }: SysctlOptions): { usual: Resource; last: Resource } {
  const fileOf = (order: string, keys: string[]): Resource =>
    file({
      path: `/etc/sysctl.d/${order}${suffixOf(key)}`,
      content: keys.map((name) => `${name} = ${value}\n`).join(''),
      ...(sensitive && { mode: 0o600, sensitive }),
    });
  return { usual: fileOf('90', [key]), last: fileOf('zzz', namesOf(key)) };
}

function suffixOf(key: string): string {
  return `-provision-${key.replaceAll('/', '_')}.conf`;
}

/** The file that would win at boot, if these were provision's own. */
function winnerWith(own: Resource[], { key, value }: SysctlOptions, { files }: BootSettings): string | undefined {
  const coming = own.map(({ name, rendered }) => ({
    path: name,
    shownAs: name,
    lines: String(rendered?.content).split('\n'),
  }));
  const others = files.filter(({ path }) => !namesOf(key).some((name) => path.endsWith(suffixOf(name))));
  return winnerOver(key, value.trim().replaceAll(/\s+/g, ' '), [...coming, ...others]);
}

function remarksOn(
  { key, value }: SysctlOptions,
  boot: BootSettings,
  rival: string | undefined,
  holds: boolean,
): string[] {
  if (boot.isMasked) return ['lost at a reboot, since systemd-sysctl.service is masked'];
  const legacy = legacyWinnerOver(key, value, boot.files);
  return [
    ...(rival ? [holds ? `overrides ${rival} at boot` : `${rival} wins at boot`] : []),
    ...(legacy ? [`${legacy} wins whenever \`sysctl --system\` is run`] : []),
  ];
}

/** A setting that provision does not manage: one that it has made goes back to the value before. */
export function absentSysctl(options: Omit<SysctlOptions, 'value'>): Resource {
  const id = `sysctl:${options.key}`;
  return {
    kind: 'sysctl',
    id,
    name: options.key,
    ...relationsOf(options),
    look: (record) =>
      record
        ? mapProbe(removeSysctl(record as SysctlRecord), (removal) => ({ ...removal, forgets: [id] }))
        : known(undefined),
  };
}

function removeSysctl({ key, original, displaced, file: usual, override }: SysctlRecord): Probe<Difference> {
  return mapProbe(
    allProbes([readValue(key), allProbes([usual, override].flatMap((kept) => (kept ? fileKind.remove(kept) : [])))]),
    ([live = original, onDisk]) => ({
      action: 'restore',
      summary: `${live} to ${original}`,
      operations: [
        ...onDisk.flatMap(({ operations }) => operations),
        ...setValue(key, { value: live }, { value: original, displaced }),
      ],
      objection: onDisk.find(({ objection }) => objection)?.objection,
    }),
  );
}

function readValue(key: string): Probe<string | undefined> {
  return probe(`if [ -f ${procPath(key)} ]; then printf =; cat ${procPath(key)}; fi`, (output) =>
    output ? output.slice(1).trim().replaceAll(/\s+/g, ' ') : undefined,
  );
}

export function counterpartOf(key: string): string | undefined {
  const [, stem, unit] = PAIRED_KEY.exec(key) ?? [];
  const inBytes = stem === 'vm.overcommit_' ? 'kbytes' : 'bytes';
  return stem && `${stem}${unit === 'ratio' ? inBytes : 'ratio'}`;
}

function readDisplaced(key: string): Probe<string | undefined> {
  const counterpart = counterpartOf(key);
  return counterpart
    ? mapProbe(readValue(counterpart), (value) => (value === '0' ? undefined : value))
    : known(undefined);
}

type Value = { value: string; displaced?: string };

function setValue(key: string, from: Value, to: Value): Step[] {
  const write = ({ value, displaced }: Value): string =>
    `printf '%s\\n' ${quote(displaced ?? value)} >${procPath((displaced && counterpartOf(key)) || key)}`;
  return from.value === to.value ? [] : [{ type: 'step', label: `set ${key}`, script: write(to), undo: write(from) }];
}

function procPath(key: string): string {
  return quote(`/proc/sys/${pathOfKey(key)}`);
}
