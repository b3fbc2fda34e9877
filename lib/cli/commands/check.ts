import type { PluginPort } from '../../../tasks/preflight/index.ts';
import type { Finding } from '../../engine/task.ts';
import { InputError } from '../../errors.ts';
import { runPreflight } from '../../project/preflight.ts';
import { type Checks, runChecks } from '../../project/query.ts';
import type { ConnectionOptions } from '../options.ts';
import { paint, print, type Style, type Text } from '../output.ts';
import { siteRequest } from '../request.ts';
import { runQuery } from '../result.ts';
import { failureLines } from '../views/problems.ts';
import { count, listNames } from '../views/words.ts';

const STYLES: Record<Finding['status'], Style> = { ok: 'green', skipped: 'yellow', failed: 'red' };

interface CheckOptions extends ConnectionOptions {
  preflight?: boolean;
  ports?: PluginPort[];
}

export function run(file: string | undefined, options: CheckOptions): Promise<number> {
  if (options.ports && !options.preflight)
    throw new InputError({
      place: '--ports',
      message: 'only the preflight check takes it',
      remedy: 'Add --preflight.',
    });
  const read: typeof runChecks = options.preflight ? (request) => runPreflight(request, options.ports) : runChecks;
  return runQuery(siteRequest(file, options), options, read, ({ ok, checks, nodes }) => {
    const having = (status: string): typeof checks => checks.filter((check) => check.status === status);
    const unreached = nodes.filter(({ error }) => error).length;
    const totals = [
      ...Object.keys(STYLES).map((status) => `${having(status).length} ${status}`),
      ...(unreached > 0 ? [`${count(unreached, 'node')} not checked`] : []),
    ];
    print([
      ...Object.keys(STYLES).flatMap(having).flatMap(findingLines),
      ...failureLines(nodes),
      paint(ok ? 'bold' : 'red', `Checks: ${totals.join(', ')}.`),
    ]);
  });
}

function findingLines({ check, status, message, remedy, nodes }: Checks['checks'][number]): Text[] {
  const where = status === 'failed' || nodes.length < 3 ? listNames(nodes) : count(nodes.length, 'node');
  return [
    [paint(STYLES[status], status.padEnd(8)), `${check}: ${message} `, paint('dim', `(${where})`)],
    ...(remedy ? [`${' '.repeat(8)}${remedy}`] : []),
  ];
}
