import { fail, TemplateError } from '../error.ts';
import { deeper } from '../rendering.ts';
import type { Template } from '../syntax/statements.ts';
import type { Statement } from '../syntax/tree.ts';
import { orElse } from '../values/access.ts';
import { asText, Holder, Undefined } from '../values/value.ts';
import { evaluate } from './evaluate.ts';
import { type Frame, inside } from './frame.ts';

/** `include`, `import` and `from`. */
export function useFile(
  node: Statement & { kind: 'include' | 'import' },
  frame: Frame,
  execute: (template: Template, frame: Frame) => unknown,
): void {
  const inner = node.seesNames ? inside(frame) : { ...inside(frame), outer: () => undefined };
  const isFound = [evaluate(node.file, frame)].flat().some((name) => {
    try {
      const template = frame.tools.load(asText(name));
      if (template) deeper(() => execute(template, inner));
      return template;
    } catch (error) {
      // The place of the error is this statement, so the message gives the line in the other file.
      if (!(error instanceof TemplateError) || !error.line) throw error;
      const message = error.message.startsWith('at line ')
        ? error.message
        : `at line ${error.line} of a template that this brings in: ${error.message}`;
      throw new TemplateError(message, { missing: error.missing, remedy: error.remedy });
    }
  });
  if (!isFound && !(node.kind === 'include' && node.isOptional)) fail('template not found', 'Put it beside this one.');
  if (node.kind === 'include') return;
  if (typeof node.as === 'string') frame.own.set(node.as, new Holder(inner.own));
  else
    for (const [name, alias] of node.as)
      frame.own.set(
        alias,
        orElse(inner.own.get(name), () => new Undefined(name)),
      );
}
