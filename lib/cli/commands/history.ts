import { groupBy, unique } from '../../collections.ts';
import type { PastRun } from '../../engine/state/history.ts';
import { readRuns } from '../../project/query.ts';
import type { ConnectionOptions } from '../options.ts';
import { paint, print, printError, type Text } from '../output.ts';
import { siteRequest } from '../request.ts';
import { runQuery } from '../result.ts';
import { failureLines } from '../views/problems.ts';
import { listNames } from '../views/words.ts';

export function run(options: ConnectionOptions): Promise<number> {
  return runQuery(siteRequest(undefined, options), options, readRuns, ({ runs, nodes }) => {
    print(runs.length > 0 ? runs.flatMap(runLines) : ['The nodes remember no run.']);
    printError(failureLines(nodes));
  });
}

function runLines({ run: id, startedAt, operator, command = '', nodes }: PastRun): Text[] {
  const what = unique(nodes.flatMap(({ changes }) => changes.map(({ action, resource }) => `${action} ${resource}`)));
  return [
    [paint('bold', id), `  ${startedAt.slice(0, 19).replace('T', ' ')} UTC  ${operator}  ${command}`],
    ...[...groupBy(nodes, ({ outcome }) => outcome)].map(([outcome, same]) => [
      '  ',
      paint(outcome === 'committed' ? 'green' : 'red', outcome),
      ` on ${listNames(same.map(({ name }) => name))}`,
    ]),
    ...(what.length > 0 ? [paint('dim', `  ${listNames(what, 3)}`)] : []),
  ];
}
