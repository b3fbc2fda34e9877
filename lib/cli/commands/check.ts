import { groupBy } from '../../collections.ts';
import { checkRun } from '../../playbook/runner/check.ts';
import type { Finding } from '../../engine/task.ts';
import { attend } from '../attend.ts';
import { EXIT } from '../exit-status.ts';
import type { ConnectionOptions } from '../options.ts';
import { paint, print, printJson, type Style, type Text } from '../output.ts';
import { siteRequest } from '../request.ts';
import { errorKeys } from '../views/json.ts';
import { failureLines } from '../views/problems.ts';
import { count, listNames } from '../views/words.ts';

const STYLES: Record<Finding['status'], Style> = { ok: 'green', skipped: 'yellow', failed: 'red' };

export function run(file: string | undefined, options: ConnectionOptions): Promise<number> {
  return attend(siteRequest(file, options), options, async (request) => {
    const answers = await checkRun(request);
    await request.settle();
    const all = answers.flatMap(({ node, value = [] }) => value.map((finding) => ({ name: node.name, finding })));
    const checks = [...groupBy(all, ({ finding }) => JSON.stringify(finding)).values()].map((same) => ({
      ...same[0].finding,
      nodes: same.map(({ name }) => name),
    }));
    const nodes = answers.map(({ node, error }) => ({ name: node.name, error }));
    const having = (status: string): typeof checks => checks.filter((check) => check.status === status);
    const unreached = nodes.filter(({ error }) => error).length;
    const ok = having('failed').length === 0 && unreached === 0;
    if (options.json) {
      printJson({ ok, checks, nodes: nodes.map(({ name, error }) => ({ name, ...errorKeys(error) })) });
    } else {
      const totals = [
        ...Object.keys(STYLES).map((status) => `${having(status).length} ${status}`),
        ...(unreached > 0 ? [`${count(unreached, 'node')} not checked`] : []),
      ];
      print([
        ...Object.keys(STYLES).flatMap(having).flatMap(findingLines),
        ...failureLines(nodes),
        paint(ok ? 'bold' : 'red', `Checks: ${totals.join(', ')}.`),
      ]);
    }
    return ok ? EXIT.done : EXIT.failed;
  });
}

function findingLines({ check, status, message, remedy, nodes }: Finding & { nodes: string[] }): Text[] {
  const where = status === 'failed' || nodes.length < 3 ? listNames(nodes) : count(nodes.length, 'node');
  return [
    [paint(STYLES[status], status.padEnd(8)), `${check}: ${message} `, paint('dim', `(${where})`)],
    ...(remedy ? [`${' '.repeat(8)}${remedy}`] : []),
  ];
}
