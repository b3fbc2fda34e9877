import { readFacts } from '../../project/query.ts';
import type { ConnectionOptions } from '../options.ts';
import { paint, print, printError } from '../output.ts';
import { inService, siteRequest } from '../request.ts';
import { runQuery } from '../result.ts';
import { failureLines } from '../views/problems.ts';
import { table } from '../views/words.ts';

export function run(file: string | undefined, options: ConnectionOptions): Promise<number> {
  return runQuery(inService(siteRequest(file, options), options), options, readFacts, ({ nodes }) => {
    print(nodes.flatMap(({ name, facts }) => (facts ? [paint('bold', name), ...table(rowsOf('facts', facts))] : [])));
    printError(failureLines(nodes));
  });
}

/** Each value under the name by which a template reads it. */
function rowsOf(name: string, value: unknown): string[][] {
  if (typeof value !== 'object' || Array.isArray(value)) return [[name, JSON.stringify(value)]];
  return Object.entries(value ?? {}).flatMap(([key, child]) => rowsOf(`${name}.${key}`, child));
}
