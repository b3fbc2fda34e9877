import { setTimeout as pause } from 'node:timers/promises';
import { balancerOf } from '../../../tasks/haproxy/index.ts';
import { connectionsTo, isServer, trafficTask } from '../../../tasks/traffic/index.ts';
import { inspect } from '../../engine/cluster/inspect.ts';
import type { Task } from '../../engine/task.ts';
import { InputError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { suggest } from '../../suggest.ts';
import type { Attended } from '../attend.ts';
import { converge } from '../converge.ts';
import type { ChangeOptions } from '../options.ts';
import { paint } from '../output.ts';
import { siteRequest, switchRequest } from '../request.ts';
import { count } from '../views/words.ts';

const POLL_MS = 250;

export function run(
  action: 'drain' | 'resume',
  name: string,
  options: ChangeOptions & { drainTimeout?: number },
): Promise<number> {
  const { force = false, drainTimeout = 300 } = options;
  const site = siteRequest(undefined, options);
  const { inventory } = site;
  const node = inventory.nodes.find((candidate) => candidate.name === name);
  if (!node)
    throw new InputError({
      message: `no node in service is called "${name}"`,
      remedy: suggest(
        name,
        inventory.nodes.map((known) => known.name),
      ),
    });
  const { task, hosts } = trafficTask({ node, drain: action === 'drain', force }, inventory);

  return converge(switchRequest(site, task as Task, hosts), options, async (report, request) => {
    const missed = report.nodes.filter(({ error }) => error).map((entry) => entry.name);
    if (missed.length > 0)
      return {
        ok: false,
        lines: [paint('red', `${name} was not ${action === 'drain' ? 'drained' : 'resumed'} at ${missed.join(', ')}.`)],
        json: {},
      };
    if (action === 'resume') return { ok: true, lines: [`${name} takes traffic again.`], json: {} };
    const balancer = balancerOf(inventory);
    const { open, unseen } = isServer(node, balancer)
      ? await awaitConnections(node, { ...request, hosts: balancer.nodes }, drainTimeout)
      : { open: 0, unseen: [] };
    if (unseen.length > 0) {
      const doubt = `${name} gets no new connections, but ${unseen.join(', ')} could not be asked for old ones. Run this again.`;
      return { ok: false, lines: [paint('red', doubt)], json: { openConnections: open, unseen } };
    }
    const outcome =
      open === 0
        ? `${name} is drained.`
        : paint(
            'red',
            `${name} gets no new connections, but ${count(open, 'old one')} did not end within ${drainTimeout} s. Run this again to wait longer.`,
          );
    const runsPods = node.roles.includes('worker') || node.roles.includes('control-plane');
    return {
      ok: open === 0,
      lines: [outcome, ...(runsPods ? [`No pods were evicted: that is \`kubectl drain ${name}\`.`] : [])],
      json: { openConnections: open },
    };
  });
}

/** Returns how many are left, and the balancers that could not be asked.
 * Only those of the first look count, since health checks come and go. */
async function awaitConnections(
  node: Node,
  request: Attended,
  seconds: number,
): Promise<{ open: number; unseen: string[] }> {
  const unseen = new Set<string>();
  const deadline = performance.now() + seconds * 1000;
  request.emit?.({
    type: 'activity-started',
    title: `Wait for the connections to ${node.name} to end`,
    nodes: [],
    changesNodes: false,
  });
  const open = await inspect({ ...request, emit: undefined }, async (askAll) => {
    const look = async (): Promise<string[]> => {
      const answers = await askAll(() => connectionsTo(node));
      for (const answer of answers) if (!answer.value) unseen.add(answer.node.name);
      return answers.flatMap(({ value = [] }) => value);
    };
    let remaining = await look();
    while (remaining.length > 0) {
      await pause(POLL_MS);
      const now = new Set(await look());
      remaining = remaining.filter((connection) => now.has(connection));
      if (performance.now() > deadline || request.signal.aborted) break;
    }
    return remaining.length;
  });
  request.emit?.({ type: 'activity-finished', ok: open === 0 && unseen.size === 0 });
  return { open, unseen: [...unseen] };
}
