import { NodeError } from '../errors.ts';
import type { Node } from '../inventory/inventory.ts';
import type { Reply } from '../remote/shell.ts';
import type { Errand } from '../resources/resource.ts';
import type { Fleet } from './fleet.ts';

const TIMED_OUT = 124;

/** Runs one part of an errand for a node, wherever it belongs. Returns the first failure. */
export async function runErrand(
  errand: Errand,
  part: 'before' | 'after',
  subject: Node,
  fleet: Fleet,
): Promise<NodeError | undefined> {
  const { on, once, timeoutSeconds, remedy, [part]: work } = errand;
  if (!work) return undefined;
  const { script } = work;
  const what = `"${work.label}"`;
  const judge = (place: string, { status, stdout, stderr }: Reply): NodeError | undefined =>
    status === 0
      ? undefined
      : new NodeError(
          `${what} ${status === TIMED_OUT ? `did not finish within ${timeoutSeconds} s` : 'failed'} on ${place}`,
          {
            output: `${String(stdout)}${stderr}`.split('\n').slice(-30).join('\n'),
            remedy,
          },
        );
  if (on === 'controller') return judge('this machine', await runHere(script, timeoutSeconds));

  const reachable = on.flatMap((name) =>
    [...fleet.visits].filter(([node]) => node.name === name && (node === subject || !fleet.failures.has(node))),
  );
  if (once && reachable.length === 0)
    return new NodeError(`${what} needs one of ${on.join(', ')}, and none can be reached`);
  const failures = await Promise.all(
    reachable.slice(0, once ? 1 : undefined).map(([{ name }, { shell }]) =>
      shell
        // As standard input, so that the script stays out of the process list.
        .run(`HOME=/root timeout -k 10 ${timeoutSeconds} sh -c 'eval "$(cat)"'`, {
          payload: Buffer.from(script),
          timeoutSeconds: timeoutSeconds + 30,
        })
        .then(
          (reply) => judge(name, reply),
          (error: NodeError) => new NodeError(`${what} failed on ${name}: ${error.message}`),
        ),
    ),
  );
  return failures.find(Boolean);
}

async function runHere(script: string, timeoutSeconds: number): Promise<Reply> {
  const { execa } = await import('execa');
  const { exitCode, timedOut, stdout, stderr } = await execa('sh', ['-c', 'eval "$(cat)"'], {
    input: script,
    reject: false,
    timeout: timeoutSeconds * 1000,
  });
  return { status: timedOut ? TIMED_OUT : (exitCode ?? 1), stdout: Buffer.from(stdout), stderr };
}
