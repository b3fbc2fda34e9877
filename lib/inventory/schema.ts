import {
  address,
  choice,
  cidr,
  either,
  flag,
  formatVersion,
  identifier,
  integer,
  list,
  mapOf,
  object,
  port,
  type Schema,
  type Static,
  secret,
  text,
  variableName,
  variables,
} from '../document/fields.ts';
import { LIMITS } from '../document/limits.ts';
import { allOptional } from '../document/partial.ts';

export const ROLES = ['control-plane', 'worker', 'balancer', 'etcd'] as const;
export type Role = (typeof ROLES)[number];

/** Other words for the roles, in inventories and in selectors. */
export const ROLE_ALIASES: Record<string, Role> = {
  'control-planes': 'control-plane',
  controlplane: 'control-plane',
  control_plane: 'control-plane',
  master: 'control-plane',
  masters: 'control-plane',
  workers: 'worker',
  balancers: 'balancer',
};

const sshSettings = allOptional({
  user: text({
    pattern: '^[^-\\s]\\S*$',
    expected: 'a user name',
    description: 'The login user. Any user other than root needs sudo.',
  }),
  port: port({ description: 'The SSH port.', default: 22 }),
  identityFile: text({ description: "A private key. The agent's keys are tried after it." }),
  knownHosts: text({ description: 'The file of trusted host keys.', default: '~/.ssh/known_hosts' }),
  hostKeyPolicy: choice(['strict', 'accept-new'], {
    description: 'What to do with an unknown host. Unset: ask on a terminal, strict elsewhere.',
  }),
  jump: text({
    pattern: '^[^-\\s]',
    expected: '[user@]host[:port]',
    description: 'Jump hosts as `[user@]host[:port]`, joined by commas; `none` for a direct connection.',
  }),
  transport: choice(['auto', 'ssh2', 'openssh'], {
    default: 'auto',
    description:
      "`ssh2` is the built-in client and `openssh` the system's `ssh`. `auto` uses `ssh` only for what the built-in client cannot do.",
  }),
  password: secret({ description: 'The SSH password, tried after the keys.' }),
  sudoPassword: secret({ description: 'Sent only when sudo asks for it.' }),
  host: text({
    format: 'host',
    expected: 'a host name or an IP address',
    description: "Where SSH connects, when that is not the node's `address`.",
  }),
});

const nodeProperties = {
  name: identifier({ description: 'Unique; used in output, in selectors and as the HAProxy server name.' }),
  address: address({ description: 'The address that peers and balancers use.' }),
  ...allOptional({
    roles: list(choice(ROLES, { aliases: ROLE_ALIASES }), {
      blankIsAbsent: true,
      description: 'Any number of roles, or none.',
    }),
    labels: mapOf(text({ minLength: 0 }), { blankIsAbsent: true, description: 'For selectors such as `zone=a`.' }),
    state: choice(['present', 'absent'], {
      default: 'present',
      description: '`absent` retires the node: it is taken out of peers and backends, then cleaned.',
    }),
    ssh: object(sshSettings, { blankIsAbsent: true, description: 'Overrides keys of the top-level `ssh`.' }),
    vars: variables({ description: 'Variables for playbooks. They override those of its roles and groups.' }),
  }),
};

const group = object(
  allOptional({
    hosts: list(text(), {
      blankIsAbsent: true,
      description: 'One [selector](#selectors) or several. A group that is named alone becomes a child of this one.',
    }),
    vars: variables({ description: 'Variables for playbooks. They override `roleVars`, and those of a parent group.' }),
  }),
  { expected: 'a mapping with "hosts" and "vars", or {} for an empty group' },
);

const interfaceName = text({
  pattern: '^[\\w.@-]{1,15}$',
  expected: 'an interface name',
  description: 'Default: the interface on the same subnet.',
});

const vipHost = object({
  name: text({ description: 'A node.' }),
  ...allOptional({
    priority: integer(1, 254, { description: 'Default: one less than the previous host.' }),
    interface: interfaceName,
  }),
});

