// Renders the Jinja in another tool's values. An import reads all values as text and knows neither facts nor roles'
// defaults, so a condition or a sum could come out wrong. Only variables and a few filters are therefore rendered.
import { escape } from 'node:querystring';
import { isTemplate, renderText, TemplateError } from '../playbook/template/jinja.ts';
import { type Reference, replaceReferences } from './references.ts';
import { type Expand, orUnresolved, Unresolved } from './value.ts';

const ENV_LOOKUP = /\blookup\(\s*['"](?:ansible\.builtin\.)?env['"]\s*,\s*('[^']*'|"[^"]*")\s*\)/g;
const ALLOWED_TAG =
  /\{\{-?(?:[\s|(),._\d]|'[^']*'|"[^"]*"|\b(?:true|false|default|d|int|string|bool|trim|urlencode|url_quote)\b)+-?\}\}/gi;
const MAX_STEPS = 1000;
// A cycle would use up the stack before the steps.
const MAX_DEPTH = 64;
const MAX_LENGTH = 100_000;

/** Fills in variables, `env.NAME` and `lookup('env', NAME)`. */
export function templates(variable: (name: string) => unknown): Expand {
  return (typed, outside) => {
    let steps = 0;

    const valueOf = ({ text, name, steps: path }: Reference, depth: number): string => {
      if (++steps > MAX_STEPS || depth >= MAX_DEPTH) throw new Unresolved('its variables refer to each other');
      if (path.some((step) => !/^(\.|\[['"]|\[\d+\])/.test(step))) throw new Unresolved('it is a Jinja expression');
      const keys = path.map((step) => step.replaceAll(/^\.|^\[['"]?|['"]?\]$/g, ''));
      const [data, [key]] = [variable(name), keys];
      if (/^(__)?env$/.test(name) && key && data === undefined) return orMarker('unset', () => outside.env(key));
      const found = keys.reduce(childOf, data);
      if (typeof found === 'string') return orMarker('unknown', () => render(found, depth + 1));
      return marker(found ? 'unknown' : 'unset', `the variable ${text} has no single value in the files`);
    };

    const render = (text: string, depth: number): string => {
      if (text.startsWith('$ANSIBLE_VAULT')) {
        if (outside.vault) return outside.vault(text);
        throw new Unresolved('it is encrypted');
      }
      if (text.includes('{%')) throw new Unresolved('it is a Jinja statement');
      if (!isTemplate(text)) return text;
      const references: Reference[] = [];
      const numbered = replaceReferences(
        text.replaceAll(ENV_LOOKUP, '__env[$1]'),
        (one) => `_${references.push(one) - 1}`,
      );
      if (isTemplate(numbered.replaceAll(ALLOWED_TAG, ''))) throw new Unresolved('it is a Jinja expression');
      const values = references.map((reference) => valueOf(reference, depth));
      if (values.reduce((sum, { length }) => sum + length, text.length) > MAX_LENGTH)
        throw new Unresolved(`it expands to more than ${MAX_LENGTH} characters`);
      const result = renderText(numbered, (name) => values[Number(name.slice(1))], { filters: FILTERS });
      const [, cause] = /\0(?:unset|unknown) ([^\0]*)\0/.exec(result) ?? [];
      if (cause) throw new Unresolved(cause);
      return result;
    };

    try {
      return render(typed, 0);
    } catch (error) {
      throw error instanceof TemplateError ? new Unresolved('it is a Jinja expression') : error;
    }
  };
}

/** Stands for a variable without a value, which matters only if it reaches the result. `default` replaces an unset one. */
function marker(kind: 'unset' | 'unknown', cause: string): string {
  return `\0${kind} ${cause}\0`;
}

function orMarker(kind: 'unset' | 'unknown', read: () => string): string {
  const text = orUnresolved(read);
  return text instanceof Unresolved ? marker(kind, text.message) : text;
}

function childOf(holder: unknown, key: string): unknown {
  return typeof holder === 'object' ? Object.getOwnPropertyDescriptor(holder ?? {}, key)?.value : undefined;
}

function orElse(value: unknown, fallback: unknown = '', alsoIfEmpty = false): unknown {
  return String(value).startsWith('\0unset ') || (alsoIfEmpty && value === '') ? fallback : value;
}

// The markers of secrets.ts stay whole too: the inventory takes passwords without encoding.
function encode(value: unknown): string {
  return String(value).includes('\0') ? String(value) : escape(String(value));
}

const FILTERS = { default: orElse, d: orElse, urlencode: encode, url_quote: encode, int: String, bool: String };
