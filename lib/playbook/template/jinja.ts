// MiniJinja runs as WebAssembly and is given no loader: a template reaches its variables, and nothing else.
import { createRequire } from 'node:module';
import type { Environment } from 'minijinja-js';
import { remember } from '../../collections.ts';
import { quote } from '../../remote/quote.ts';
import { guardReferences, type Guarded } from './references.ts';

/** What is wrong with a template. It never quotes a value. */
export class TemplateError extends Error {
  readonly line: number;
  /** The variable that has no value. */
  readonly missing: string | undefined;

  constructor(message: string, line: number, missing?: string) {
    super(message);
    this.line = line;
    this.missing = missing;
  }
}

/** Gives the value of a variable, or undefined. */
export type Lookup = (name: string) => unknown;

export type Filters = Record<string, (...args: never[]) => unknown>;

const WHOLE_EXPRESSION = /^\{\{((?:(?!\}\}).)*)\}\}$/s;
const MAX_OPERATIONS = 10_000_000;
const guarded = new Map<string, Guarded>();
const environments = new Map<Filters, Environment>();
let failure: TemplateError | undefined;

export function isTemplate(text: string): boolean {
  return /\{[{%]/.test(text);
}

/** `filters` take the place of Ansible's, and override Jinja's own. */
export function renderText(source: string, lookup: Lookup, filters?: Filters): string {
  return run(source, lookup, (jinja, text, values) => jinja.renderStr(text, values), filters);
}

/** A text that is one `{{ expression }}` gives its value, which may be a list; any other gives text. */
export function renderValue(source: string, lookup: Lookup): unknown {
  if (!isTemplate(source)) return source;
  const expression = WHOLE_EXPRESSION.exec(source)?.[1];
  return expression === undefined ? renderText(source, lookup) : evaluate(expression.replaceAll(/^-|-$/g, ''), lookup);
}

export function evaluate(expression: string, lookup: Lookup): unknown {
  return run(`{{${expression} }}`, lookup, (jinja, text, values) => plain(jinja.evalExpr(text.slice(2, -2), values)));
}

/** Throws what can be told without any variable. */
export function checkSyntax(source: string): void {
  attempt((jinja) => jinja.addTemplate('syntax', source.replaceAll(/(?<=[\w\]])\.(\d+)/g, '[$1]')));
}

function run<T>(
  source: string,
  lookup: Lookup,
  work: (jinja: Environment, text: string, values: object) => T,
  filters?: Filters,
): T {
  const { text, names } = remember(guarded, source, () => guardReferences(source));
  const values = names.map((name) => [name, lookup(name)]).filter(([, value]) => value !== undefined);
  return attempt((jinja) => work(jinja, text, Object.fromEntries(values)), filters);
}

function attempt<T>(work: (jinja: Environment) => T, filters = ANSIBLE_FILTERS): T {
  let result: T | undefined;
  try {
    result = work(remember(environments, filters, () => createEnvironment(filters)));
  } catch (error) {
    const [, message = 'it cannot be rendered', line = 1] =
      /^(.*?)(?: \(in .*:(\d+)\))?$/m.exec((error as Error).message) ?? [];
    failure ??= new TemplateError(message.replace('engine ran out of fuel', 'it takes too many steps'), Number(line));
  }
  const found = failure;
  failure = undefined;
  if (found) throw found;
  return result as T;
}

function createEnvironment(filters: Filters): Environment {
  const library = createRequire(import.meta.url)('minijinja-js') as typeof import('minijinja-js');
  const jinja = Object.assign(new library.Environment(), {
    undefinedBehavior: 'strict',
    keepTrailingNewline: true,
    trimBlocks: true,
    debug: false,
    fuel: MAX_OPERATIONS,
  });
  jinja.enablePyCompat();
  jinja.addFilter('__missing', (name: string, line: number) => {
    failure ??= new TemplateError(`"${name}" is undefined`, line, name);
  });
  for (const [name, filter] of Object.entries(filters)) jinja.addFilter(name, filter);
  return jinja;
}

export function isTrue(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.keys(value).length > 0;
  return Boolean(value) && !/^(false|no|off|0)$/i.test(String(value));
}

const ANSIBLE_FILTERS: Filters = {
  bool: (value: unknown) => isTrue(plain(value)),
  quote: (value: string) => quote(value),
  to_json: (value: unknown) => JSON.stringify(plain(value)),
  to_nice_json: (value: unknown) => JSON.stringify(plain(value), undefined, 4),
  b64encode: (value: string) => Buffer.from(String(value)).toString('base64'),
  b64decode: (value: string) => Buffer.from(value, 'base64').toString(),
  basename: (value: string) => value.slice(value.lastIndexOf('/') + 1),
  dirname: (value: string) => value.replace(/\/?[^/]*$/, ''),
  ternary: (value: unknown, yes: unknown, no: unknown) => (isTrue(plain(value)) ? yes : no),
  regex_replace: (value: string, pattern: string, replacement = '') =>
    String(value).replaceAll(new RegExp(pattern, 'g'), replacement.replaceAll(/\\(\d)/g, '$$$1')),
  dict2items: (value: unknown) => Object.entries(plain(value) as object).map(([key, item]) => ({ key, value: item })),
};

function plain(value: unknown): unknown {
  if (value instanceof Map) return Object.fromEntries([...value].map(([key, item]) => [key, plain(item)]));
  return Array.isArray(value) ? value.map(plain) : value;
}
