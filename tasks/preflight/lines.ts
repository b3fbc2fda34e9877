import { groupBy } from '../../lib/task-api.ts';

/** The "KEY VALUE" lines that the scripts print. A line without a value counts for nothing. */
export interface Lines {
  first(key: string): string | undefined;
  all(key: string): string[];
}

export function readLines(output: string): Lines {
  const byKey = groupBy(output.matchAll(/^(\S+) +(\S.*)$/gm), ([, key]) => key);
  const all = (key: string): string[] => byKey.get(key)?.map(([, , value = '']) => value.trim()) ?? [];
  return { all, first: (key) => all(key)[0] };
}
