import { createRequire } from 'node:module';
import type { Ajv, CodeOptions, ValidateFunction } from 'ajv';
import { remember } from '../collections.ts';
import { isAddress, isCidr, isHostName, splitHostPort } from '../network.ts';
import { PRECOMPILED } from './precompiled.ts';
import type { Shape } from './shape.ts';

const FORMATS = {
  address: isAddress,
  cidr: isCidr,
  'address-or-cidr': (text: string) => isAddress(text) || isCidr(text),
  host: (text: string) => isAddress(text) || isHostName(text),
  regex: isPattern,
  'host-port': (text: string) => splitHostPort(text) !== undefined,
};

const validators = new Map<string, ValidateFunction>();
// A step's keys are checked for each node, and the text of a schema costs more than the check.
const byIdentity = new WeakMap<Shape, ValidateFunction>();

export function validatorOf(shape: Shape): ValidateFunction {
  return remember(byIdentity, shape, () => {
    const key = JSON.stringify(shape);
    return remember(
      validators,
      key,
      () => PRECOMPILED.get(key)?.(FORMATS) ?? compile(shape, { optimize: false }).validate,
    );
  });
}

export function usedSchemas(): string[] {
  return [...validators.keys()];
}

export function compile(shape: Shape, code: CodeOptions): { ajv: Ajv; validate: ValidateFunction } {
  const library = createRequire(import.meta.url)('ajv') as { Ajv: typeof Ajv };
  // Tests check the schemas themselves; doing that here would cost 50 ms.
  const ajv = new library.Ajv({
    allErrors: true,
    strict: false,
    validateSchema: false,
    meta: false,
    messages: false,
    formats: FORMATS,
    code,
  });
  return { ajv, validate: ajv.compile(chooseBranchesByType(shape)) };
}

// With anyOf, ajv would report why each branch failed; only the branch of the value's own type matters.
function chooseBranchesByType(shape: Shape): object {
  if (shape.anyOf) {
    return {
      type: shape.anyOf.map(({ type }) => type),
      // oxlint-disable-next-line unicorn/no-thenable -- a JSON Schema keyword
      allOf: shape.anyOf.map((branch) => ({ if: { type: branch.type }, then: chooseBranchesByType(branch) })),
    };
  }
  const { properties, items, additionalProperties } = shape;
  return {
    ...shape,
    ...(items && { items: chooseBranchesByType(items) }),
    ...(typeof additionalProperties === 'object' && {
      additionalProperties: chooseBranchesByType(additionalProperties),
    }),
    ...(properties && {
      properties: Object.fromEntries(
        Object.entries(properties).map(([key, child]) => [key, chooseBranchesByType(child)]),
      ),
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
