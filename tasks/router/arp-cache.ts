import { defineFact, field, probe, type Resource, shellScript, sysctl } from '../../lib/task-api.ts';

const PREFIX = 'net.ipv4.neigh.default.gc_thresh';
const WANTED = [8192, 32_768, 65_536];

/** The three thresholds, or none where the kernel does not let the node set them, as in a container. */
export const arpCache = defineFact({
  name: 'arp-cache',
  schema: field.list(field.integer(0, 2 ** 31)),
  probe: probe(shellScript('tasks/router/shell/read-arp-cache.sh'), (output) =>
    output.split('\n').filter(Boolean).map(Number),
  ),
  assume: () => [128, 512, 1024],
});

/** A value that the operator has raised further is left alone. */
export function describeArpCache(found: number[]): { resources: Resource[]; notes: string[] } {
  if (found.length !== WANTED.length)
    return {
      resources: [],
      notes: [`the kernel does not offer ${PREFIX}1 to 3 here, so the ARP cache keeps its size`],
    };
  const resources = WANTED.flatMap((value, index) =>
    (found[index] ?? 0) > value ? [] : sysctl({ key: `${PREFIX}${index + 1}`, value: String(value) }),
  );
  return { resources, notes: [] };
}
