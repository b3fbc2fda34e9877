import { InputError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { awaitDrain, trafficRequest } from '../../project/switches.ts';
import { suggest } from '../../suggest.ts';
import { converge, type Outcome } from '../converge.ts';
import type { ChangeOptions } from '../options.ts';
import { paint } from '../output.ts';
import { siteRequest } from '../request.ts';
import { count } from '../views/words.ts';

type Options = ChangeOptions & { drainTimeout?: number };

export function run(action: 'drain' | 'resume', name: string, options: Options): Promise<number> {
  const { force = false, drainTimeout = 300 } = options;
  const site = siteRequest(undefined, options);
  const names = site.inventory.nodes.map((known) => known.name);
  const node = site.inventory.nodes[names.indexOf(name)];
  if (!node) throw new InputError({ message: `no node in service is called "${name}"`, remedy: suggest(name, names) });
  const drain = action === 'drain';
  return converge(trafficRequest(site, { node, drain, force }), options, async (report, request) => {
    const missed = report.nodes.flatMap((entry) => (entry.error ? entry.name : [])).join(', ');
    if (missed)
      return { ok: false, lines: [paint('red', `${name} was not ${drain ? 'drained' : 'resumed'} at ${missed}.`)] };
    if (!drain) return { ok: true, lines: [`${name} takes traffic again.`] };
    const { open, unseen } = await awaitDrain(request, node, drainTimeout);
    return drainOutcome(node, open, unseen, drainTimeout);
  });
}

function drainOutcome({ name, roles }: Node, open: number, unseen: string[], seconds: number): Outcome {
  const but = `${name} gets no new connections, but`;
  if (unseen.length > 0) {
    const doubt = `${but} ${unseen.join(', ')} could not be asked for old ones. Run this again.`;
    return { ok: false, lines: [paint('red', doubt)], json: { openConnections: open, unseen } };
  }
  const late = `${but} ${count(open, 'old one')} did not end within ${seconds} s. Run this again to wait longer.`;
  const runsPods = roles.includes('worker') || roles.includes('control-plane');
  const pods = runsPods ? [`No pods were evicted: that is \`kubectl drain ${name}\`.`] : [];
  const lines = [open === 0 ? `${name} is drained.` : paint('red', late), ...pods];
  return { ok: open === 0, lines, json: { openConnections: open } };
}
