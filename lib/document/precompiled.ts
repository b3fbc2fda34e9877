import type { ValidateFunction } from 'ajv';

/** By the schema's JSON. The build fills it with the built-in schemas; any other is compiled when it is needed. */
export function precompiledWith(_formats: object): Map<string, ValidateFunction> {
  return new Map();
}
