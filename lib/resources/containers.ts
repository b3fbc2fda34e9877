// containerd and CRI-O leave their containers running when they stop. Docker does so only with live restore.
import { NodeError } from '../errors.ts';
import { type Probe, probe } from '../remote/probe.ts';
import { shellScript } from '../remote/quote.ts';
import type { Action } from './resource.ts';
import { shortName } from './service.ts';

/** The containers that would end with Docker. */
export interface FragileContainers {
  /** Docker, and the units that systemd stops or restarts it with. */
  units: string[];
  /** Undefined when Docker does not tell. */
  count: number | undefined;
}

/** A stop or restart of a unit. */
export interface Downtime {
  label: string;
  unit: string;
  /** `--no-restart` would leave it pending. */
  canWait: boolean;
}

export const readFragileContainers: Probe<FragileContainers | undefined> = probe(
  shellScript('lib/resources/shell/read-containers.sh'),
  (output) => {
    const [names = '', answer = ''] = output.split('\n');
    const units = names.split(' ').filter(Boolean).map(shortName);
    const [, liveRestore, running, paused] = /^(true|false) (\d+) (\d+)$/.exec(answer) ?? [];
    const count = liveRestore ? Number(running) + Number(paused) : undefined;
    return units.length === 0 || liveRestore === 'true' || count === 0 ? undefined : { units, count };
  },
);

export function unitRestartedBy({ verb, subject, unit = subject, stopsFirst }: Action): string | undefined {
  return verb === 'restart' || stopsFirst ? unit : undefined;
}

export function objectionToDowntimes(
  downtimes: Downtime[],
  { units, count }: FragileContainers,
): NodeError | undefined {
  const fatal = downtimes.filter(({ unit }) => units.includes(shortName(unit)));
  if (!fatal[0]) return undefined;
  const { label, unit } = fatal[0];
  const subject = `"${label}"${shortName(unit) === 'docker' ? '' : ' takes Docker down too, which'}`;
  const message =
    count === undefined
      ? `${subject} may stop every container: \`docker info\` does not tell whether live restore is on`
      : `${subject} would stop ${count} running ${count === 1 ? 'container' : 'containers'}, since Docker's live restore is off`;
  const ways = [
    count === undefined
      ? 'See why `docker info` fails on the node.'
      : 'Set "live-restore": true in /etc/docker/daemon.json and run `systemctl reload docker`, which stops none.',
    'Or drain the node, and pass --force with its name in --hosts.',
    ...(fatal.every(({ canWait }) => canWait) ? ['Or pass --no-restart to leave the restart pending.'] : []),
  ];
  return new NodeError(message, { remedy: ways.join(' ') });
}
