// Listeners that stand in for a cluster's programs while the links are tried, and the packets that are sent to them.
import { allProbes, known, mapProbe, type Probe, probe, shellScript, withPort } from '../../lib/task-api.ts';
import { type Lines, readLines } from './lines.ts';
import type { Link } from './links.ts';
import { receiverWords, senderWords } from './packets.ts';
import { readSockets, type Socket } from './sockets.ts';

export interface Collected {
  /** False if the listeners' time ran out. */
  hasLasted: boolean;
  labels: Set<string>;
  /** Before the listeners ended. */
  sockets: Socket[];
}

const folderOf = (run: string): string => `/run/provision-preflight-${run}`;

/** What a packet carries. `run` tells it from those of a check that runs at the same time. */
export const labelOf = (run: string, id: number): string => `provision-preflight-${run}-${id};`;

/** Links with the same one share it. */
export function listenerFor({ to, over }: Link): string {
  if ('port' in over) return `${over.protocol} ${withPort(to.address, over.port)}`;
  return ['raw', ...receiverWords(over, to.address)].join(' ');
}

/** Gives "ready", or why not, for each listener. */
export function startListeners(run: string, listeners: string[], seconds: number): Probe<Map<string, string>> {
  const words = listeners.map((listener, id) => `${id} ${listener}`);
  return mapProbe(
    withRawSocket(shellScript('tasks/preflight/shell/listen.sh', folderOf(run), seconds, ...words)),
    (lines) => new Map(listeners.map((listener, id) => [listener, lines.first(String(id)) ?? 'it did not start'])),
  );
}

/** Gives "sent", or why not, by id. */
export function sendPackets(run: string, links: (Link & { id: number })[]): Probe<Lines> {
  if (links.length === 0) return known(readLines(''));
  const words = links.map(({ id, from, to, over }) => {
    const label = labelOf(run, id);
    if ('port' in over) return `${id} udp ${to.address} ${over.port} ${label}`;
    return [id, 'raw', ...senderWords(over, from.address, to.address, label)].join(' ');
  });
  return withRawSocket(shellScript('tasks/preflight/shell/send.sh', ...words));
}

/** Ends the listeners, and tells which of the labels they have heard. */
export function collect(run: string, labels: string[]): Probe<Collected> {
  const heard = probe(shellScript('tasks/preflight/shell/collect.sh', folderOf(run), ...labels), (output) =>
    output.split('\n'),
  );
  return mapProbe(allProbes([readSockets, heard]), ([sockets, lines]) => ({
    hasLasted: lines.includes('listening'),
    labels: new Set(lines),
    sockets,
  }));
}

function withRawSocket(script: string): Probe<Lines> {
  return probe(`${shellScript('tasks/preflight/shell/raw-socket.sh')}\n${script}`, readLines);
}
