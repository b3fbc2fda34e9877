// Python's regular expressions, outside a template.
import type { Type } from 'typebox';
import { InputError, NodeError } from '../../../../errors.ts';
import { TemplateError } from '../../../template/error.ts';
import { expanded } from '../../../template/filters/patterns.ts';
import { compilePattern, matchesOf } from '../../../template/filters/python-pattern.ts';
import { rendering } from '../../../template/rendering.ts';
import { anyText, converted } from '../../params.ts';

/** A key whose text is a valid expression. */
export const regexp: Type.TUnsafe<string> = converted(anyText, (source) => {
  try {
    compile(source);
    return source;
  } catch (error) {
    throw error instanceof NodeError ? new InputError({ message: error.message, remedy: error.remedy }) : error;
  }
});

export function compile(source: string, isMultiline = false): RegExp {
  return asAnsible(() => compilePattern(source, { ignoresCase: false, isMultiline }));
}

export function search(pattern: RegExp, text: string): RegExpExecArray | undefined {
  return asAnsible(() => matchesOf(pattern, text, 1)[0]);
}

export function searchAll(pattern: RegExp, text: string): RegExpExecArray[] {
  return asAnsible(() => matchesOf(pattern, text));
}

/** Fills in \1 and \g<name>. */
export function expand(replacement: string, match: RegExpExecArray): string {
  return asAnsible(() => expanded(replacement, match));
}

/** For `grep -P`, which takes a line break for the end of a pattern, and whose `$` differs between its versions. */
export function forGrep(source: string, isMultiline: boolean): string {
  const [head = ''] = /^\(\?[a-z]+\)/.exec(source) ?? [];
  const hasLines = isMultiline || head.includes('m');
  const body = source.replaceAll(/\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\$/gs, (part) =>
    part === '$' && !hasLines ? '\\Z' : part,
  );
  return `(?${hasLines ? '' : '-'}m)${body.replaceAll('\n', '\\n')}`;
}

function asAnsible<T>(work: () => T): T {
  try {
    return rendering('ansible', work);
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    throw new NodeError(error.message, { remedy: error.remedy ?? 'Check the backslashes of the replacement.' });
  }
}
