import { groupBy, unique } from '../../collections.ts';
import { mergeHistories, type PastRun, readHistory } from '../../engine/state/history.ts';
import { inspect } from '../../engine/cluster/inspect.ts';
import { reportError } from '../../engine/report.ts';
import { attend } from '../attend.ts';
import { EXIT } from '../exit-status.ts';
import type { ConnectionOptions } from '../options.ts';
import { paint, print, printError, printJson, type Text } from '../output.ts';
import { siteRequest } from '../request.ts';
import { errorKeys } from '../views/json.ts';
import { failureLines } from '../views/problems.ts';
import { listNames } from '../views/words.ts';

export function run(options: ConnectionOptions): Promise<number> {
  return attend(siteRequest(undefined, options), options, async (request) => {
    const answers = await inspect(request, (askAll) => askAll(() => readHistory));
    await request.settle();
    const runs = mergeHistories(
      new Map(answers.flatMap(({ node, value }) => (value ? [[node.name, value] as const] : []))),
    );
    const nodes = answers.map(({ node, value, error }) => {
      const damage = value?.find((transaction) => transaction.damage)?.damage;
      return { name: node.name, error: error ?? (damage && reportError(damage)) };
    });
    const ok = nodes.every(({ error }) => !error);
    if (options.json) {
      printJson({ ok, runs, nodes: nodes.map(({ name, error }) => ({ name, ...errorKeys(error) })) });
    } else {
      print(runs.length > 0 ? runs.flatMap(runLines) : ['The nodes remember no run.']);
      printError(failureLines(nodes));
    }
    return ok ? EXIT.done : EXIT.failed;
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
