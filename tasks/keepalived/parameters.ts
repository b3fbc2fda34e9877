import {
  addressBytes,
  familyOf,
  isPlaceholder,
  type Node,
  NodeError,
  type ReadContext,
  reportRepeats,
  type Secret,
  type Vip,
} from '../../lib/task-api.ts';
import { instanceIn, type Kept, type Vrrp } from './facts.ts';

/** What all hosts of a VIP must agree on. */
export interface Parameters {
  routerId: number;
  version: number;
  advertMilliseconds: number;
  password: string | undefined;
  unicast: boolean;
  /** The values that are neither the inventory's nor defaults. The nodes store them. */
  kept: Kept;
}

export interface Instance {
  vip: Vip;
  parameters: Parameters;
}

const PASSWORD_RULE =
  'A VRRP password has 1 to 8 ASCII characters, and no space, quote, brace, backslash, "#", "!" or "$".';

function isUsablePassword(password: string): boolean {
  return /^[!-~]{1,8}$/.test(password) && !/["'{}\\#!$]/.test(password);
}

export function checkVips(context: ReadContext, vips: Vip[]): void {
  for (const { ip, password, version, advertMilliseconds, unicast, hosts, index } of vips) {
    const refuse = (key: string, message: string, remedy = 'Delete this key.'): void =>
      context.error(['vrrpIps', index, key], message, remedy);
    const isVersion2 = version === 2 || password !== undefined;
    if (typeof password?.source === 'string' && !isUsablePassword(password.source))
      refuse('password', 'Keepalived cannot use this password', PASSWORD_RULE);
    if (password && version === 3)
      refuse('password', 'VRRP version 3 has no passwords', 'Delete "password" or "version".');
    else if (isVersion2 && familyOf(ip) === 6)
      refuse(password ? 'password' : 'version', 'IPv6 needs VRRP version 3, which has no passwords');
    const [inUse, step] = isVersion2 ? [2, 1000] : [3, 10];
    if ((advertMilliseconds ?? 0) % step !== 0)
      refuse('advertMilliseconds', `VRRP version ${inUse} counts in steps of ${step} ms`, `Use a multiple of ${step}.`);
    if (unicast && !canUnicast({ ip, hosts }))
      refuse('unicast', "unicast needs nodes whose addresses are of the VIP's family");
  }
  reportRepeats(
    context,
    vips.filter(({ routerId }) => routerId !== undefined),
    (vip) =>
      `${vip.routerId} for IPv${familyOf(vip.ip)}${vip.hosts[0]?.interface ? ` on ${vip.hosts[0].interface}` : ''}`,
    ({ index }) => ['vrrpIps', index, 'routerId'],
  );
}

/** The inventory first; then what the nodes keep, or run under someone else's configuration; then the defaults. */
export function resolveParameters(
  vips: Vip[],
  vrrpOf: (node: Node) => Vrrp | undefined,
  secret: (secret: Secret) => string,
): Instance[] {
  const statesOf = (vip: Vip): Vrrp[] => vip.hosts.flatMap(({ node }) => vrrpOf(node) ?? []);
  const routerIds = allocateRouterIds(vips, statesOf);
  return vips.map((vip) => {
    const password = vip.password && secret(vip.password);
    return { vip, parameters: combine(vip, inherit(vip.ip, statesOf(vip)), routerIds.get(vip) ?? 0, password) };
  });
}

function combine(vip: Vip, inherited: Kept, routerId: number, ownPassword: string | undefined): Parameters {
  if (ownPassword !== undefined && !isPlaceholder(ownPassword) && !isUsablePassword(ownPassword)) {
    throw new NodeError(`Keepalived cannot use the password of ${vip.ip}`, { remedy: PASSWORD_RULE });
  }
  const ownVersion =
    vip.version ?? (ownPassword !== undefined ? 2 : (vip.advertMilliseconds ?? 0) % 1000 !== 0 ? 3 : undefined);
  const version = ownVersion ?? inherited.version ?? 3;
  // An old interval and password belong to the old version.
  const old = (inherited.version ?? version) === version ? inherited : {};
  const defaultInterval = version === 2 ? 1000 : 200;
  const advertMilliseconds = vip.advertMilliseconds ?? old.advertMilliseconds ?? defaultInterval;
  const password = ownPassword ?? (version === 2 ? old.password : undefined);
  const unicast = canUnicast(vip) && (vip.unicast ?? inherited.unicast ?? true);
  const kept: Kept = {
    routerId: vip.routerId === undefined && routerId !== defaultRouterId(vip.ip) ? routerId : undefined,
    version: ownVersion === undefined && version === 2 ? version : undefined,
    advertMilliseconds:
      vip.advertMilliseconds === undefined && advertMilliseconds !== defaultInterval ? advertMilliseconds : undefined,
    password: ownPassword === undefined ? password : undefined,
    unicast: vip.unicast === undefined && canUnicast(vip) && !unicast ? false : undefined,
  };
  return { routerId, version, advertMilliseconds, password, unicast, kept };
}

// Our own configuration is never a source: a hand edit of it is drift, to be repaired.
function inherit(ip: string, states: Vrrp[]): Kept {
  const stored = states.map(({ kept }) => kept[ip]).find(Boolean);
  if (stored || states.some((state) => state.isOurs && instanceIn(state, ip))) return stored ?? {};
  const live = states.map((state) => state.running && instanceIn(state, ip)).find(Boolean);
  if (!live) return {};
  const { routerId, version, advertMilliseconds, password, peers } = live;
  return {
    routerId: routerId || undefined,
    version: familyOf(ip) === 6 ? 3 : version,
    advertMilliseconds,
    password,
    unicast: peers.length > 0,
  };
}

// Those in use choose before new ones, so that adding a VIP never renumbers another.
function allocateRouterIds(vips: Vip[], statesOf: (vip: Vip) => Vrrp[]): Map<Vip, number> {
  const inheritedOf = (vip: Vip): number | undefined => inherit(vip.ip, statesOf(vip)).routerId;
  const isLive = (vip: Vip): boolean => statesOf(vip).some((state) => instanceIn(state, vip.ip));
  const seniority = (vip: Vip): number =>
    vip.routerId !== undefined ? 0 : inheritedOf(vip) !== undefined ? 1 : isLive(vip) ? 2 : 3;
  const taken = new Set<string>();
  const ids = new Map<Vip, number>();
  for (const vip of vips.toSorted((a, b) => seniority(a) - seniority(b) || (a.ip < b.ip ? -1 : 1))) {
    const keyOf = (id: number): string => `${familyOf(vip.ip)} ${id}`;
    const first = inheritedOf(vip) ?? defaultRouterId(vip.ip);
    const others = Array.from({ length: 255 }, (_, step) => ((defaultRouterId(vip.ip) - 1 + step) % 255) + 1);
    const id = vip.routerId ?? [first, ...others].find((candidate) => !taken.has(keyOf(candidate)));
    if (id === undefined)
      throw new NodeError(`no router id is left for ${vip.ip}`, {
        remedy: 'VRRP has 255 for each address family. Use fewer VIPs.',
      });
    taken.add(keyOf(id));
    ids.set(vip, id);
  }
  return ids;
}

function defaultRouterId(ip: string): number {
  return addressBytes(ip).at(-1) || 255;
}

function canUnicast({ ip, hosts }: Pick<Vip, 'ip' | 'hosts'>): boolean {
  return hosts.every(({ node }) => familyOf(node.address) === familyOf(ip));
}
