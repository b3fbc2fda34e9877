import { remember } from '../../collections.ts';
import { isMapping, UnsafeText, VaultText } from '../../document/ansible-values.ts';
import { entriesInOrder, objectInOrder } from '../../document/key-order.ts';
import { InputError } from '../../errors.ts';
import { suggest } from '../../suggest.ts';
import type { Variable, VariableSource } from '../read/variables.ts';
import { meansNo } from './filters/choices.ts';
import { type Dialect, evaluate, isTemplate, type Options, renderText, renderValue, TemplateError } from './jinja.ts';
import { LazyRecord } from './values/lazy.ts';

/** Names that provision gives values itself. They are worked out only when a template asks. */
export interface BuiltinVars {
  get(name: string): (() => unknown) | undefined;
  keys(): Iterable<string>;
}

export interface ScopeHooks extends Pick<Options, 'lookUp'> {
  /** It may throw, where a variable could yet be defined. */
  whenUndefined?: () => void;
  /** Learns each text that comes out of a vault. */
  hide?: (value: string) => void;
}

/** What one step sees on one node. A variable's value may be a template itself. */
export class Scope {
  /** Whether anything rendered so far has read a secret. */
  hasReadSecret = false;
  readonly #variables: VariableSource;
  readonly #builtins: BuiltinVars;
  readonly #secrets: BuiltinVars;
  readonly #options: Options;
  readonly #hooks: ScopeHooks;
  readonly #values = new Map<Variable, unknown>();
  readonly #resolving: string[] = [];

  constructor(
    variables: VariableSource,
    builtins: BuiltinVars,
    secrets: BuiltinVars,
    dialect: Dialect = 'provision',
    hooks: ScopeHooks = {},
  ) {
    this.#options = { dialect, lookUp: hooks.lookUp };
    this.#variables = variables;
    this.#builtins = builtins;
    this.#secrets = secrets;
    this.#hooks = hooks;
  }

  /** Renders all the text in a value of the playbook. */
  render(value: unknown, place: () => string): unknown {
    if (typeof value === 'string') return this.at(place, () => renderValue(value, this.#lookup, this.#options));
    if (Array.isArray(value)) return value.map((item) => this.render(item, place));
    if (value instanceof UnsafeText) return value.text;
    if (value instanceof VaultText) return this.#secret(value.text());
    if (!isMapping(value)) return value;
    return objectInOrder(entriesInOrder(value).map(([key, item]) => [key, this.render(item, place)]));
  }

  renderFile(source: string, file: string, load?: Options['load']): string {
    return this.at(
      (line) => `${file}:${line}`,
      () => renderText(source, this.#lookup, { ...this.#options, load }),
    );
  }

  evaluate(expression: string, place: () => string): unknown {
    return this.at(place, () => evaluate(expression, this.#lookup, this.#options));
  }

  holds(condition: unknown, place: () => string): boolean {
    if (typeof condition === 'boolean') return condition;
    if (this.#options.dialect !== 'ansible') {
      const text = String(condition);
      if (/^(yes|no|on|off)$/i.test(text)) return isTrue(text);
      return isTrue(text.startsWith('{{') ? this.render(text, place) : this.evaluate(text, place));
    }
    // Ansible takes what a template in a condition gives for the condition.
    const expression =
      typeof condition !== 'string' || isTemplate(condition) ? this.render(condition, place) : condition;
    const result = typeof expression === 'string' ? this.evaluate(expression, place) : expression;
    if (typeof result === 'boolean') return result;
    throw new InputError({
      place: place(),
      message: 'the condition gives neither true nor false',
      remedy: 'Add `| bool`, `is truthy` or a comparison.',
    });
  }

  /** Undefined when there is none. */
  variable(name: string): unknown {
    return this.#lookup(name);
  }

  /** How a variable was set, before it is rendered. */
  definitionOf(name: string): Variable | undefined {
    return this.#variables.get(name);
  }

  names(): string[] {
    return [...new Set([this.#variables, this.#builtins, this.#secrets].flatMap((layer) => [...layer.keys()]))];
  }

  valueOf(name: string, variable: Variable): unknown {
    if (variable.read) {
      const value = variable.read();
      this.hasReadSecret ||= variable.isSecret === true;
      return value;
    }
    if (this.#resolving.includes(name)) {
      const circle = [...this.#resolving, name].join(' needs ');
      throw new InputError({
        place: variable.place(),
        message: `the variable refers to itself: ${circle}`,
        remedy: 'Give one of these variables a value of its own.',
      });
    }
    this.#resolving.push(name);
    try {
      const value = remember(this.#values, variable, () => this.render(variable.value, variable.place));
      return variable.isSecret ? this.#secret(value) : value;
    } finally {
      this.#resolving.pop();
    }
  }

  readonly #lookup = (name: string): unknown => {
    const builtin = this.#builtins.get(name);
    if (builtin) return builtin();
    const variable = this.#variables.get(name);
    // Only the command line outranks a secret: a default of the same name must not.
    if (this.#secrets.get(name) && !variable?.place().startsWith('--var')) {
      this.hasReadSecret = true;
      return this.#secrets.get(name)?.();
    }
    return variable ? this.valueOf(name, variable) : (this.#fact(name) ?? this.#hooks.whenUndefined?.());
  };

  // These give way to a variable, which a released playbook may have set in their place.
  #fact(name: string): unknown {
    const [, fact] = /^ansible_(.+)/.exec(name) ?? [];
    const facts = fact && this.#builtins.get('ansible_facts')?.();
    if (!fact || !facts) return undefined;
    return facts instanceof LazyRecord ? facts.read(fact) : new Map(Object.entries(facts)).get(fact);
  }

  #secret(value: unknown): unknown {
    this.hasReadSecret = true;
    if (typeof value === 'string') this.#hooks.hide?.(value);
    else if (Array.isArray(value) || isMapping(value)) for (const item of Object.values(value)) this.#secret(item);
    return value;
  }

  /** Gives the errors of templates their place. */
  at<T>(place: (line: number) => string, work: () => T): T {
    try {
      return work();
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      const remedy = error.remedy ?? this.#remedyFor(error.missing);
      const refusal = new InputError({ place: place(error.line || 1), message: error.message, remedy });
      throw Object.assign(refusal, { cause: error });
    }
  }

  #remedyFor(missing: string | undefined): string {
    if (missing === undefined)
      return 'Templates are Jinja. Put text that only looks like one between {% raw %} and {% endraw %}.';
    if (missing.startsWith('ansible_')) return '`provision facts` shows what `facts` holds.';
    if (!/^[\p{L}\p{N}_.]+$/u.test(missing)) return 'Check the key or the index, or add a `| default(...)`.';
    const steps = missing.split('.');
    const names = this.names();
    let [known, value]: [string[], unknown] = [names, this.#lookup(steps[0] ?? '')];
    while (value !== undefined && steps.length > 1) {
      steps.shift();
      if (value instanceof LazyRecord) return 'Check the key, or add a `| default(...)`.';
      [known, value] = [Object.keys(Object(value)), Object(value)[steps[0] ?? '']];
    }
    const hint = suggest(steps[0] ?? '', known);
    const isUseful = hint?.startsWith('Did') || (hint && known !== names);
    return isUseful && hint ? hint : 'Set it in `vars` or with --var, or give it a `| default(...)`.';
  }
}

function isTrue(value: unknown): boolean {
  if (value instanceof LazyRecord) return true;
  if (typeof value === 'object' && value !== null) return Object.keys(value).length > 0;
  return Boolean(value) && !meansNo(String(value));
}
