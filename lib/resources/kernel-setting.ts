// The running value of a kernel setting, for steps that keep the file themselves.
import { isDeepStrictEqual } from 'node:util';
import { mapOf, openObject, text } from '../document/fields.ts';
import { NodeError } from '../errors.ts';
import { allProbes, jointProbe, known, mapProbe, type Probe, probe } from '../remote/probe.ts';
import { quote, shellScript } from '../remote/quote.ts';
import { readFile } from './file-content.ts';
import { anyText, type ResourceKind } from './kind.ts';
import { oneStep } from './one-step.ts';
import { type Difference, kept, type Resource, withDesiredKey } from './resource.ts';
import { counterpartOf } from './sysctl.ts';
import { pathOfKey } from './sysctl-files.ts';

export interface KernelSettingOptions {
  key: string;
  /** Without it, the running value stays. */
  value: string | undefined;
  mayBeMissing?: boolean;
  /** When the value or this file changes, the file's other keys are loaded too, as by `sysctl -p`. */
  loads?: { path: string; isEdited(content: string): boolean };
}

type Values = Record<string, string>;
type KernelRecord = { key: string; wanted: Values; original: Values };

export function kernelSetting(options: KernelSettingOptions): Resource {
  const { key, value, mayBeMissing, loads } = options;
  const counterpart = counterpartOf(key);
  const reading = allProbes([readValues([key, ...(counterpart ? [counterpart] : [])]), readOthers(options)]);
  return {
    kind: 'kernel-setting',
    id: `kernel-setting:${key}`,
    name: key,
    shared: true,
    ...withDesiredKey(JSON.stringify({ value, mayBeMissing, file: loads?.path })),
    look: (stored) =>
      mapProbe(reading, ([live, { isEdited, others }]) => {
        const now = live[key];
        const differs = value !== undefined && (now === undefined ? !mayBeMissing : now !== tidy(value));
        const otherKeys = Object.keys(others);
        if (!differs && !(isEdited && otherKeys.length > 0)) return undefined;
        const wanted = differs ? { [key]: value } : {};
        // Setting one key of a pair makes the other 0, which the kernel does not take back as a value.
        const restoring = counterpart && now === '0' ? counterpart : key;
        const before = { ...(differs && live[restoring] ? { [restoring]: live[restoring] } : {}), ...others };
        const loading = loads && otherKeys.length > 0 ? [shellScript(SYSCTL_FILE, loads.path, ...otherKeys)] : [];
        const scripts = {
          script: ['set -e', ...(differs && now === undefined ? [demand(key)] : []), write(wanted), ...loading].join(
            '\n',
          ),
          undo: write(before),
        };
        const summary = [
          ...(differs ? [now === undefined ? value : `${now} to ${value}`] : []),
          ...(loading.length > 0 ? [`${loads?.path} also sets ${otherKeys.join(', ')}`] : []),
        ];
        const record = stored as KernelRecord | undefined;
        return {
          ...oneStep('set', key, scripts, summary.join('; ')),
          memo: { key, wanted: { ...record?.wanted, ...wanted }, original: { ...before, ...record?.original } },
          unmet: differs && now === undefined ? missing(key) : undefined,
        };
      }),
  };
}

const SYSCTL_FILE = 'lib/resources/shell/sysctl-file.sh';

export const kernelSettingKind: ResourceKind<KernelRecord> = {
  name: 'kernel-setting',
  schema: openObject({ key: text(), wanted: mapOf(anyText), original: mapOf(anyText) }),
  remove: ({ key, original }) => mapProbe(restore(key, original), (found) => found ?? kept('already as before')),
  revive(record, { today, relations }) {
    if (isDeepStrictEqual(record, today)) return undefined;
    const since = Object.entries(today?.original ?? {}).filter(([key]) => !(key in record.original));
    const restoring = restore(record.key, { ...Object.fromEntries(since), ...record.wanted });
    const look = mapProbe(restoring, (found) => ({ ...(found ?? kept('already as before')), memo: record }));
    return { kind: 'kernel-setting', id: '', name: record.key, ...relations, look: () => look };
  },
};

function restore(name: string, values: Values): Probe<Difference | undefined> {
  return mapProbe(readValues(Object.keys(values)), (live) => {
    const keys = Object.keys(live).filter((key) => live[key] !== tidy(values[key] ?? ''));
    const only = (all: Values): Values => Object.fromEntries(keys.map((key) => [key, all[key] ?? '']));
    const summary = keys.map((key) => `${key === name ? '' : `${key} `}${live[key]} to ${values[key]}`).join(', ');
    const scripts = { script: write(only(values)), undo: write(only(live)) };
    return keys.length > 0 ? oneStep('restore', name, scripts, summary) : undefined;
  });
}

/** Keys that the kernel lacks are left out. */
function readValues(keys: string[]): Probe<Values> {
  const each = keys.map((key) =>
    jointProbe('lib/resources/shell/read-kernel-settings.sh', [procPath(key)], (output) =>
      output.startsWith('=') ? [[key, tidy(output.slice(1))]] : [],
    ),
  );
  return mapProbe(allProbes(each), (entries) => Object.fromEntries(entries.flat()));
}

/** The running values of the file's other keys, where they differ from it. All steps on one file share the script. */
function readOthers({ key, loads }: KernelSettingOptions): Probe<{ isEdited: boolean; others: Values }> {
  if (!loads) return known({ isEdited: false, others: {} });
  const listing = probe(shellScript(SYSCTL_FILE, loads.path), (output) => [...output.matchAll(/^(.+?)=(.*)$/gm)]);
  return mapProbe(allProbes([readFile(loads.path), listing]), ([file, lines]) => ({
    isEdited: loads.isEdited(String(file?.content ?? '')),
    others: Object.fromEntries(lines.flatMap(([, other, running]) => (other === key ? [] : [[other, running]]))),
  }));
}

function write(values: Values): string {
  const lines = Object.entries(values).map(([key, value]) => `printf '%s\\n' ${quote(value)} >${quote(procPath(key))}`);
  return lines.join(' &&\n') || 'true';
}

function demand(key: string): string {
  const { message, remedy } = missing(key);
  return `[ -f ${quote(procPath(key))} ] || { echo ${quote(`${message}. ${remedy}`)}; exit 1; }`;
}

function missing(key: string): NodeError {
  return new NodeError(`its kernel has no setting ${key}`, {
    remedy: 'Check the name with `sysctl -a`, load its module in an earlier step, or add `ignoreerrors: true`.',
  });
}

function procPath(key: string): string {
  return `/proc/sys/${pathOfKey(key)}`;
}

function tidy(value: string): string {
  return value.trim().replaceAll(/\s+/g, ' ');
}
