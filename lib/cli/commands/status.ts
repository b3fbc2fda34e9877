import { setTimeout as pause } from 'node:timers/promises';
import { statusPeers, statusProbe, summarize } from '../../../tasks/status/index.ts';
import { inspect } from '../../engine/cluster/inspect.ts';
import { grouped } from '../../engine/report.ts';
import { readState } from '../../engine/state/state.ts';
import { allProbes } from '../../remote/probe.ts';
import { type Attended, attend } from '../attend.ts';
import { EXIT } from '../exit-status.ts';
import type { ConnectionOptions } from '../options.ts';
import { paint, print, printJson } from '../output.ts';
import { siteRequest } from '../request.ts';
import { errorKeys } from '../views/json.ts';
import { failureLines } from '../views/problems.ts';
import { statusLines } from '../views/status.ts';

const REFRESH_MS = 2000;
const CLEAR_SCREEN = '\x1b[H\x1b[2J';

type Options = ConnectionOptions & { watch?: boolean };

export function run(file: string | undefined, options: Options): Promise<number> {
  const site = siteRequest(file, options);
  return attend({ ...site, hosts: site.hosts.filter(({ retired }) => !retired) }, options, async (request) => {
    // A watch logs in again only after a node was lost, so that it can come back.
    for (;;) {
      const ok = await show(request, options);
      if (!options.watch) return ok ? EXIT.done : EXIT.failed;
    }
  });
}

function show(request: Attended, { json, watch }: Options): Promise<boolean> {
  const { inventory } = request;
  const peers = statusPeers(request.hosts, inventory);
  return inspect({ ...request, hosts: [...request.hosts, ...peers] }, async (askAll) => {
    for (;;) {
      const all = await askAll((node) => allProbes([statusProbe(node, inventory), readState]));
      const answers = all.filter(({ node }) => !peers.includes(node));
      const status = summarize(
        new Map(answers.flatMap(({ node, value }) => (value ? [[node.name, value[0]] as const] : []))),
        inventory,
        new Map(all.filter(({ node }) => peers.includes(node)).map(({ node, value }) => [node.name, value?.[0]])),
      );
      const pending = grouped(
        answers.flatMap(({ node, value }) =>
          [...new Set(value?.[1].pending.map(({ action }) => action))].map((message) => ({ node, message })),
        ),
      );
      const nodes = answers.map(({ node, error }) => ({ name: node.name, error }));
      const isComplete = nodes.every(({ error }) => !error);
      const ok = isComplete && status.problems.length === 0;

      await request.settle();
      if (json) {
        printJson({
          ok,
          ...status,
          pending: pending.map(({ message, nodes: names }) => ({ action: message, nodes: names })),
          nodes: nodes.map(({ name, error }) => ({ name, ...errorKeys(error) })),
        });
      } else {
        if (watch && process.stdout.isTTY) process.stdout.write(CLEAR_SCREEN);
        print([
          ...(watch ? [paint('dim', new Date().toISOString())] : []),
          ...statusLines(status, pending),
          ...failureLines(nodes),
          ok ? paint('green', 'Healthy.') : paint('red', 'Not healthy.'),
        ]);
      }
      if (watch && !process.stdout.writable) process.exit(EXIT.done);
      if (watch) await pause(REFRESH_MS);
      if (!watch || all.some(({ error }) => error)) return ok;
    }
  });
}
