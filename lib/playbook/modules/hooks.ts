import type { Node } from '../../inventory/inventory.ts';
import { evaluateSelector } from '../../inventory/select.ts';
import type { Hook } from '../../resources/resource.ts';

/** Where the hooks for a node run: there, on this machine, or on another node that fits the selector. */
export function placeOfHooks(
  selector: string | undefined,
  own: Node,
  nodes: Node[],
  refuse: (message: string, remedy?: string) => void,
): Pick<Hook, 'on' | 'once'> {
  if (selector === undefined) return { on: [own.name] };
  if (selector === 'localhost') return { on: 'controller' };
  const { nodes: found, problems } = evaluateSelector(selector, nodes);
  if (problems[0] || found.length === 0)
    refuse(problems[0]?.message ?? `"${selector}" matches no node`, problems[0]?.remedy);
  const others = found.filter((node) => node !== own);
  return { on: (others.length > 0 ? others : found).map(({ name }) => name), once: true };
}
