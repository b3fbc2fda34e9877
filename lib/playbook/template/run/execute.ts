import { fail, TemplateError } from '../error.ts';
import { deeper, isAnsible, joined, spend } from '../rendering.ts';
import type { Loop, Macro, Statement } from '../syntax/tree.ts';
import { orElse } from '../values/access.ts';
import { equals } from '../values/compare.ts';
import { printed } from '../values/print.ts';
import {
  type Callable,
  defined,
  Holder,
  isTruthy,
  itemsOf,
  mappingOf,
  tuple,
  Undefined,
  type Value,
} from '../values/value.ts';
import { executeBlock, executeTemplate } from './blocks.ts';
import { call, evaluate, filtered } from './evaluate.ts';
import { useFile } from './files.ts';
import { assign, type Frame, inside, type Output, valueIn } from './frame.ts';

export function execute(body: Statement[], frame: Frame, output: Output = { parts: [] }): Output {
  for (const statement of body) {
    try {
      spend();
      perform(statement, frame, output);
    } catch (error) {
      if (error instanceof TemplateError) error.line ||= statement.line;
      throw error;
    }
  }
  return output;
}

function perform(node: Statement, frame: Frame, output: Output): unknown {
  switch (node.kind) {
    case 'text':
      return write(output, node.text);
    case 'print':
      return write(output, evaluate(node.value, frame));
    case 'do':
      return defined(evaluate(node.value, frame));
    case 'if':
      return execute(isTruthy(evaluate(node.condition, frame)) ? node.body : node.otherwise, frame, output);
    case 'for':
      return repeat(node, evaluate(node.over, frame), frame, output, 0);
    case 'set':
      return assign(frame, node.target, evaluate(node.value, frame));
    case 'capture': {
      const text = joined(execute(node.body, inside(frame)).parts);
      const value = node.filters.reduce<Value>((last, filter) => filtered(last, filter, frame), text);
      return node.target ? assign(frame, node.target, value) : write(output, value);
    }
    case 'with': {
      const inner = inside(frame);
      for (const [target, value] of node.values) assign(inner, target, evaluate(value, inner));
      return execute(node.body, inner, output);
    }
    case 'macro':
      return frame.own.set(node.name, macroOf(node, frame));
    case 'call':
      return write(output, call(node.call, frame, macroOf(node, frame)));
    case 'include':
    case 'import':
      return useFile(node, frame, (template, inner) =>
        executeTemplate(execute, template, inner, node.kind === 'include' ? output : undefined),
      );
    case 'block':
      return executeBlock(execute, frame.blocks.get(node.name) ?? [], frame, output);
    case 'extends':
      return fail('"extends" must come once, outside any other statement', 'Choose the file with an expression.');
  }
}

function write(output: Output, value: Value): void {
  const text = printed(value);
  spend(text.length / 32);
  output.parts.push(text);
  output.last = value;
}

function repeat(node: Loop, over: Value, frame: Frame, output: Output, depth: number): Output {
  // One frame serves all turns: a new one for each would make a long loop several times as slow.
  const inner = inside(frame);
  const frameOf = (item: Value): Frame => {
    // In provision's dialect, what one turn sets lasts into the next.
    if (isAnsible() && inner.own.size > 1) inner.own.clear();
    assign(inner, node.target, item);
    return inner;
  };
  const { condition } = node;
  const items = condition
    ? itemsOf(over).filter((item) => isTruthy(evaluate(condition, frameOf(item))))
    : itemsOf(over);
  if (items.length === 0) return execute(node.otherwise, inside(frame), output);
  const recurse: Callable = ([children = null]) =>
    deeper(() => joined(repeat(node, children, frame, { parts: [] }, depth + 1).parts));
  let seen: Value | undefined;
  const changed: Callable = (args) => {
    const isSame = seen !== undefined && equals(seen, args);
    seen = args;
    return !isSame;
  };
  const { length } = items;
  const loopAt = (index: number): Holder => {
    const attributes = mappingOf({
      index: BigInt(index + 1),
      index0: BigInt(index),
      revindex: BigInt(length - index),
      revindex0: BigInt(length - index - 1),
      first: index === 0,
      last: index === length - 1,
      length: BigInt(length),
      depth: BigInt(depth + 1),
      depth0: BigInt(depth),
      previtem: orElse(items[index - 1], () => new Undefined('loop.previtem')),
      nextitem: orElse(items[index + 1], () => new Undefined('loop.nextitem')),
      cycle: (args) => args[index % args.length] ?? null,
      changed,
    });
    return new Holder(attributes, recurse);
  };
  let turn = 0;
  inner.outer = (name) => (name === 'loop' ? loopAt(turn) : valueIn(frame, name));
  for (; turn < length; turn++) execute(node.body, frameOf(items[turn] as Value), output);
  return output;
}

function macroOf({ parameters, body, takesMore }: Macro, frame: Frame): Callable {
  return (args, named) => {
    const inner = inside(frame);
    const rest = new Map(named);
    for (const [index, [name, usual]] of parameters.entries()) {
      const given = index < args.length ? args[index] : rest.get(name);
      if (index >= args.length) rest.delete(name);
      inner.own.set(
        name,
        orElse(given, () => (usual ? evaluate(usual, inner) : new Undefined(name))),
      );
    }
    inner.own.set('caller', rest.get('caller') ?? new Undefined('caller'));
    rest.delete('caller');
    if (takesMore) inner.own.set('varargs', tuple(args.slice(parameters.length))).set('kwargs', rest);
    else if (args.length > parameters.length || rest.size > 0)
      fail('too many arguments', 'Compare the call with its macro.');
    return deeper(() => joined(execute(body, inner).parts));
  };
}
