import type { X509Certificate } from 'node:crypto';
import type { Fact, Node, NodeContext, Resource, Secret } from '../../lib/task-api.ts';
import type { Frontend } from './frontends.ts';
import type { BalancerSection } from './schema.ts';
import type { Lines } from './syntax.ts';

export type Service = Required<NonNullable<BalancerSection['service']>>;

export interface Stats {
  port: number;
  listen: 'loopback' | 'node' | 'all';
  login: { username: string; password: Secret } | undefined;
  prometheus: boolean;
}

export interface Balancer extends Pick<BalancerSection, 'timeouts' | 'maxconn' | 'threads' | 'logging' | 'raw'> {
  /** The nodes that run HAProxy. All others are cleaned of it. */
  nodes: Node[];
  frontends: Frontend[];
  stats: Stats | undefined;
  maintenance: { retryAfter: number; tls?: { chain: X509Certificate[]; key: Secret } };
  wholeConfig: string | undefined;
  install: boolean;
  service: Service;
  /** Undefined when the inventory leaves `routers` out. */
  routing?: Routing;
}

export interface Bind {
  address: string;
  port: number;
}

/** What the router task contributes to the configuration. */
export interface Routing {
  /** Where routers serve on a node. The TCP frontends give way there. */
  binds(node: Node): Bind[];
  /** Their other listeners. */
  metricsBinds(node: Node): Bind[];
  /** The nodes that routes lead to. */
  servers: Set<Node>;
  certificatePaths: string[];
  facts: Fact[];
  secrets: Secret[];
  /** Where routes come from a cluster: replaces this with the routing of now, if one of the nodes runs a router. */
  refresh?(nodes: Node[]): Promise<void>;
  /** Undefined on a balancer that runs no router. */
  describe(context: NodeContext<Balancer>, relations: Loading): RoutingPart | undefined;
}

/** The relations of a file that HAProxy reads when it starts. */
export type Loading = Pick<Resource, 'needs' | 'notify'>;

export interface RoutingPart {
  global: Lines;
  sections(maintenance: MaintenanceRules): string[];
  /** The content of the map of routes. */
  map: string;
  /** What HAProxy reads from other files at a reload, as far as the configuration does not show it. */
  loaded: string;
  resources: Resource[];
  warnings: string[];
  notes: string[];
}

/** Lines that keep business VIPs closed during maintenance. */
export interface MaintenanceRules {
  http: Lines;
  /** For the connections that meet an HAProxy condition, once a ClientHello has been read. */
  passthrough(condition: string): Lines;
}
