// Jinja as Ansible renders it. A template reaches its variables and what its options give it. test/ansible compares the two.
import { remember } from '../../collections.ts';
import { fail, TemplateError } from './error.ts';
import { LastResults } from './last-results.ts';
import { type Dialect, joined, type LookUp, rendering } from './rendering.ts';
import { executeTemplate } from './run/blocks.ts';
import { execute } from './run/execute.ts';
import type { Output } from './run/frame.ts';
import { FUNCTIONS } from './run/functions.ts';
import { lookupFunctions } from './run/lookup.ts';
import type { Use } from './syntax/names.ts';
import { parseTemplate, type Template } from './syntax/statements.ts';
import { fromData, toData } from './values/data.ts';
import { printed } from './values/print.ts';
import type { Library } from './values/signature.ts';
import { orUndefined, type Value } from './values/value.ts';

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
  lookUp?: LookUp;
}

const WHOLE_EXPRESSION = /^\{\{((?:(?!\}\}).)*)\}\}$/s;
const parsed = new Map<string, Template>();
const [ofFiles, ofValues] = [new LastResults<Template>(), new LastResults<Template>()];

export function isTemplate(text: string): boolean {
  return /\{[{%]/.test(text);
}

/** For a file. */
export function renderText(source: string, lookup: Lookup, options: Options = {}): string {
  const template = parse(source, options);
  return runUnlessKnown(ofFiles, template, lookup, options, ({ parts, last }) =>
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
  return runUnlessKnown(ofValues, template, lookup, options, ({ parts, last = null }) => {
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

export function usesOf(source: string, options: Options = {}): Use[] {
  return parse(source, options).uses;
}

/** The variables and functions that a value in one of provision's own playbooks names. */
export function namesIn(source: string): string[] {
  return isTemplate(source) ? parse(source, {}).names : [];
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

function runUnlessKnown<T>(
  results: LastResults<Template>,
  template: Template,
  lookup: Lookup,
  options: Options,
  finish: (output: Output) => T,
): T | string {
  if (options.filters) return run(template, lookup, options, finish);
  const { dialect, lookUp, load } = options;
  return results.of<T>(template, { lookup, lookUp, load }, (sources, note) =>
    run(template, sources.lookup, { dialect, ...sources }, (output) => note(finish(output))),
  );
}

function run<T>(template: Template, lookup: Lookup, options: Options, finish: (output: Output) => T): T {
  const { dialect = 'provision', lookUp } = options;
  // provision's dialect reads all first: a secret in a branch that is not taken with assumed facts may be needed with
  // the real ones. In Ansible's, a variable that cannot be worked out is an error only where it is used.
  const early = new Map(dialect === 'provision' ? template.names.map((name) => [name, lookup(name)]) : []);
  const read = (name: string): unknown =>
    dialect === 'ansible' ? orUndefined(() => lookup(name)) : early.has(name) ? early.get(name) : lookup(name);
  const values = new Map<string, Value | undefined>();
  const outer = (name: string): Value | undefined => {
    if (!values.has(name)) {
      const data = read(name);
      values.set(name, data === undefined ? data : fromData(data));
    }
    return values.get(name);
  };
  const { syntax } = template;
  const loaded = new Set([template]);
  const load = (name: string): Template | undefined => {
    const source = options.load?.(name);
    if (source === undefined) return source;
    const other = remember(parsed, JSON.stringify(syntax) + source, () => parseTemplate(source, syntax));
    loaded.add(other);
    return other;
  };
  // Only text that the template spells out is rendered again. Text from a node never is.
  const expand = (text: string): unknown =>
    [...loaded].some(({ texts }) => texts.has(text)) ? renderValue(text, lookup, options) : text;
  const functions = lookUp ? Object.assign(lookupFunctions(lookUp, expand), FUNCTIONS) : FUNCTIONS;
  const frame = {
    own: new Map(),
    outer,
    blocks: new Map(),
    tools: { filters: libraryOf(options.filters), functions, load },
  };
  const nodeName = (): string => printed(outer('inventory_hostname') ?? null);
  const around = { source: template.source, nodeName, lookUp, outcomes: 1 };
  return rendering(dialect, () => finish(executeTemplate(execute, template, frame)), around);
}

function libraryOf(filters: Filters = {}): Library {
  return Object.fromEntries(
    Object.entries(filters).map(([name, filter]) => [
      name,
      (args) => fromData(filter(...(args.map(toData) as never[]))),
    ]),
  );
}
