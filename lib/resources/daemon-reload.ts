import { known, probe } from '../remote/probe.ts';
import { commandLine, shellScript } from '../remote/quote.ts';
import { oneStep } from './one-step.ts';
import type { Resource } from './resource.ts';

export interface DaemonReloadOptions {
  verb: 'daemon-reload' | 'daemon-reexec';
  /** Of all units, only this one's files count. */
  unit?: string;
  always?: boolean;
}

/** systemd has read what is on disk. It leaves no record. */
export function daemonReload({ verb, unit, always }: DaemonReloadOptions): Resource {
  const script = commandLine('systemctl', verb);
  const difference = oneStep('reload', 'systemd', { script }, verb);
  const test = shellScript('lib/resources/shell/needs-daemon-reload.sh', verb, ...(unit ? [unit] : []));
  return {
    kind: 'daemon-reload',
    id: `${verb}:${unit ?? ''}`,
    name: 'systemd',
    intent: script,
    look: () => (always ? known(difference) : probe(test, (output) => (output ? difference : undefined))),
  };
}
