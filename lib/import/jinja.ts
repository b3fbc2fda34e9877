import { escape } from 'node:querystring';
import { isRecord } from '../document/shape.ts';
import { type Expand, type Outside, Unresolved } from './value.ts';

const QUOTED = String.raw`(?:'[^']*'|"[^"]*")`;
const LOOKUP = new RegExp(String.raw`^lookup\(\s*['"](?:ansible\.builtin\.)?env['"]\s*,\s*(${QUOTED})\s*\)$`);
const DEFAULT = new RegExp(String.raw`^(?:default|d)\(\s*(${QUOTED}|[\w.]+)\s*(?:,\s*true\s*)?\)$`, 'i');
const MAX_STEPS = 1000;
// A cycle would use up the stack before the steps.
const MAX_DEPTH = 64;
const MAX_LENGTH = 100_000;

/** The part of Jinja that needs no evaluation: variables, `env.NAME`, `lookup('env', NAME)` and `default`. */
export function jinja(variable: (name: string) => unknown): Expand {
  return (typed, outside) => {
    let steps = 0;
    const render = (text: string, depth: number): string => {
      if (text.startsWith('$ANSIBLE_VAULT')) throw new Unresolved('it is encrypted');
      if (text.includes('{%')) throw new Unresolved('it is a Jinja statement');
      const result = text.replaceAll(/\{\{-?([^{}]*?)-?\}\}/g, (_, expression: string) => {
        if (++steps > MAX_STEPS || depth >= MAX_DEPTH) throw new Unresolved('its variables refer to each other');
        return evaluate(expression, outside, variable, (inner) => render(inner, depth + 1));
      });
      if (result.length > MAX_LENGTH) throw new Unresolved(`it expands to more than ${MAX_LENGTH} characters`);
      if (result.includes('{{')) throw new Unresolved('it is a Jinja expression');
      return result;
    };
    return render(typed, 0);
  };
}

function evaluate(
  expression: string,
  outside: Outside,
  variable: (name: string) => unknown,
  render: (text: string) => string,
): string {
  const [subject = '', ...filters] = expression.split('|').map((part) => part.trim());
  const defaults = filters
    .filter((filter) => !/^(int|string|bool|trim|urlencode|url_quote)$/.test(filter))
    .map((filter) => DEFAULT.exec(filter)?.[1]);
  const isPath = /^[A-Za-z_]\w*(\.\w+|\[(\d+|'[^']*'|"[^"]*")\])*$/.test(subject);
  const looked = LOOKUP.exec(subject)?.[1];
  if (defaults.includes(undefined) || !(isPath || looked)) throw new Unresolved('it is a Jinja expression');
  const [typedDefault] = defaults;
  const fallback =
    typedDefault &&
    (/^[A-Za-z_]/.test(typedDefault) && !/^(true|false)$/i.test(typedDefault)
      ? `{{ ${typedDefault} }}`
      : unquote(typedDefault));
  const [name = '', ...keys] = looked
    ? ['env', unquote(looked)]
    : (subject.match(/\w+|'[^']*'|"[^"]*"/g) ?? []).map(unquote);
  if (name === 'env' && keys[0] && variable(name) === undefined)
    return outside.env(keys[0], fallback && render(fallback));
  const found =
    keys.reduce(
      (holder, key) =>
        (isRecord(holder) || Array.isArray(holder)) && Object.hasOwn(holder, key)
          ? (holder as Record<string, unknown>)[key]
          : undefined,
      variable(name),
    ) ?? fallback;
  if (typeof found !== 'string') throw new Unresolved(`the variable ${subject} has no single value in the files`);
  const text = render(found);
  // A marked reference stays one: the inventory takes passwords without encoding.
  return filters.some((filter) => filter.startsWith('url')) && !text.includes('\0') ? escape(text) : text;
}

function unquote(text: string): string {
  return text.replace(/^(['"])(.*)\1$/s, '$2');
}
