import { createRequire } from 'node:module';
import type { Ajv, Options, ValidateFunction } from 'ajv';
import { remember } from '../collections.ts';
import { isAddress, isCidr, isHostName, splitHostPort } from '../network.ts';
import { precompiledWith } from './precompiled.ts';
import type { Shape } from './shape.ts';

const FORMATS = {
  address: isAddress,
  cidr: isCidr,
  'address-or-cidr': (text: string) => isAddress(text) || isCidr(text),
  host: (text: string) => isAddress(text) || isHostName(text),
  regex: isPattern,
  'host-port': (text: string) => splitHostPort(text) !== undefined,
};

export const AJV_OPTIONS: Options = {
  allErrors: true,
  strict: false,
  // Tests check the schemas themselves; doing that here would cost 50 ms.
  validateSchema: false,
  meta: false,
  messages: false,
  formats: FORMATS,
};

const precompiled = precompiledWith(FORMATS);
const validators = new Map<string, ValidateFunction>();
// A step's keys are checked for each node, and the text of a schema costs more than the check.
const byIdentity = new WeakMap<Shape, ValidateFunction>();

export function validatorOf(shape: Shape): ValidateFunction {
  return remember(byIdentity, shape, () => {
    const key = JSON.stringify(shape);
    return remember(validators, key, () => precompiled.get(key) ?? compile(shape));
  });
}

export function usedSchemas(): string[] {
  return [...validators.keys()];
}

function compile(shape: Shape): ValidateFunction {
  const library = createRequire(import.meta.url)('ajv') as { Ajv: typeof Ajv };
  return new library.Ajv({ ...AJV_OPTIONS, code: { optimize: false } }).compile(chooseBranchesByType(shape));
}

/**
 * With anyOf, ajv would report why each branch failed; only the branch of the value's own type matters.
 * `share` may replace each part of the schema by a reference.
 */
export function chooseBranchesByType(shape: Shape, share = (part: object): object => part): object {
  const convert = (part: Shape): object => share(chooseBranchesByType(part, share));
  if (shape.anyOf) {
    return {
      type: shape.anyOf.map(({ type }) => type),
      // oxlint-disable-next-line unicorn/no-thenable -- a JSON Schema keyword
      allOf: shape.anyOf.map((branch) => ({ if: { type: branch.type }, then: convert(branch) })),
    };
  }
  const { properties, items, additionalProperties } = shape;
  return {
    ...shape,
    ...(items && { items: convert(items) }),
    ...(typeof additionalProperties === 'object' && { additionalProperties: convert(additionalProperties) }),
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([key, child]) => [key, convert(child)])),
    }),
  };
}

function isPattern(text: string): boolean {
  try {
    return Boolean(RegExp(text));
  } catch {
    return false;
  }
}
