import type { Schema, Static } from '../../document/fields.ts';
import { validatorOf } from '../../document/validator.ts';

/** What a JSON file that provision stored on a node holds, or what is wrong with it. */
export function parseStored<S extends Schema>(text: string, schema: S): Static<S> | 'damaged' | 'newer' {
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch {
    return 'damaged';
  }
  if (Object(data).version > FORMAT_VERSION) return 'newer';
  return validatorOf(schema as object)(data) ? (data as Static<S>) : 'damaged';
}

/** Of state.json, run.json and manifest.json. Keys that an earlier release passes over do not raise it. */
export const FORMAT_VERSION = 1;
