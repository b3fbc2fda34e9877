import { canonicalAddress, familyOf, field, isAddress, type Static } from '../../lib/task-api.ts';

const { flag, integer, list, object, optional, text } = field;

export const instanceSchema = object({
  addresses: list(text()),
  routerId: integer(0, 255),
  version: integer(2, 3),
  advertMilliseconds: integer(1, 255_000),
  password: optional(text()),
  /** Empty for multicast. */
  peers: list(text()),
  /** Something that provision never writes, and that peers must agree on. */
  isExotic: flag(),
});

export type LiveInstance = Static<typeof instanceSchema>;

interface Statement {
  words: string[];
  children: Statement[];
}

/** The VRRP instances of a keepalived.conf, whoever wrote it: only what peers must agree on. */
export function parseInstances(config: string): LiveInstance[] {
  const statements = parseStatements(config);
  const named = (scope: Statement[], name: string): Statement[] => scope.filter(({ words }) => words[0] === name);
  const inside = (scope: Statement[], name: string): Statement[] =>
    named(scope, name).flatMap(({ children }) => children);
  const valueIn = (scope: Statement[], name: string): string | undefined => named(scope, name).at(-1)?.words[1];
  const addressesIn = (scope: Statement[], name: string): string[] =>
    inside(scope, name)
      .map(({ words }) => words[0]?.split('/')[0] ?? '')
      .filter(isAddress)
      .map(canonicalAddress);

  return named(statements, 'vrrp_instance').map(({ children }) => {
    const addresses = addressesIn(children, 'virtual_ipaddress');
    const isIpv6 = familyOf(addresses[0] ?? '') === 6;
    const version =
      isIpv6 || (valueIn(children, 'version') ?? valueIn(inside(statements, 'global_defs'), 'vrrp_version')) === '3'
        ? 3
        : 2;
    const authentication = version === 2 ? inside(children, 'authentication') : [];
    const password = valueIn(authentication, 'auth_pass')?.slice(0, 8);
    return {
      addresses: [...addresses, ...addressesIn(children, 'virtual_ipaddress_excluded')],
      routerId: Number(valueIn(children, 'virtual_router_id')) || 0,
      version,
      advertMilliseconds: Math.round(Number(valueIn(children, 'advert_int')) * 1000) || 1000,
      ...(password !== undefined && { password }),
      peers: addressesIn(children, 'unicast_peer'),
      isExotic:
        addresses.length !== 1 ||
        valueIn(authentication, 'auth_type') === 'AH' ||
        ['use_vmac', 'mcast_dst_ip'].some((name) => named(children, name).length > 0),
    };
  });
}

export function tokensOf(config: string): string[] {
  return config.match(/"[^"\n]*"|[#!].*|[{}\n]|[^\s{}#!"]+/g) ?? [];
}

export function parseStatements(config: string): Statement[] {
  const root: Statement = { words: [], children: [] };
  const open = [root];
  let current: Statement | undefined;
  for (const token of tokensOf(config)) {
    const { children } = open.at(-1) ?? root;
    if (/^[#!]/.test(token)) continue;
    if (token === '{') open.push(children.at(-1) ?? { words: [], children: [] });
    else if (token === '}') open.splice(Math.max(1, open.length - 1));
    if (/^[{}\n]/.test(token)) {
      current = undefined;
      continue;
    }
    if (!current) children.push((current = { words: [], children: [] }));
    current.words.push(token.replaceAll('"', ''));
  }
  return root.children;
}
