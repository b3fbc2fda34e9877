import { entriesInOrder, objectInOrder } from '../../document/key-order.ts';
import { InputError } from '../../errors.ts';
import type { Variables } from '../read/variables.ts';
import { suggest } from '../../suggest.ts';
import { FURTHER_FACTS } from './ansible-facts.ts';
import { meansNo } from './filters/choices.ts';
import { type Dialect, evaluate, type Options, renderText, renderValue, TemplateError } from './jinja.ts';
import { WholeFloat } from './values/data.ts';

/** Names that provision gives values itself. They are worked out only when a template asks. */
export type BuiltinVars = Map<string, () => unknown>;

/** What one step sees on one node. A variable's value may be a template itself. */
export class Scope {
  /** Whether anything rendered so far has read a secret. */
  hasReadSecret = false;
  readonly #variables: Variables;
  readonly #builtins: BuiltinVars;
  readonly #secrets: BuiltinVars;
  readonly #options: Options;
  readonly #resolving: string[] = [];

  constructor(variables: Variables, builtins: BuiltinVars, secrets: BuiltinVars, dialect: Dialect = 'provision') {
    this.#options = { dialect };
    this.#variables = variables;
    this.#builtins = builtins;
    this.#secrets = secrets;
  }

  withItem(item: unknown): Scope {
    const scope = new Scope(
      this.#variables,
      new Map(this.#builtins).set('item', () => item),
      this.#secrets,
      this.#options.dialect,
    );
    scope.hasReadSecret = this.hasReadSecret;
    return scope;
  }

  /** Renders all the text in a value of the playbook. */
  render(value: unknown, place: () => string): unknown {
    if (typeof value === 'string') return this.#at(place, () => renderValue(value, this.#lookup, this.#options));
    if (Array.isArray(value)) return value.map((item) => this.render(item, place));
    if (typeof value !== 'object' || value === null || value instanceof WholeFloat) return value;
    return objectInOrder(entriesInOrder(value).map(([key, item]) => [key, this.render(item, place)]));
  }

  renderFile(source: string, file: string, load?: Options['load']): string {
    return this.#at(
      (line) => `${file}:${line}`,
      () => renderText(source, this.#lookup, { ...this.#options, load }),
    );
  }

  holds(condition: string, place: () => string): boolean {
    if (/^(yes|no|on|off)$/i.test(condition)) return isTrue(condition);
    const result = condition.startsWith('{{')
      ? this.render(condition, place)
      : this.#at(place, () => evaluate(condition, this.#lookup, this.#options));
    if (this.#options.dialect !== 'ansible' || typeof result === 'boolean') return isTrue(result);
    throw new InputError({
      place: place(),
      message: 'the condition gives neither true nor false',
      remedy: 'Add `| bool`, `is truthy` or a comparison.',
    });
  }

  readonly #lookup = (name: string): unknown => {
    const variable = this.#variables.get(name);
    if (this.#builtins.has(name)) return this.#builtins.get(name)?.();
    // Only the command line outranks a secret: a default of the same name must not.
    if (this.#secrets.has(name) && !variable?.place().startsWith('--var')) {
      this.hasReadSecret = true;
      return this.#secrets.get(name)?.();
    }
    if (!variable) return this.#furtherFact(name);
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
      return this.render(variable.value, variable.place);
    } finally {
      this.#resolving.pop();
    }
  };

  #furtherFact(name: string): unknown {
    const [, fact = ''] = /^ansible_(.+)/.exec(name) ?? [];
    return Object.hasOwn(FURTHER_FACTS, fact) ? Object(this.#builtins.get('ansible_facts')?.())[fact] : undefined;
  }

  #at<T>(place: (line: number) => string, work: () => T): T {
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
    const names = [this.#variables, this.#builtins, this.#secrets].flatMap((layer) => [...layer.keys()]);
    let [known, value]: [string[], unknown] = [names, this.#lookup(steps[0] ?? '')];
    while (value !== undefined && steps.length > 1) {
      steps.shift();
      [known, value] = [Object.keys(Object(value)), Object(value)[steps[0] ?? '']];
    }
    const hint = suggest(steps[0] ?? '', known);
    const isUseful = hint?.startsWith('Did') || (hint && known !== names);
    return isUseful && hint ? hint : 'Set it in `vars` or with --var, or give it a `| default(...)`.';
  }
}

function isTrue(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.keys(value).length > 0;
  return Boolean(value) && !meansNo(String(value));
}
