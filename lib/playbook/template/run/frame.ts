import { fail } from '../error.ts';
import type { Template } from '../syntax/statements.ts';
import type { Statement, Target } from '../syntax/tree.ts';
import type { Library } from '../values/signature.ts';
import { Holder, itemsOf, type Value } from '../values/value.ts';

/** The names that a part of a template sees. */
export interface Frame {
  own: Map<string, Value>;
  outer: (name: string) => Value | undefined;
  blocks: Blocks;
  tools: Tools;
}

export interface Tools {
  functions: Library;
  /** They take the place of the usual filters of their names. */
  filters: Library;
  /** Gives another template by its name, if there is one. */
  load: (name: string) => Template | undefined;
}

/** The bodies of each block, from the template that extends to the one that is extended. */
export type Blocks = Map<string, Statement[][]>;

/** What a template has written so far, and the value of its last part. */
export interface Output {
  parts: string[];
  last?: Value;
}

export function inside(frame: Frame): Frame {
  return { own: new Map(), outer: (name) => valueIn(frame, name), blocks: frame.blocks, tools: frame.tools };
}

export function valueIn({ own, outer }: Frame, name: string): Value | undefined {
  return own.has(name) ? own.get(name) : outer(name);
}

export function assign(frame: Frame, target: Target, value: Value): void {
  if (Array.isArray(target)) {
    const items = itemsOf(value);
    if (items.length !== target.length)
      fail(
        `expected ${target.length} values to unpack, but found ${items.length}`,
        'For the pairs of a mapping, use `.items()`.',
      );
    for (const [index, one] of target.entries()) assign(frame, one, items[index] as Value);
  } else if (target.attribute) {
    const holder = valueIn(frame, target.name);
    if (!(holder instanceof Holder))
      fail(`"${target.name}" is no namespace`, `Begin with {% set ${target.name} = namespace() %}.`);
    holder.attributes.set(target.attribute, value);
  } else frame.own.set(target.name, value);
}
