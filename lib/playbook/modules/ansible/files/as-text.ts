import { JSON_FILTERS } from '../../../template/filters/json.ts';
import { rendering } from '../../../template/rendering.ts';
import { fromData } from '../../../template/values/data.ts';
import { textOf } from '../../../template/values/print.ts';
import { typed } from '../../params.ts';

/** For text that lands in a file, where Ansible writes `true` as True. */
export const textValue = typed('text', asText);

export function asText(given: unknown): string {
  return typeof given === 'string' ? given : rendering('ansible', () => textOf(fromData(given)));
}

export function asJson(given: unknown): string {
  return rendering('ansible', () => textOf(JSON_FILTERS.to_json?.([fromData(given)], new Map()) ?? null));
}
