import { isMapping, WholeFloat } from '../../../../document/ansible-values.ts';
import { asText } from '../../../read/arguments.ts';
import { plain } from '../../../template/values/lazy.ts';
import { defineModule, failure } from '../../module.ts';
import { anyValue, required } from '../../params.ts';

interface Option {
  type?: string;
  elements?: string;
  required?: boolean;
  choices?: unknown[];
  options?: Record<string, Option | null>;
}

const isScalar = (value: unknown): boolean => typeof value !== 'object' || value instanceof WholeFloat;
/** What Ansible can convert to each type. It takes anything for the others. */
const FITS: Record<string, (value: unknown) => boolean> = {
  int: (value) => isScalar(value) && /^\s*([-+]?\d+(\.0*)?|true|false)\s*$/.test(String(value)),
  float: (value) => isScalar(value) && (typeof value === 'boolean' || !Number.isNaN(Number.parseFloat(String(value)))),
  bool: (value) => isScalar(value) && /^(true|false|yes|no|on|off|[ynft10](\.0)?)$/i.test(String(value)),
  dict: (value) => isMapping(value) || (typeof value === 'string' && /^\{|=/.test(value)),
  list: (value) => !isMapping(value),
};

export const validateArgumentSpec = defineModule({
  name: 'validate_argument_spec',
  summary: "Checks variables against a specification. A role's meta/argument_specs.yml is checked without it.",
  params: { argument_spec: { ...required(anyValue), isCondition: true }, provided_arguments: anyValue },
  isReadOnly: true,
  isOnController: true,
  build({ argument_spec, provided_arguments }, { scope, placeOf }) {
    const given = new Map(Object.entries(provided_arguments ?? {}));
    // Descriptions may hold what only looks like a template.
    const rendered = (value: unknown): never => plain(scope.render(value, placeOf)) as never;
    const spec = typeof argument_spec === 'string' ? rendered(argument_spec) : argument_spec;
    const argument_errors = faultsOf(
      spec as Option['options'],
      (name) => given.get(name) ?? plain(scope.variable(name)),
      rendered,
    );
    if (argument_errors.length === 0) return { result: { msg: 'The arg spec validation passed' } };
    return failure(argument_errors.join('; '), { argument_errors });
  },
});

function faultsOf(
  options: Option['options'],
  valueOf: (name: string) => unknown,
  rendered: <T>(value: T) => T,
  above = '',
): string[] {
  return Object.entries(options ?? {}).flatMap(([key, option]) => {
    const [name, value] = [above + key, valueOf(key)];
    const { type = 'str', elements = 'raw', options: inner } = option ?? {};
    if (value === undefined || value === null)
      return value === undefined && rendered(option?.required) ? `${name} is required` : [];
    if (FITS[type]?.(value) === false) return `${name} must be of the type ${type}`;
    const items = type === 'list' && Array.isArray(value) ? value : [value];
    if (type === 'list' && items.some((item) => FITS[elements]?.(item) === false))
      return `each item of ${name} must be of the type ${elements}`;
    const choices = rendered(option?.choices)?.map(asText);
    const spellings = (item: unknown): string[] => [
      asText(item),
      ...(typeof item === 'boolean' ? [item ? 'yes' : 'no'] : []),
    ];
    if (choices && !items.every((item) => spellings(item).some((text) => choices.includes(text))))
      return `${name} must be one of ${choices.join(', ')}`;
    return items.filter(isMapping).flatMap((item) => faultsOf(inner, (one) => item[one], rendered, `${name}.`));
  });
}
