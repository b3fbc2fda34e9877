import { groupBy, unique } from '../../../collections.ts';
import { type Facts, type Readings, withoutUndefined, wordsOf } from './readings.ts';

const TYPES: Record<string, string> = { 1: 'ether', 32: 'infiniband', 512: 'ppp', 772: 'loopback', 65534: 'tunnel' };
const PROMISCUOUS = 0x100;

interface Address {
  device: string;
  /** Such as eth0:1. */
  label: string;
  isIPv4: boolean;
  facts: { address: string; [key: string]: string };
}

export function networkFacts(node: Readings): Facts {
  const lines = node.lines('ip').map((line) => wordsOf(line.split('\\')[0] ?? ''));
  const addresses = lines.filter((words) => /^inet6?$/.test(words[2] ?? '')).map(parseAddress);
  const byLabel = groupBy(addresses, ({ label }) => label);
  const devices = node.names(/^\/sys\/class\/net\/([^/]+)\/mtu$/);
  const interfaces = new Map(
    unique([...devices, ...byLabel.keys()]).map((name) => [
      name.replaceAll(':', '_'),
      { ...(devices.includes(name) && deviceFacts(node, name)), ...addressFacts(byLabel.get(name) ?? []) },
    ]),
  );
  const defaultOf = (destination: string): Facts => {
    const route = lines.find(([first]) => first === destination) ?? [];
    const own = addresses.find(({ facts }) => facts.address === after(route, 'src'));
    const { macaddress = '00:00:00:00:00:00', mtu, type }: Facts = interfaces.get(own?.device ?? '') ?? {};
    return withoutUndefined({
      gateway: after(route, 'via'),
      interface: after(route, 'dev'),
      ...(own && { ...own.facts, macaddress, mtu, type, alias: own.isIPv4 ? own.label : undefined }),
    });
  };
  const all = (isIPv4: boolean): string[] =>
    addresses.flatMap((one) =>
      one.isIPv4 === isIPv4 && !/^127\.|^::1$/.test(one.facts.address) ? one.facts.address : [],
    );
  const local = unique(lines.flatMap(([first, address = '']) => (first === 'local' ? address : [])));
  return {
    ...Object.fromEntries([...interfaces].map(([name, facts]) => [name.replaceAll('-', '_'), facts])),
    interfaces: [...interfaces.keys()],
    default_ipv4: defaultOf('203.0.113.1'),
    default_ipv6: defaultOf('2001:db8:ffff::1'),
    // Without iproute2, those of `facts` stay.
    ...(lines.length > 0 && { all_ipv4_addresses: all(true), all_ipv6_addresses: all(false) }),
    locally_reachable_ips: {
      ipv4: local.filter((address) => !address.includes(':')),
      ipv6: local.filter((address) => address.includes(':')),
    },
  };
}

function parseAddress(words: string[]): Address {
  const [, device = '', family, own = ''] = words;
  const [address = '', length] = own.split('/');
  if (family === 'inet6') {
    const prefix = length ?? after(words, 'peer')?.split('/')[1] ?? '128';
    return { device, label: device, isIPv4: false, facts: { address, prefix, scope: after(words, 'scope') ?? '' } };
  }
  const prefix = length ?? '32';
  const mask = [0, 8, 16, 24].map((before) => 256 - 2 ** (8 - Math.max(0, Math.min(8, Number(prefix) - before))));
  const network = address.split('.').map((part, index) => Number(part) & (mask[index] ?? 0));
  const broadcast = after(words, 'brd') ?? '';
  const facts = { address, broadcast, netmask: mask.join('.'), network: network.join('.'), prefix };
  return { device, label: words.at(-1) ?? device, isIPv4: true, facts };
}

function addressFacts(addresses: Address[]): Facts {
  const [ipv4, ...more] = addresses.filter(({ isIPv4 }) => isIPv4).map(({ facts }) => facts);
  const ipv6 = addresses.filter(({ isIPv4 }) => !isIPv4).map(({ facts }) => facts);
  return { ...(ipv4 && { ipv4 }), ...(more[0] && { ipv4_secondaries: more }), ...(ipv6[0] && { ipv6 }) };
}

function deviceFacts(node: Readings, device: string): Facts {
  const folder = `/sys/class/net/${device}`;
  const read = (name: string): string | undefined => node.text(`${folder}/${name}`);
  const bonding = (name: string): string | undefined => read(`bonding/${name}`)?.split(' ')[0];
  return withoutUndefined({
    device,
    macaddress: read('address') === '00:00:00:00:00:00' ? undefined : read('address'),
    mtu: Number(read('mtu')),
    active: read('operstate') !== 'down',
    module: node.target(`${folder}/device/driver/module`),
    type: TYPES[read('type') ?? ''] ?? 'unknown',
    ...(read('bridge/bridge_id') && {
      type: 'bridge',
      interfaces: node.entries(`${folder}/brif`),
      id: read('bridge/bridge_id'),
      stp: read('bridge/stp_state') === '1',
    }),
    ...(bonding('mode') && {
      type: 'bonding',
      slaves: wordsOf(read('bonding/slaves') ?? ''),
      ...Object.fromEntries(['mode', 'miimon', 'lacp_rate', 'primary'].map((name) => [name, bonding(name)])),
    }),
    perm_macaddress: read('bonding_slave/perm_hwaddr'),
    pciid: node.target(`${folder}/device`),
    speed: read('speed') && Number(read('speed')),
    promisc: (Number(read('flags')) & PROMISCUOUS) !== 0,
  });
}

function after(words: string[], word: string): string | undefined {
  return words.includes(word) ? words[words.indexOf(word) + 1] : undefined;
}
