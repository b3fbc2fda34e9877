// `block` and `extends`.
import { fail } from '../error.ts';
import { deeper, joined } from '../rendering.ts';
import type { Template } from '../syntax/statements.ts';
import type { Statement } from '../syntax/tree.ts';
import { asText, Holder, type Value } from '../values/value.ts';
import { evaluate } from './evaluate.ts';
import { type Blocks, type Frame, inside, type Output } from './frame.ts';

type Execute = (body: Statement[], frame: Frame, output?: Output) => Output;

export function executeTemplate(
  execute: Execute,
  template: Template,
  frame: Frame,
  output?: Output,
  inherited: Blocks = new Map(),
): Output {
  const blocks = new Map(inherited);
  for (const [name, body] of template.blocks) blocks.set(name, [...(blocks.get(name) ?? []), body]);
  frame.blocks = blocks;
  if (blocks.size > 0)
    frame.own.set(
      'self',
      new Holder(new Map([...blocks].map(([name, bodies]) => [name, () => textOfBlock(execute, bodies, frame)]))),
    );
  const at = template.body.findIndex(({ kind }) => kind === 'extends');
  const node = template.body[at];
  if (node?.kind !== 'extends') return execute(template.body, frame, output);
  const written = execute(template.body.slice(0, at), frame, output);
  const parent = frame.tools.load(asText(evaluate(node.file, frame)));
  if (!parent) return fail('the template that this one extends is not found', 'Put it beside this one.');
  // What follows only sets names.
  execute(
    template.body.slice(at + 1).filter(({ kind }) => !['text', 'print', 'block'].includes(kind)),
    frame,
  );
  return deeper(() => executeTemplate(execute, parent, frame, written, blocks));
}

export function executeBlock(
  execute: Execute,
  [body, ...inherited]: Statement[][],
  frame: Frame,
  output?: Output,
): Output {
  const inner = inside(frame);
  inner.own.set('super', () => textOfBlock(execute, inherited, frame));
  return deeper(() => execute(body ?? fail('no other template has this block'), inner, output));
}

function textOfBlock(execute: Execute, bodies: Statement[][], frame: Frame): Value {
  return joined(executeBlock(execute, bodies, frame).parts);
}
