import { NodeError } from '../errors.ts';
import { allProbes, mapProbe, type Probe, probe } from '../remote/probe.ts';
import { quote } from '../remote/quote.ts';
import { type FileMemo, file, removeFile } from './file.ts';
import { type Difference, type Relations, type Resource, relationsOf, type Step, unknownUntil } from './resource.ts';

export interface SysctlOptions extends Relations {
  key: string;
  value: string;
}

export type SysctlMemo = { key: string; value: string; original: string; file: FileMemo | undefined };

/** A kernel setting, now and after a reboot. */
export function sysctl(options: SysctlOptions): Resource {
  const { key, value } = options;
  const persisted = file({
    path: `/etc/sysctl.d/90-provision-${key.replaceAll('/', '_')}.conf`,
    content: `${key} = ${value}\n`,
  });
  return {
    kind: 'sysctl',
    id: `sysctl:${key}`,
    name: key,
    rendered: persisted.rendered,
    ...relationsOf(options),
    look(stored) {
      const memo = stored as SysctlMemo | undefined;
      return mapProbe(allProbes([readValue(key), persisted.look(memo?.file)]), ([live, onDisk]) => {
        if (live === undefined) {
          return unknownUntil(
            new NodeError(`its kernel has no setting ${key}`, {
              remedy: 'Check the name with `sysctl -a`. If a module brings it, load that in an earlier step.',
            }),
          );
        }
        if (live === value && !onDisk) return undefined;
        return {
          action: 'set',
          summary: live === value ? `${value}, kept across reboots` : `${live} to ${value}`,
          operations: [...(onDisk?.operations ?? []), ...setValue(key, live, value)],
          memo: {
            key,
            value,
            original: memo?.original ?? live,
            file: (onDisk?.memo as FileMemo | undefined) ?? memo?.file,
          } satisfies SysctlMemo,
        };
      });
    },
  };
}

/** A setting that provision does not manage: one that it has made goes back to the value before. */
export function absentSysctl(options: Omit<SysctlOptions, 'value'>): Resource {
  const id = `sysctl:${options.key}`;
  return {
    kind: 'sysctl',
    id,
    name: options.key,
    ...relationsOf(options),
    look: (memo) =>
      memo
        ? mapProbe(removeSysctl(memo as SysctlMemo), (removal) => ({ ...removal, forgets: [id] }))
        : { scripts: [], parse: () => undefined },
  };
}

export function removeSysctl({ key, original, file: fileMemo }: SysctlMemo): Probe<Difference> {
  return mapProbe(
    allProbes([readValue(key), allProbes(fileMemo ? [removeFile(fileMemo)] : [])]),
    ([live = original, onDisk]) => ({
      action: 'restore',
      summary: `${live} to ${original}`,
      operations: [...onDisk.flatMap(({ operations }) => operations), ...setValue(key, live, original)],
    }),
  );
}

function readValue(key: string): Probe<string | undefined> {
  return probe(`if [ -f ${procPath(key)} ]; then printf =; cat ${procPath(key)}; fi`, (output) =>
    output ? output.slice(1).trim().replaceAll(/\s+/g, ' ') : undefined,
  );
}

function setValue(key: string, from: string, to: string): Step[] {
  const write = (value: string): string => `printf '%s\\n' ${quote(value)} >${procPath(key)}`;
  return from === to ? [] : [{ type: 'step', label: `set ${key}`, script: write(to), undo: write(from) }];
}

function procPath(key: string): string {
  // As in sysctl.d, a slash stands for a dot inside a name: net.ipv4.conf.eth0/100.forwarding.
  return quote(`/proc/sys/${key.replaceAll(/[./]/g, (sign) => (sign === '.' ? '/' : '.'))}`);
}
