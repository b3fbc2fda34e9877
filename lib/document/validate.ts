import type { ErrorObject } from 'ajv';
import { uniqueBy } from '../collections.ts';
import { isAddress, isCidr } from '../network.ts';
import { suggest } from '../suggest.ts';
import { branchOf, expectation, formatPath, type Path, type Shape, shapeOfKey } from './shape.ts';
import { validatorOf } from './validator.ts';

export interface Violation {
  path: Path;
  message: string;
  remedy?: string;
  /** The fault is in the last key of the path, not in its value. */
  atKey?: boolean;
}

/** Every way in which the data breaks the schema, one for each place. With `isSecret`, no value is quoted. */
export function findViolations(data: unknown, shape: Shape, isSecret = false): Violation[] {
  const validate = validatorOf(shape);
  if (validate(data)) return [];
  const errors = (validate.errors ?? []).filter(
    ({ keyword, propertyName }) => keyword !== 'if' && propertyName === undefined,
  );
  const violations = uniqueBy(
    errors.map((error) => explain(error, data, isSecret ? { ...shape, secret: true } : shape)),
    ({ path }) => formatPath(path),
  );
  // A misspelt key is one mistake, although it also leaves the right key missing.
  const suggested = new Set(
    violations.filter(({ atKey }) => atKey).map(({ path, remedy }) => `${formatPath(path.slice(0, -1))} ${remedy}`),
  );
  return violations.filter(
    ({ path, atKey }) => atKey || !suggested.has(`${formatPath(path.slice(0, -1))} Did you mean "${path.at(-1)}"?`),
  );
}

function explain(error: ErrorObject, data: unknown, root: Shape): Violation {
  const { path, value, shape, secret } = descend(error.instancePath, data, root);
  const branch = branchFor(value, shape);
  if (error.keyword === 'additionalProperties') {
    const key = String(error.params.additionalProperty);
    const remedy = remedyForText(key) ?? suggest(key, Object.keys(branch.properties ?? {}));
    return { path: [...path, key], atKey: true, message: 'unknown key', remedy };
  }
  if (error.keyword === 'propertyNames') {
    return {
      path: [...path, String(error.params.propertyName)],
      atKey: true,
      message: `expected ${expectation(branch.propertyNames ?? {})}`,
    };
  }
  if (error.keyword === 'required') {
    const key = String(error.params.missingProperty);
    return { path: [...path, key], message: `missing; expected ${expectation(shapeOfKey(branch, key) ?? {})}` };
  }
  if (error.keyword === 'maxItems') return { path, message: `the limit is ${branch.maxItems} entries` };
  if (path.length === 0 && value === null && branchOf(shape, 'object'))
    return { path, message: `the file is empty; expected ${expectation(shape)}` };
  // Text in the place of a mapping is often a mistyped line of it, and may hold its password.
  const isHidden = secret || (typeof value === 'string' && /[:=]\S*@|(password|key)\w*[:=]|^-----/i.test(value));
  return {
    path,
    message: `expected ${expectation(error.keyword === 'const' ? shape : branch)}, found ${describeValue(value, isHidden)}`,
    remedy:
      value === null && secret ? 'Give it a value, in quotes if it starts with "#" or "&".' : remedyFor(value, branch),
  };
}

function descend(
  pointer: string,
  data: unknown,
  root: Shape,
): { path: Path; value: unknown; shape: Shape; secret: boolean } {
  const found = { path: [] as Path, value: data, shape: root, secret: root.secret === true };
  for (const token of pointer.split('/').slice(1)) {
    const key = token.replaceAll('~1', '/').replaceAll('~0', '~');
    const branch = branchFor(found.value, found.shape);
    found.path.push(Array.isArray(found.value) ? Number(key) : key);
    found.shape = (Array.isArray(found.value) ? branch.items : shapeOfKey(branch, key)) ?? {};
    found.value = (found.value as Record<string, unknown>)[key];
    found.secret ||= found.shape.secret === true;
  }
  return found;
}

function branchFor(value: unknown, shape: Shape): Shape {
  const type = Array.isArray(value) ? 'array' : typeof value === 'number' ? 'integer' : typeof value;
  return (value !== null && branchOf(shape, type)) || shape;
}

function describeValue(value: unknown, isHidden: boolean): string {
  if (value === null || value === '') return 'nothing';
  if (Array.isArray(value)) return value.length === 0 ? 'an empty list' : 'a list';
  if (typeof value === 'object') return Object.keys(value).length === 0 ? 'an empty mapping' : 'a mapping';
  if (isHidden) return 'other text';
  const text = JSON.stringify(value);
  return text.length > 80 ? `${text.slice(0, 77)}...` : text;
}

function remedyForText(text: string): string | undefined {
  if (text.includes('\u00A0')) return 'Type a plain space in place of the no-break space.';
  return /^[\w-]+:[^\s/]/.test(text) ? 'Put a space after the colon.' : undefined;
}

function remedyFor(value: unknown, shape: Shape): string | undefined {
  if (value === null) return 'Give it a value, or delete the line.';
  if (typeof value !== 'string') return undefined;
  if (branchOf(shape, 'object')) return remedyForText(value);
  if (shape.format === 'address' && isCidr(value)) return 'Leave out the prefix length.';
  if (shape.format === 'cidr' && isAddress(value)) return 'Add the prefix length.';
  if ((shape.enum || shape.format) && /^[\w./:-]+(, *[\w./:-]+)+$/.test(value))
    return `Write several values as a list: [${value.split(/[, ]+/).join(', ')}]`;
  const suggestion = shape.enum && suggest(value, shape.enum);
  return suggestion?.startsWith('Did') ? suggestion : undefined;
}
