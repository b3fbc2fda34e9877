import { system } from '../../playbook/template/facts.ts';
import { inspect } from '../../engine/cluster/inspect.ts';
import { attend } from '../attend.ts';
import { EXIT } from '../exit-status.ts';
import type { ConnectionOptions } from '../options.ts';
import { paint, print, printError, printJson } from '../output.ts';
import { inService, siteRequest } from '../request.ts';
import { errorKeys } from '../views/json.ts';
import { failureLines } from '../views/problems.ts';
import { table } from '../views/words.ts';

export function run(file: string | undefined, options: ConnectionOptions): Promise<number> {
  return attend(inService(siteRequest(file, options), options), options, async (request) => {
    const answers = await inspect({ ...request, emit: undefined }, (askAll) => askAll(() => system.probe));
    const nodes = answers.map(({ node, value, error }) => ({ name: node.name, facts: value, error }));
    const ok = nodes.every(({ error }) => !error);
    if (options.json) {
      printJson({ ok, nodes: nodes.map(({ name, facts, error }) => ({ name, facts, ...errorKeys(error) })) });
    } else {
      print(nodes.flatMap(({ name, facts }) => (facts ? [paint('bold', name), ...table(rowsOf('facts', facts))] : [])));
      printError(failureLines(nodes));
    }
    return ok ? EXIT.done : EXIT.failed;
  });
}

/** Each value under the name by which a template reads it. */
function rowsOf(name: string, value: unknown): string[][] {
  if (typeof value !== 'object' || Array.isArray(value)) return [[name, JSON.stringify(value)]];
  return Object.entries(value ?? {}).flatMap(([key, child]) => rowsOf(`${name}.${key}`, child));
}
