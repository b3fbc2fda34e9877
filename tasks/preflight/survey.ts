import type { Finding, Inventory, Node, Probe } from '../../lib/task-api.ts';
import type { Machine } from './machine.ts';

/** One exchange with each of the nodes. Those that could not be asked are left out of the result. */
export type Ask = <T>(nodes: Node[], question: (node: Node) => Probe<T>, title?: string) => Promise<Map<Node, T>>;

/** What was read first. The other nodes in service are read too, since the selected ones are compared with them. */
export interface Survey {
  inventory: Inventory;
  selected: Set<Node>;
  machines: Map<Node, Machine>;
}

export interface NodeFinding {
  node: Node;
  finding: Finding;
}

export const isControlPlane = ({ roles }: Node): boolean => roles.includes('control-plane');

export const runsKubelet = (node: Node): boolean => isControlPlane(node) || node.roles.includes('worker');

/** The control planes carry etcd, unless some nodes have that role. */
export function etcdMembers({ nodes }: Inventory): Node[] {
  const named = nodes.filter(({ roles }) => roles.includes('etcd'));
  return named.length > 0 ? named : nodes.filter(isControlPlane);
}

const MAX_NAMES = 6;

export function namesOf(nodes: Node[]): string {
  const names = nodes.slice(0, MAX_NAMES).map(({ name }) => name);
  return names.join(', ') + (nodes.length > MAX_NAMES ? ` and ${nodes.length - MAX_NAMES} more` : '');
}
