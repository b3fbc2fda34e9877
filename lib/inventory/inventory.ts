import type { Problem } from '../errors.ts';
import type { Role, SshData } from './schema.ts';
import type { Secret } from './secrets.ts';

export interface Cluster {
  name: string | undefined;
  endpoint: { host: string; port?: number } | undefined;
  externalEndpoint?: { host: string; port?: number };
  dnsDomain: string;
  nodeCIDRs: string[];
  podCIDRs: string[];
  serviceCIDRs: string[];
}

export interface SshSettings extends Omit<SshData, 'password' | 'sudoPassword'> {
  host: string;
  password?: Secret;
  sudoPassword?: Secret;
}

export interface Node {
  name: string;
  address: string;
  roles: Role[];
  labels: Record<string, string>;
  /** The names of its groups, in the order of `inventory.groups`. */
  groups?: string[];
  /** All groups of its inventory, so that a selector can tell an empty group from a misspelt one. */
  knownGroups?: string[];
  /** `state: absent` */
  retired: boolean;
  ssh: SshSettings;
  /** Its place in the merged `nodes` list. */
  index: number;
}

export interface VipHost {
  node: Node;
  priority: number;
  interface: string | undefined;
}

export interface Vip {
  ip: string;
  purpose: 'technical' | 'business';
  /** The nodes in service that may hold it, the preferred one first. */
  hosts: VipHost[];
  preempt: boolean;
  /** These five are undefined where the inventory is silent, so that a live value can be kept. */
  routerId: number | undefined;
  password: Secret | undefined;
  version: number | undefined;
  advertMilliseconds: number | undefined;
  unicast: boolean | undefined;
  /** The operator's own Keepalived lines. */
  raw?: { instance?: string[] };
  /** Its place in the merged `vrrpIps` list. */
  index: number;
}

/** The machines and addresses of a cluster. */
export interface Topology {
  cluster: Cluster;
  /** Retired nodes too. */
  allNodes: Node[];
  /** The nodes in service. */
  nodes: Node[];
  /** Undefined when the section is left out, and so not managed. */
  vips: Vip[] | undefined;
}

export interface Inventory extends Topology {
  /** The last file that was named. */
  file: string;
  /** All that were named, as by `-i`. */
  namedFiles: string[];
  /** Those and what they include, the lowest first. */
  files: string[];
  /** The first named file that has the node, by itself or by what it includes. */
  fileOf: (node: Node) => string;
  /** The members in service, in the order of each group's `hosts`. Parents come before children, then names decide. */
  groups: Map<string, Node[]>;
  /** What each task made of its sections, by task name; undefined when it is not managed. */
  settings: Map<string, unknown>;
  warnings: Problem[];
}
