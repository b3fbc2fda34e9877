import type { Shape } from './shape.ts';

/** Standard JSON Schema (draft 7) for editors: without the annotations of fields.ts, and as lenient as they make reading. */
export function toJsonSchema(shape: Shape, title: string): object {
  return { $schema: 'http://json-schema.org/draft-07/schema#', title, ...translate(shape) };
}

function translate(shape: Shape): object {
  const forms = [...formsOf(shape), ...(shape.blankIsAbsent ? [{ type: 'null' }] : [])];
  return {
    description: shape.description,
    default: shape.default,
    ...(forms.length === 1 ? forms[0] : { anyOf: forms }),
  };
}

function formsOf(shape: Shape): object[] {
  if (shape.anyOf) return shape.anyOf.flatMap(formsOf);
  const { properties, items, additionalProperties, propertyNames, format } = shape;
  const form = {
    ...Object.fromEntries(Object.entries(shape).filter(([keyword]) => KEPT.has(keyword))),
    properties:
      properties && Object.fromEntries(Object.entries(properties).map(([key, child]) => [key, translate(child)])),
    patternProperties: shape.allowsAnchorKeys ? { '^x-': {} } : undefined,
    additionalProperties:
      typeof additionalProperties === 'object' ? translate(additionalProperties) : additionalProperties,
    propertyNames: propertyNames && translate(propertyNames),
    items: items && translate(items),
  };
  if (items) return [form, ...formsOf(items).filter((single) => !('properties' in single && single.properties))];
  if (format === 'address') return ['ipv4', 'ipv6'].map((family) => ({ ...form, format: family }));
  // An editor takes `zone: 1` for a number.
  const isFreeText = shape.type === 'string' && !shape.enum && !format && !('pattern' in shape);
  return isFreeText ? [form, { type: 'number' }] : [form];
}

const KEPT = new Set(
  'type enum const required pattern minLength minimum maximum minItems maxItems minProperties maxProperties'.split(' '),
);
