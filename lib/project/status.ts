import { type Status, statusPeers, statusProbe, summarize } from '../../tasks/status/index.ts';
import { onNodes, unique } from '../collections.ts';
import { inspect } from '../engine/cluster/inspect.ts';
import { readState } from '../engine/state/state.ts';
import type { RunRequest } from '../playbook/runner/request.ts';
import { allProbes, known } from '../remote/probe.ts';
import { hasNoError, type NodeResult, nodeResult } from './query.ts';
import { judgeUpkeep, type Upkeep, upkeepReader } from './upkeep.ts';

export interface ClusterStatus extends Status, Upkeep {
  ok: boolean;
  pending: { action: string; nodes: string[] }[];
  nodes: NodeResult[];
}

/** Reads the status of the hosts in service, and again for as long as `show` returns true. */
export async function watchStatus(
  request: RunRequest,
  show: (status: ClusterStatus) => Promise<boolean>,
): Promise<void> {
  const { inventory } = request;
  const hosts = request.hosts.filter(({ retired }) => !retired);
  const peers = statusPeers(hosts, inventory);
  const readUpkeep = upkeepReader();
  const overOneLogin = (): Promise<boolean> =>
    inspect({ ...request, hosts: [...hosts, ...peers] }, async (askAll) => {
      for (;;) {
        const all = await askAll((node) =>
          allProbes([
            statusProbe(node, inventory),
            readState,
            peers.includes(node) ? known(undefined) : readUpkeep(node),
          ]),
        );
        const answers = all.filter(({ node }) => !peers.includes(node));
        const found = new Map(all.map(({ node, value }) => [node, value?.[0]]));
        const status = summarize(found, peers, inventory);
        const { problems, warnings, ...upkeep } = judgeUpkeep(
          answers.flatMap(({ node: { name }, value }) => (value?.[2] ? { name, value: value[2] } : [])),
        );
        status.problems.push(...problems);
        status.warnings.push(...warnings);
        const pending = onNodes(
          answers.flatMap(({ node: { name }, value }) =>
            unique(value?.[1].pending.map(({ action }) => action) ?? []).map((action) => ({ name, value: { action } })),
          ),
        );
        const ok = hasNoError(answers) && status.problems.length === 0;
        const wantsMore = await show({ ok, ...status, ...upkeep, pending, nodes: answers.map(nodeResult) });
        // Only a new login lets a lost node come back.
        if (!wantsMore || !hasNoError(all)) return wantsMore;
      }
    });
  while (await overOneLogin());
}
