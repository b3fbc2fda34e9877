// What firewall-cmd says. Undefined stands for a node that lacks it.
import { allProbes, known, mapProbe, type Probe } from '../../../../remote/probe.ts';
import { shellScript } from '../../../../remote/quote.ts';
import { askProgram } from './missing-program.ts';

export interface Place {
  where: 'running' | 'permanent' | 'offline';
  zone: string | undefined;
  /** A running daemon is optional, and without one there is nothing to do. */
  mayBeStopped?: boolean;
}

export type Answers = Probe<string[] | undefined>;

const LISTED = /^(?:(port)=(\d+(?:-\d+)?\/\w+)|(service|protocol|source|interface)=(.+))$/;

/** "yes", "no" or an error; then, for a source or an interface, the zone that has it. */
export function askForItem(place: Place, item: string): Answers {
  const [key, value] = LISTED.exec(item)?.slice(1).filter(Boolean) ?? [];
  if (!key || !value) return ask(inZone(place, `--query-${item}`));
  // The program is slow to start, so all steps share one listing.
  const listing = askProgram('firewall-cmd', `(\n${run(place, '--list-all-zones')}\n) 2>&1`);
  const zone = place.zone ? known([place.zone]) : ask(run(place, '--get-default-zone'));
  return mapProbe(allProbes([listing, zone]), ([zones, [name = ''] = []]) =>
    zones === undefined ? undefined : findInZones(zones, name, key, value),
  );
}

export function findInZones(listing: string, zone: string, key: string, value: string): string[] {
  const zones = [...listing.matchAll(/^(\S+).*\n( +target: .*(?:\n[ \t].*)*)/gm)].map(([, name = '', body = '']) => ({
    name,
    has: (new RegExp(`^ +${key}s: (.*)`, 'm').exec(body)?.[1]?.split(' ') ?? []).some((one) =>
      key === 'port' ? coversPorts(one, value) : one.toLowerCase() === value.toLowerCase(),
    ),
  }));
  const own = zones.find(({ name }) => name === zone);
  if (!own) return [zones.length > 0 ? `INVALID_ZONE: ${zone}` : listing.trim()];
  return [
    own.has ? 'yes' : 'no',
    ((key === 'source' || key === 'interface') && zones.find(({ has }) => has)?.name) || '',
  ];
}

/** The last line that the script prints. */
export function ask(script: string): Answers {
  return mapProbe(askProgram('firewall-cmd', `(\n${script}\n) 2>&1`), (output) => output?.trim().split('\n').slice(-1));
}

export function inZone(place: Place, ...flags: string[]): string {
  return run(place, ...(place.zone ? [`--zone=${place.zone}`] : []), ...flags);
}

export function run({ where }: Place, ...flags: string[]): string {
  return shellScript('lib/resources/shell/firewalld.sh', where, ...flags);
}

// firewalld joins ranges that touch.
function coversPorts(listed: string, wanted: string): boolean {
  const [outer, inner] = [listed, wanted].map((ports) => {
    const [, first, last = first, protocol] = /^(\d+)(?:-(\d+))?\/(\w+)$/.exec(ports) ?? [];
    return { first: Number(first), last: Number(last), protocol };
  });
  return (
    !!outer && !!inner && outer.protocol === inner.protocol && outer.first <= inner.first && inner.last <= outer.last
  );
}
