import { remember } from '../../../collections.ts';
import type { Node } from '../../../inventory/inventory.ts';
import { listNodes } from '../words.ts';

export interface PlanView {
  /** Nothing is folded. */
  isFull?: boolean;
  /** By name. */
  nodes?: Map<string, Pick<Node, 'address' | 'roles'>>;
  /** The most characters for a list of nodes. */
  namesWidth?: number;
  /** The built-in tasks, whose files follow from the inventory and hold no text of the user's to review. */
  builtIn?: string[];
}

/** Fewer like things than this are easier to read one by one. */
export const FOLD_FROM = 3;

export function nodesIn(view: PlanView, names: string[]): string {
  return listNodes(names, view.isFull ? Infinity : undefined, view.namesWidth);
}

const patterns = new WeakMap<PlanView, Map<string, RegExp>>();

/** The text with `<node>` and `<address>` in place of the node's own. */
export function withoutOwnName(view: PlanView, node: string, text: string): string {
  const address = view.nodes?.get(node)?.address ?? node;
  if (!text.includes(node) && !text.includes(address)) return text;
  const pattern = remember(
    remember(patterns, view, () => new Map<string, RegExp>()),
    node,
    () => {
      const words = [node, address].map((word) => word.replaceAll(/[^\w-]/g, '\\$&'));
      return new RegExp(`(?<![A-Za-z\\d])(?:${words.join('|')})(?![A-Za-z\\d])`, 'g');
    },
  );
  return text.replaceAll(pattern, (found) => (found === node ? '<node>' : '<address>'));
}
