import type { RunRequest } from '../playbook/runner/request.ts';
import type { NodeResult } from '../project/query.ts';
import { EXIT } from './exit-status.ts';
import { runInteractive } from './interactive.ts';
import type { ConnectionOptions } from './options.ts';
import { printJson } from './output.ts';
import { errorKeys } from './views/json.ts';

/** A command's JSON document, but for the form of the nodes' errors. */
interface Result {
  ok: boolean;
  nodes: NodeResult[];
}

/** Runs a command that only reads the nodes, prints its result, and returns the exit status. */
export function runQuery<R extends Result>(
  request: RunRequest,
  options: ConnectionOptions,
  read: (request: RunRequest) => Promise<R>,
  printText: (result: R) => void,
): Promise<number> {
  return runInteractive(request, options, async (interactive) => {
    const result = await read(interactive);
    await interactive.flush();
    return printResult(result, options, printText);
  });
}

export function printResult<R extends Result>(
  result: R,
  { json }: ConnectionOptions,
  printText: (result: R) => void,
): number {
  if (json)
    printJson({ ...result, nodes: result.nodes.map(({ error, ...rest }) => ({ ...rest, ...errorKeys(error) })) });
  else printText(result);
  return result.ok ? EXIT.done : EXIT.failed;
}
