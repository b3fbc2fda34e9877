import { known, type Probe, probe, shellScript } from '../../lib/task-api.ts';

export const REFUSED = 'connection refused';
const TIMED_OUT = '124';

/** Gives "open", or what happened instead, by id. A node without bash gives nothing. */
export function connect(
  targets: { id: number; address: string; port: number }[],
  seconds: number,
): Probe<Map<number, string>> {
  if (targets.length === 0) return known(new Map());
  const words = targets.map(({ id, address, port }) => `${id} ${address} ${port}`);
  return probe(shellScript('tasks/preflight/shell/connect.sh', seconds, ...words), (output) => {
    const results = [...output.matchAll(/^(\d+) (\d+) ?(.*)$/gm)].map(([, id, status, cause = '']) => {
      const failure = status === TIMED_OUT || !cause ? 'no answer' : cause.toLowerCase();
      return [Number(id), status === '0' ? 'open' : failure] as const;
    });
    return new Map(results);
  });
}
