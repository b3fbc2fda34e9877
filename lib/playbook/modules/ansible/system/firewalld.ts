import { choice, flag, integer } from '../../../../document/fields.ts';
import { defineModule, SLOT } from '../../module.ts';
import { matching, oneLine, required, typed, type Values } from '../../params.ts';
import type { Place } from './firewalld-answers.ts';
import { wholeZone, zoneItem, zoneTarget } from './firewalld-settings.ts';

const word = matching(/^[^\s\0]+$/, 'one word');
const VALUES = [
  'service',
  'port',
  'port_forward',
  'protocol',
  'rich_rule',
  'source',
  'interface',
  'icmp_block',
] as const;
const SWITCHES = ['masquerade', 'forward', 'icmp_block_inversion'] as const;

const params = {
  state: required(choice(['enabled', 'disabled', 'present', 'absent'])),
  zone: word,
  permanent: flag(),
  immediate: flag(),
  offline: flag(),
  timeout: integer(0, 2 ** 31 - 1),
  service: word,
  port: matching(/^[\w-]+\/\w+$/, 'a port or range with its protocol, such as 6443/tcp'),
  port_forward: typed('a list of one mapping with port, proto, toport and perhaps toaddr', forwarding),
  protocol: word,
  rich_rule: oneLine,
  source: word,
  interface: word,
  icmp_block: word,
  icmp_block_inversion: flag(),
  masquerade: flag(),
  forward: flag(),
  target: choice(['default', 'ACCEPT', 'DROP', '%%REJECT%%']),
};

export const firewalld = defineModule({
  name: 'firewalld',
  collection: 'ansible.posix',
  summary: 'Opens or closes a port, a service or the like in a zone of firewalld, or makes a zone.',
  differences: [
    'It uses firewall-cmd, since nodes need no Python library.',
    'A rollback does not bring back a zone that was removed, and leaves the files that firewalld has written, with the earlier settings in them.',
  ],
  params,
  build(values, { refuse }) {
    const { state, zone, permanent, offline, target, timeout } = values;
    const immediate = values.immediate || !permanent;
    const [key, other] = [...VALUES, ...SWITCHES, 'target' as const].filter((name) => values[name] !== undefined);
    if (other) refuse(other, `this cannot go with "${key}"`, 'Make two steps.');
    if (offline && !permanent) refuse('offline', 'this needs `permanent: true`');
    const stored: Place = { zone, where: offline ? 'offline' : 'permanent' };
    const isOn = state === 'enabled' || state === 'present';
    const placement = { slot: SLOT.scripts };
    if (key === undefined || key === 'target') {
      if (!zone) refuse(undefined, 'it has no "zone"', 'Name one, or say what the default zone should have.');
      if (immediate)
        refuse(undefined, 'a zone and its target can only be permanent', 'Say `permanent: true` without `immediate`.');
      return {
        resources: [target ? zoneTarget(stored, isOn ? target : 'default') : wholeZone(stored, isOn)],
        placement,
      };
    }
    if (state === 'present' || state === 'absent')
      refuse('state', 'this is only for zones', 'Say enabled or disabled.');
    const { item, isWanted } = itemOf(key, values, isOn);
    const resources = [
      ...(permanent ? [zoneItem(stored, item, isWanted)] : []),
      ...(immediate ? [zoneItem({ zone, where: 'running', mayBeStopped: offline }, item, isWanted, timeout)] : []),
    ];
    return { resources, placement };
  },
});

function itemOf(
  key: (typeof VALUES | typeof SWITCHES)[number],
  values: Values<typeof params>,
  isOn: boolean,
): { item: string; isWanted: boolean } {
  const name = key === 'port_forward' ? 'forward-port' : key.replaceAll('_', '-');
  const value = values[key];
  return typeof value === 'boolean'
    ? { item: name, isWanted: value === isOn }
    : { item: `${name}=${value}`, isWanted: isOn };
}

function forwarding(given: unknown): string | undefined {
  const [first, more] = [given].flat();
  const { port, proto, toport, toaddr } = Object(first);
  if (more || !port || !proto || !toport) return undefined;
  return `port=${port}:proto=${proto}:toport=${toport}${toaddr ? `:toaddr=${toaddr}` : ''}`;
}
