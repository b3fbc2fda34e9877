import { allProbes, mapProbe, type Node, type Probe, probe, shellScript } from '../../lib/task-api.ts';
import { type Address, addresses } from '../keepalived/index.ts';
import { type Lines, readLines } from './lines.ts';
import { readSockets, type Socket } from './sockets.ts';

export interface Interface {
  name: string;
  index: number;
  mtu: number;
  mac: string | undefined;
}

export interface Machine {
  /** What shell/read-machine.sh prints. */
  values: Lines;
  /** It has joined a cluster, whether or not that runs. */
  isMember: boolean;
  /** Empty if the node has no `ip`. */
  interfaces: Interface[];
  addresses: Address[];
  /** The interface that has the node's address. */
  own: Interface | undefined;
  sockets: Socket[];
}

const readValues = probe(shellScript('tasks/preflight/shell/read-machine.sh'), readLines);

export function readMachine(node: Node): Probe<Machine> {
  return mapProbe(allProbes([readValues, addresses.probe, readSockets]), ([values, found, sockets]) => {
    const interfaces = values.all('link').flatMap(parseInterface);
    const name = found.find(({ address }) => address === node.address)?.interface;
    const own = interfaces.find((each) => each.name === name);
    return { values, isMember: values.first('member') === 'yes', interfaces, addresses: found, own, sockets };
  });
}

function parseInterface(line: string): Interface | [] {
  const [, index, name, mtu] = /^(\d+): ([^\s@]+?)(?:@\S+)?: .*? mtu (\d+)/.exec(line) ?? [];
  const mac = /link\/ether (\S+)/.exec(line)?.[1];
  return name === undefined ? [] : { name, index: Number(index), mtu: Number(mtu), mac };
}

/** Why a machine has no `own` interface. */
export function whyNoInterface({ interfaces }: Machine): string {
  return interfaces.length === 0 ? 'the node has no program ip' : "no interface has the node's address";
}