const vip = object({
  ip: address({ description: 'The virtual address.' }),
  ...allOptional({
    purpose: choice(['technical', 'business'], {
      default: 'technical',
      description: 'Maintenance stops only business addresses.',
    }),
    hosts: list(either([text(), vipHost]), {
      minItems: 1,
      description: 'The nodes that may hold it, the preferred one first. Default: all balancers.',
    }),
    priority: integer(1, 254, {
      default: 250,
      description: 'The priority of the first host. Low priorities slow a failover.',
    }),
    interface: interfaceName,
    routerId: integer(1, 255, {
      description: 'Unique on the network segment. Default: the last byte of the address, or the next free one.',
    }),
    password: secret({
      description: 'Up to 8 characters. It selects VRRP version 2, which is IPv4 only and fails over more slowly.',
    }),
    version: integer(2, 3, { expected: '2 or 3', description: 'The VRRP version. Default: 3, or 2 with a password.' }),
    advertMilliseconds: integer(50, 40_000, {
      description: 'The advert interval. A failover takes three intervals. Default: 200, or 1000 in version 2.',
    }),
    unicast: flag({
      default: true,
      description:
        '`false` uses multicast. Multicast is also used if the VIP and the nodes have different IP versions.',
    }),
    preempt: flag({
      default: false,
      description: 'Whether a preferred host takes the VIP back when it recovers. That drops open connections.',
    }),
    raw: object(
      allOptional({ instance: list(text(), { blankIsAbsent: true, description: 'Lines for its `vrrp_instance`.' }) }),
      { blankIsAbsent: true, description: 'Keepalived lines, copied unchanged.' },
    ),
  }),
});

const clusterFacts = allOptional({
  name: identifier({ description: 'Nodes remember this name, and refuse an inventory with a different one.' }),
  endpoint: text({
    format: 'host-port',
    expected: 'a name or an address, with an optional port',
    description: 'How nodes reach the API. Admins do too, unless `externalEndpoint` is set.',
  }),
  externalEndpoint: text({
    format: 'host-port',
    expected: 'a name or an address, with an optional port',
    description: 'How admins and clients reach the API and the ingress from outside.',
  }),
  dnsDomain: text({
    format: 'host',
    expected: 'a domain name',
    default: 'cluster.local',
    description: "The cluster's DNS domain.",
  }),
  nodeCIDRs: list(cidr(), { blankIsAbsent: true, description: 'The networks of the nodes.' }),
  podCIDRs: list(cidr(), { blankIsAbsent: true, description: 'The pod networks.' }),
  serviceCIDRs: list(cidr(), { blankIsAbsent: true, description: 'The service networks.' }),
});

const coreProperties = {
  ...allOptional({
    version: formatVersion(),
    include: list(text(), {
      blankIsAbsent: true,
      description: 'Files that are [merged beneath this one](environments.md), the lowest first.',
    }),
    cluster: object(clusterFacts, { blankIsAbsent: true, description: 'Facts about the Kubernetes cluster.' }),
    ssh: object(sshSettings, {
      blankIsAbsent: true,
      description: 'Defaults for all nodes. Anything not set comes from `~/.ssh/config`.',
    }),
  }),
  nodes: list(object(nodeProperties), {
    minItems: 1,
    maxItems: LIMITS.nodes,
    expected: 'a list of nodes, each with a name and an address',
    description: 'The machines.',
  }),
  ...allOptional({
    groups: mapOf(group, {
      propertyNames: text({ pattern: '^\\w[\\w.-]{0,252}$', expected: 'a name of letters, digits, ".", "_" and "-"' }),
      blankIsAbsent: true,
      description: '[Named sets of nodes](#groups-of-nodes), for selectors and playbooks.',
    }),
    vrrpIps: list(either([address(), vip]), {
      description: 'Virtual addresses; a bare address is short for `{ ip: ... }`. `[]` removes them.',
    }),
    playbook: text({ description: 'The [playbook](playbooks.md) that `apply` and `plan` run.', default: 'site.yaml' }),
    tasks: list(text(), { blankIsAbsent: true, description: 'The modules of [your own tasks](tasks.md).' }),
    vars: variables({ description: '[Variables](playbooks.md#variables) for playbooks.' }),
    roleVars: mapOf(variables(), {
      propertyNames: choice(ROLES),
      blankIsAbsent: true,
      description: 'Variables by role. They override `vars`.',
    }),
    secretVars: mapOf(secret(), {
      propertyNames: variableName(),
      blankIsAbsent: true,
      description: 'Variables whose values are secrets.',
    }),
  }),
};

const coreSchema = object(coreProperties);
export type CoreData = Static<typeof coreSchema>;
export type SshData = NonNullable<CoreData['ssh']>;

/** What a task adds to the inventory: top-level sections, and keys of each node. */
export interface SchemaExtension {
  sections?: Record<string, Schema>;
  nodeKeys?: Record<string, Schema>;
}

export function inventorySchema(extensions: SchemaExtension[]): typeof coreSchema {
  const added = (part: keyof SchemaExtension): Record<string, Schema> =>
    allOptional(Object.fromEntries(extensions.flatMap((extension) => Object.entries(extension[part] ?? {}))));
  const nodes = {
    ...coreProperties.nodes,
    mergesByName: true,
    items: object({ ...nodeProperties, ...added('nodeKeys') }),
  };
  return object(
    { ...coreProperties, nodes, ...added('sections') },
    { expected: 'an inventory: a mapping with a "nodes" list', allowsAnchorKeys: true },
  );
}
