// The `after` hooks that a node still waits for. It keeps the list, so that a run which dies is made good by the next.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import * as field from '../../document/fields.ts';
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { probe } from '../../remote/probe.ts';
import { shellScript } from '../../remote/quote.ts';
import type { Shell } from '../../remote/shell.ts';
import { type Hook, STATE_FOLDER } from '../../resources/resource.ts';
import type { Fact } from '../task.ts';
import { FORMAT_VERSION, parseStored } from './stored.ts';

const { choice, either, flag, formatVersion, integer, list, openObject, optional, text } = field;

export const PENDING_FILE = `${STATE_FOLDER}/pending-hooks.json`;

export interface PendingHook {
  group: string;
  /** The command line of the run that left it, and the node's boot id then. */
  command: string;
  bootId: string;
  hook: Hook;
}

const schema = openObject({
  version: formatVersion(),
  hooks: list(
    openObject({
      group: text(),
      command: text(),
      bootId: text({ minLength: 0 }),
      hook: openObject({
        on: either([choice(['controller']), list(text())]),
        once: optional(flag()),
        after: openObject({ label: text(), script: text(), text: optional(text()) }),
        timeoutSeconds: integer(1, 86_400),
      }),
    }),
  ),
});

/** Text, so that a damaged file keeps nobody from reading the node. */
export const pendingHooksFact: Fact<string> = {
  name: 'pendingHooks',
  schema: text({ minLength: 0 }),
  probe: probe(`[ ! -e ${PENDING_FILE} ] || cat ${PENDING_FILE}`, String),
  assume: () => '',
};

export function parsePending(stored: string): PendingHook[] | 'damaged' | 'newer' {
  const found = stored === '' ? { hooks: [] } : parseStored(stored, schema);
  return typeof found === 'string' ? found : found.hooks;
}

export async function savePending(shell: Shell, hooks: PendingHook[]): Promise<void> {
  const payload = Buffer.from(
    hooks.length > 0 ? `${JSON.stringify({ version: FORMAT_VERSION, hooks }, undefined, 1)}\n` : '',
  );
  const script = shellScript('lib/engine/state/shell/save-pending.sh', PENDING_FILE, payload.length);
  const { status, stderr } = await shell.run(script, hooks.length > 0 ? { payload } : {});
  if (status !== 0)
    throw new NodeError(`${PENDING_FILE} cannot be written`, { output: stderr, remedy: 'Free some space there.' });
}

/** Root on one node must not choose what runs elsewhere, so such a hook counts only if this machine has recorded it too. */
export function isTrusted(node: Node, { hook }: PendingHook): boolean {
  return staysOn(node, hook) || existsSync(markOf(node, hook));
}

// Without a home that can be written, the next run needs the same playbook.
export async function markPending(node: Node, { hook }: PendingHook, isPending: boolean): Promise<void> {
  if (staysOn(node, hook)) return;
  const mark = markOf(node, hook);
  const change = isPending
    ? mkdir(dirname(mark), { recursive: true, mode: 0o700 }).then(() => writeFile(mark, ''))
    : rm(mark);
  await change.catch(() => undefined);
}

function staysOn({ name }: Node, { on }: Hook): boolean {
  return on !== 'controller' && on.every((other) => other === name);
}

function markOf({ name, address }: Node, { on, once, after }: Hook): string {
  const digest = createHash('sha256').update(JSON.stringify([name, address, on, once, after]));
  return join(process.env.XDG_STATE_HOME || join(homedir(), '.local/state'), 'provision/hooks', digest.digest('hex'));
}
