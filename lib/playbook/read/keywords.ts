import type { Keywords } from './model.ts';

const CONDITIONS = ['when', 'changed_when', 'failed_when', 'until'];

/** Makes lists of the keywords that take one value or several. A blank one counts as left out. */
export function withLists(typed: Record<string, unknown>): Keywords {
  const data: Keywords = Object.fromEntries(
    Object.entries(typed).filter(([key, value]) => value !== null || /^(loop|with_\w+)$/.test(key)),
  );
  for (const key of CONDITIONS) if (key in data) data[key] = [data[key]].flat();
  for (const key of ['notify', 'listen']) if (key in data) data[key] = [data[key]].flat().map(String);
  if ('tags' in data) data.tags = [data.tags].flat(2).flatMap((tag) => String(tag).split(/\s*,\s*/));
  if ('name' in data) data.name = String(data.name);
  return data;
}
