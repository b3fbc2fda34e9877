import {
  allProbes,
  attempt,
  defineFact,
  field,
  mapProbe,
  type Probe,
  partial,
  probe,
  readFile,
  type Static,
  shellScript,
} from '../../lib/task-api.ts';
import { instanceSchema, type LiveInstance, parseInstances } from './live-config.ts';
import { CHECK_SCRIPTS, CONFIG, CONFIG_HEADER, DRAINED_FILE, HOLD_PREFIX, KEPT_FILE } from './paths.ts';
import { type Readiness, readiness } from './readiness.ts';

const { flag, integer, list, mapOf, object, text } = field;

const addressSchema = object({ interface: text(), address: text(), prefix: integer(0, 128) });
export type Address = Static<typeof addressSchema>;

const keptSchema = partial({
  routerId: integer(1, 255),
  version: integer(2, 3),
  advertMilliseconds: integer(1, 255_000),
  password: text(),
  unicast: flag(),
});
export type Kept = Static<typeof keptSchema>;

const vrrpSchema = object({
  running: flag(),
  drained: flag(),
  heldBack: list(text()),
  isOurs: flag(),
  instances: list(instanceSchema),
  kept: mapOf(keptSchema),
});
export type Vrrp = Static<typeof vrrpSchema>;

// Loopback is left out: an address there is not announced, so the node does not hold it.
const readAddresses: Probe<Address[]> = probe('! command -v ip >/dev/null || ip -o addr show', (output) =>
  [...output.matchAll(/^\d+:\s+(\S+)\s+inet6? ([\da-f.:]+)(?:\/(\d+))?/gm)]
    .map(([, name = '', address = '', prefix]) => ({
      interface: name,
      address,
      prefix: Number(prefix ?? (address.includes(':') ? 128 : 32)),
    }))
    .filter((entry) => entry.interface !== 'lo'),
);

const readParking: Probe<Pick<Vrrp, 'running' | 'drained' | 'heldBack'>> = probe(
  shellScript('tasks/keepalived/shell/read-parking.sh', DRAINED_FILE, HOLD_PREFIX),
  (output) => ({
    running: /^running$/m.test(output),
    drained: /^drained$/m.test(output),
    heldBack: [...output.matchAll(/^held (\S+)/gm)].map(([, ip = '']) => ip),
  }),
);

export const addresses = defineFact({
  name: 'addresses',
  schema: list(addressSchema),
  probe: readAddresses,
  assume: ({ address }) => [{ interface: 'eth0', address, prefix: address.includes(':') ? 64 : 24 }],
});

export const vrrp = defineFact({
  name: 'vrrp',
  schema: vrrpSchema,
  probe: mapProbe(allProbes([readParking, readFile(CONFIG), readFile(KEPT_FILE)]), ([parking, config, kept]) => {
    const content = String(config?.content ?? '');
    // The header may have been edited away; the files that it tracks still tell.
    return {
      ...parking,
      isOurs: content.includes(CONFIG_HEADER) || content.includes(HOLD_PREFIX),
      instances: parseInstances(content),
      kept: { ...attempt(() => JSON.parse(String(kept?.content)).vips) },
    };
  }),
  assume: () => ({ running: false, drained: false, heldBack: [], isOurs: false, instances: [], kept: {} }),
});

export function instanceIn({ instances }: Vrrp, ip: string): LiveInstance | undefined {
  return instances.find((instance) => instance.addresses.includes(ip));
}

/** What a host of VIPs is doing right now. */
export interface HostState extends Pick<Vrrp, 'running' | 'drained' | 'heldBack'> {
  addresses: string[];
  passesCheck: boolean;
  /** What Keepalived has lately logged about adverts that it rejected. */
  complaint: string;
  readiness: Readiness;
}

export const readHostState: Probe<HostState> = mapProbe(
  allProbes([
    // First, since it may wait for Keepalived to stand by.
    readiness.probe,
    readParking,
    readAddresses,
    probe(shellScript('tasks/keepalived/shell/read-health.sh', ...Object.values(CHECK_SCRIPTS)), (output) =>
      output.split('\n'),
    ),
  ]),
  ([evidence, parking, found, [verdict, complaint = '']]) => ({
    ...parking,
    readiness: evidence,
    addresses: found.map(({ address }) => address),
    passesCheck: verdict === 'passes',
    complaint,
  }),
);
