// Jinja as Ansible renders it. A template reaches its variables, and nothing else. test/ansible compares the two.
import { remember } from '../../collections.ts';
import { fail, TemplateError } from './error.ts';
import { type Dialect, joined, rendering } from './rendering.ts';
import { execute, type Output } from './run/execute.ts';
import { parseTemplate, type Template } from './syntax/statements.ts';
import { fromData, toData } from './values/data.ts';
import type { Library } from './values/signature.ts';
import { Undefined, type Value } from './values/value.ts';

export { type Dialect, TemplateError };

/** Gives the value of a variable, or undefined. */
export type Lookup = (name: string) => unknown;

export type Filters = Record<string, (...args: never[]) => unknown>;

export interface Options {
  dialect?: Dialect;
  /** They take the place of the usual filters of their names. */
  filters?: Filters;
  /** Gives the text for `include` and `import`. It alone decides which files a template can reach. */
  load?: (name: string) => string | undefined;
  /** Behind `lookup`, `query` and `q`. */
  lookUp?: (name: string, terms: unknown[], options: Record<string, unknown>) => unknown[];
}

const WHOLE_EXPRESSION = /^\{\{((?:(?!\}\}).)*)\}\}$/s;
const parsed = new Map<string, Template>();

export function isTemplate(text: string): boolean {
  return /\{[{%]/.test(text);
}

/** For a file. */
export function renderText(source: string, lookup: Lookup, options: Options = {}): string {
  const template = parse(source, options);
  return run(template, lookup, options, ({ parts, last }) =>
    // Ansible puts the last newline back only after text.
    parts.length <= 1 && typeof last !== 'string' ? joined(parts) : textOf(parts, template),
  );
}

/**
 * For a value in a playbook. A text that is one `{{ expression }}` gives its value, which may be a list; any other
 * gives text. In Ansible's dialect, so does any template that writes just one value.
 */
export function renderValue(source: string, lookup: Lookup, options: Options = {}): unknown {
  if (!isTemplate(source)) return source;
  const isAnsible = options.dialect === 'ansible';
  const template = parse(source, options, isAnsible);
  return run(template, lookup, options, ({ parts, last = null }) => {
    const isOneValue = isAnsible ? parts.length <= 1 : WHOLE_EXPRESSION.test(source);
    return isOneValue && typeof last !== 'string' ? toData(last) : textOf(parts, template);
  });
}

/** For a condition, which has no braces. */
export function evaluate(expression: string, lookup: Lookup, options: Options = {}): unknown {
  const template = parse(`{{ ${expression} }}`, options);
  return run(template, lookup, options, ({ last = null }) =>
    template.body.length === 1 ? toData(last) : fail('expected one expression', 'Write it without {{ and }}.'),
  );
}

/** Throws what can be told without any variable. */
export function checkSyntax(source: string, options: Options = {}): void {
  parse(source, options);
}

function parse(source: string, { dialect = 'provision' }: Options, keepsBackslashes = false): Template {
  return remember(parsed, `${dialect} ${keepsBackslashes} ${source}`, () =>
    rendering(dialect, () =>
      parseTemplate(source, {
        variable: ['{{', '}}'],
        block: ['{%', '%}'],
        comment: ['{#', '#}'],
        trimBlocks: true,
        lstripBlocks: false,
        trimsRaw: dialect === 'provision',
        keepsLastNewline: dialect === 'provision',
        keepsBackslashes,
        newline: dialect === 'ansible' ? '\n' : undefined,
      }),
    ),
  );
}

function textOf(parts: string[], { ending: { newline, count } }: Template): string {
  const text = joined(parts);
  let present = 0;
  while (present < count && text.endsWith(newline, text.length - present * newline.length)) present++;
  return text + newline.repeat(count - present);
}

function run<T>({ body, names, syntax }: Template, lookup: Lookup, options: Options, finish: (output: Output) => T): T {
  // All are read first: a secret in a branch that is not taken with assumed facts may be needed with the real ones.
  const readers = new Map(names.map((name) => [name, read(name, lookup, options)]));
  const values = new Map<string, Value | undefined>();
  const outer = (name: string): Value | undefined => {
    if (!values.has(name)) {
      const data = (readers.get(name) ?? read(name, lookup, options))();
      values.set(name, data === undefined ? data : fromData(data));
    }
    return values.get(name);
  };
  const load = (name: string): Template['body'] | undefined => {
    const source = options.load?.(name);
    return source === undefined
      ? source
      : remember(parsed, JSON.stringify(syntax) + source, () => parseTemplate(source, syntax)).body;
  };
  const frame = { own: new Map(), outer, filters: libraryOf(options.filters), load };
  return rendering(options.dialect ?? 'provision', () => finish(execute(body, frame)));
}

/** In Ansible's dialect, a variable that cannot be worked out is an error only where it is used. */
function read(name: string, lookup: Lookup, { dialect }: Options): () => unknown {
  try {
    const data = lookup(name);
    return () => data;
  } catch (error) {
    if (dialect !== 'ansible') throw error;
    const { cause } = error as Error;
    return () => {
      if (cause instanceof TemplateError && cause.missing) return new Undefined(cause.missing);
      throw error;
    };
  }
}

function libraryOf(filters: Filters = {}): Library {
  return Object.fromEntries(
    Object.entries(filters).map(([name, filter]) => [
      name,
      (args) => fromData(filter(...(args.map(toData) as never[]))),
    ]),
  );
}
