// Health checks that the controller asks for itself, where a change spans more than one transaction.
import { setTimeout as pause } from 'node:timers/promises';
import { NodeError } from '../../errors.ts';
import type { Shell } from '../../remote/shell.ts';
import type { NodeScript } from './groups.ts';

// As in transaction.sh.
const GATE_SECONDS = 120;
const POLL_MS = 500;

/** Only a gate that passes before a change must pass afterwards. */
export async function passing(shell: Shell, gates: NodeScript[]): Promise<NodeScript[]> {
  const results = await Promise.all(gates.map((gate) => passes(shell, gate)));
  return gates.filter((_, index) => results[index]);
}

export async function firstFailing(shell: Shell, checks: NodeScript[]): Promise<NodeScript | undefined> {
  for (const check of checks) if (!(await passes(shell, check))) return check;
  return undefined;
}

/** Returns an error when one of them still fails in the end. */
export async function awaitGates(shell: Shell, gates: NodeScript[]): Promise<NodeError | undefined> {
  const deadline = performance.now() + GATE_SECONDS * 1000;
  for (; ; await pause(POLL_MS)) {
    const failing = await firstFailing(shell, gates);
    if (!failing) return undefined;
    if (performance.now() < deadline) continue;
    const output = `It passed before the change, and not within ${GATE_SECONDS} s after it.`;
    return new NodeError(`the health check ${failing.label} failed`, { output });
  }
}

async function passes(shell: Shell, { script }: NodeScript): Promise<boolean> {
  return (await shell.run(script).catch(() => undefined))?.status === 0;
}
