import { fail } from '../error.ts';
import { applyFilter, applyTest } from '../filters/index.ts';
import { isAnsible, spend } from '../rendering.ts';
import type { Arguments, Expression, FilterCall } from '../syntax/tree.ts';
import { childOf, orElse, sliceOf } from '../values/access.ts';
import { calculate } from '../values/arithmetic.ts';
import { COMPARISONS, decimalOf } from '../values/compare.ts';
import { methodOf } from '../values/methods.ts';
import { entryOf } from '../values/signature.ts';
import {
  asKey,
  asMapping,
  asText,
  defined,
  Holder,
  isNumber,
  isTruthy,
  itemsOf,
  kindOf,
  mismatch,
  tuple,
  Undefined,
  type Value,
} from '../values/value.ts';
import { type Frame, valueIn } from './frame.ts';

export function evaluate(node: Expression, frame: Frame): Value {
  spend();
  const of = (inner: Expression): Value => evaluate(inner, frame);
  switch (node.kind) {
    case 'literal':
      return node.value;
    case 'name':
      return orElse(valueIn(frame, node.name), () => new Undefined(node.name, node.line));
    case 'list':
      return node.items.map(of);
    case 'tuple':
      return tuple(node.items.map(of));
    case 'mapping':
      return new Map(node.entries.map(([key, value]) => [asKey(of(key)), of(value)]));
    case 'attribute':
    case 'item': {
      const holder = of(node.of);
      const key = node.kind === 'item' ? of(node.key) : node.name;
      return orElse(childOf(holder, key), () => new Undefined(pathOf(node), node.line));
    }
    case 'slice':
      return sliceOf(
        of(node.of),
        node.bounds.map((bound) => (bound ? of(bound) : null)),
      );
    case 'call':
      return call(node, frame);
    case 'filter':
      return filtered(of(node.of), node, frame);
    case 'test': {
      const value = of(node.of);
      const [args, named] = argumentsOf(node, frame);
      return applyTest(node.name, [value, ...args], named);
    }
    case 'unary':
      return node.sign === 'not' ? !isTruthy(of(node.of)) : signed(node.sign, decimalOf(of(node.of)));
    case 'binary': {
      const left = of(node.left);
      if (node.sign === 'and' || node.sign === 'or')
        return isTruthy(left) === (node.sign === 'or') ? left : of(node.right);
      return calculate(node.sign, defined(left), defined(of(node.right)));
    }
    case 'comparison': {
      let left = of(node.first);
      // provision's dialect reads `a < b < c` as `(a < b) < c`.
      if (!isAnsible())
        return node.rest.reduce<Value>((last, [sign, right]) => COMPARISONS[sign]?.(last, of(right)) ?? false, left);
      return node.rest.every(([sign, right]) => COMPARISONS[sign]?.(left, (left = of(right))));
    }
    case 'choice':
      return isTruthy(of(node.condition)) ? of(node.yes) : node.no ? of(node.no) : new Undefined('');
  }
}

export function filtered(value: Value, node: FilterCall, frame: Frame): Value {
  const [args, named] = argumentsOf(node, frame);
  const own = entryOf(frame.tools.filters, node.name);
  return own ? own([value, ...args], named) : applyFilter(node.name, [value, ...args], named);
}

export function call(node: Expression & { kind: 'call' }, frame: Frame, caller?: Value): Value {
  const [args, named] = argumentsOf(node, frame);
  if (caller) named.set('caller', caller);
  const { of } = node;
  let callee: Value;
  if (of.kind === 'attribute') {
    const holder = defined(evaluate(of.of, frame));
    const method = methodOf(holder, of.name);
    if (typeof holder === 'string' || (Array.isArray(holder) && !/^(append|extend)$/.test(of.name)))
      spend(holder.length / 32);
    if (method) return method([holder, ...args.map(defined)], named);
    callee =
      childOf(holder, of.name) ??
      fail(`${kindOf(holder)} has no method "${of.name}"`, 'Check the value, or use a filter.');
  } else if (of.kind === 'name') {
    const own = valueIn(frame, of.name);
    callee =
      typeof own === 'function' || own instanceof Holder
        ? own
        : (entryOf(frame.tools.functions, of.name) ?? fail(`unknown function ${of.name}`));
  } else callee = evaluate(of, frame);
  const work = callee instanceof Holder ? callee.call : callee;
  return typeof work === 'function' ? work(args, named) : mismatch('a macro', callee);
}

function argumentsOf({ args }: Arguments, frame: Frame): [Value[], Map<string, Value>] {
  let positional: Value[] = [];
  const named = new Map<string, Value>();
  for (const { key, value: node } of args) {
    const value = evaluate(node, frame);
    if (key === undefined) positional.push(value);
    else if (key === '*') positional = [...positional, ...itemsOf(value)];
    else if (key === '**') for (const [name, item] of asMapping(value)) named.set(asText(name), item);
    else named.set(key, value);
  }
  return [positional, named];
}

function signed(sign: string, value: Value): Value {
  if (!isNumber(value)) return mismatch('a number', value);
  const number = typeof value === 'boolean' ? BigInt(value) : value;
  return sign === '-' ? -number : number;
}

/** As the template writes it. A key that is worked out is left out, since it may be a secret. */
function pathOf(node: Expression): string {
  if (node.kind === 'name') return node.name;
  if (node.kind === 'attribute') return `${pathOf(node.of)}.${node.name}`;
  if (node.kind === 'item') return `${pathOf(node.of)}[${pathOf(node.key)}]`;
  if (node.kind === 'literal') return typeof node.value === 'string' ? `'${node.value}'` : String(node.value);
  return '(...)';
}
