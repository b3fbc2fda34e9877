import { randomBytes } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { quote, shellScript } from '../../remote/quote.ts';
import { type Shell, TIMED_OUT } from '../../remote/shell.ts';
import type { Hook } from '../../resources/resource.ts';
import type { Connections } from '../cluster/connections.ts';

const LONGEST_POLL_MS = 500;
const KILL_SECONDS = 10;
const PRELUDE_SECONDS = 5;
export const BOOT_ID = 'cat /proc/sys/kernel/random/boot_id';

interface Ending {
  status: number;
  output: string;
}

export async function readBootId(node: Node, connections: Connections): Promise<string> {
  return String((await connections.sessionOf(node).shell.run(BOOT_ID)).stdout).trim();
}

/** Runs one part of a hook for a node, wherever it belongs. Returns the first failure. */
export async function runHook(
  hook: Hook,
  part: 'before' | 'after',
  subject: Node,
  connections: Connections,
  variables: Record<string, string> = {},
): Promise<NodeError | undefined> {
  const { on, once, timeoutSeconds, remedy, [part]: work } = hook;
  if (part === 'before' && hook.prelude) {
    const before = { label: 'prelude', script: hook.prelude.script };
    await runHook({ on: hook.prelude.on, before, timeoutSeconds: PRELUDE_SECONDS }, part, subject, connections);
  }
  if (!work) return undefined;
  const exported = Object.entries(variables).map(([name, value]) => `export ${name}=${quote(value)}\n`);
  const script = `${exported.join('')}${work.script}`;
  const what = `"${work.label}"`;
  const judge = (place: string, { status, output }: Ending): NodeError | undefined =>
    status === 0
      ? undefined
      : new NodeError(
          `${what} ${status === TIMED_OUT ? `did not finish within ${timeoutSeconds} s` : 'failed'} on ${place}`,
          {
            output: output.split('\n').slice(-30).join('\n'),
            remedy,
          },
        );
  if (on === 'controller') return judge('this machine', await runHere(script, timeoutSeconds));

  const reachable = on.flatMap((name) =>
    [...connections.sessions].filter(
      ([node]) => node.name === name && (node === subject || !connections.failures.has(node)),
    ),
  );
  if (once && reachable.length === 0)
    return new NodeError(`${what} needs one of ${on.join(', ')}, and none can be reached`);
  const failures = await Promise.all(
    reachable.slice(0, once ? 1 : undefined).map(([{ name }, { shell }]) =>
      runThere(shell, script, timeoutSeconds).then(
        (reply) => judge(name, reply),
        (error: NodeError) => new NodeError(`${what} failed on ${name}: ${error.message}`),
      ),
    ),
  );
  return failures.find(Boolean);
}

/** Logs in to the nodes on which these hooks may run. */
export function connectFor(hooks: Hook[], connections: Connections): Promise<void> {
  return connections.connectNamed(new Set(hooks.flatMap(({ on }) => (on === 'controller' ? [] : on))));
}

// In the background, so that the hooks of a whole wave can run side by side on one node.
async function runThere(shell: Shell, script: string, timeoutSeconds: number): Promise<Ending> {
  const folder = `/run/provision-hook-${randomBytes(8).toString('hex')}`;
  // As standard input, the script stays out of the process list.
  const start = await shell.run(shellScript('lib/engine/rollout/shell/start-hook.sh', folder, timeoutSeconds), {
    payload: Buffer.from(`${script}\n`),
  });
  if (start.status !== 0) return { status: start.status, output: start.stderr };
  const deadline = performance.now() + (timeoutSeconds + 2 * KILL_SECONDS) * 1000;
  for (let wait = 20; ; wait = Math.min(2 * wait, LONGEST_POLL_MS)) {
    await pause(wait);
    const isOverdue = performance.now() > deadline;
    const { status, stdout } = await shell.run(shellScript('lib/engine/rollout/shell/poll-hook.sh', folder));
    const [, ended, output = ''] = /^(\d+)\n(.*)/s.exec(String(stdout)) ?? [];
    if (ended !== undefined) return { status: Number(ended), output };
    if (status !== 0) return { status, output: `${folder} has gone.` };
    if (isOverdue) return { status: TIMED_OUT, output: '' };
  }
}

async function runHere(script: string, timeoutSeconds: number): Promise<Ending> {
  const { execa } = await import('execa');
  // In a process group of its own, so that the deadline ends what the script has started too.
  const child = execa('sh', ['-c', 'eval "$(cat)"'], { input: script, reject: false, all: true, detached: true });
  let timedOut = false;
  const end = (signal: NodeJS.Signals): void => {
    timedOut = true;
    try {
      process.kill(-Number(child.pid), signal);
    } catch {
      // It has just ended by itself.
    }
  };
  const timers = [
    setTimeout(end, timeoutSeconds * 1000, 'SIGTERM'),
    setTimeout(end, (timeoutSeconds + KILL_SECONDS) * 1000, 'SIGKILL'),
  ];
  const { exitCode, all } = await child;
  timers.forEach(clearTimeout);
  return { status: timedOut ? TIMED_OUT : (exitCode ?? 1), output: all };
}
