import { groupBy, unique } from '../../collections.ts';
import type { Node } from '../../inventory/inventory.ts';
import { ask } from '../../remote/probe.ts';
import { secretsIn } from '../../resources/masking.ts';
import type { Connections } from '../cluster/connections.ts';
import type { ActiveTask, Contexts } from '../cluster/context.ts';
import type { Claim, DesiredState } from '../model.ts';
import { type NodeHistory, readHistory } from '../state/history.ts';
import { hiddenNames, type NodeState, type ResourceRecord } from '../state/state.ts';
import type { Restoration } from '../task.ts';
import { chooseRun } from './choose-run.ts';
import { type Earlier, readEarlier } from './earlier.ts';
import { type Evidence, withLosses } from './hand-edits.ts';
import { readLeft } from './left.ts';
import { describeEarlier, type Owner, recordedValidations, touchedRecords, unlessRefused } from './revive.ts';
import { clearTheWay, restoreAsWhole, spareEarlierFiles } from './same-path.ts';
import { historyWarnings, irreversibleWarnings } from './warnings.ts';

/**
 * Returns the function that says what a node must have to be as before the run `typed`, or the last one, and all later
 * ones. Throws a NodeError when the nodes cannot tell which run that is.
 */
export async function rollbackEvaluator(
  typed: string | undefined,
  hosts: Node[],
  active: ActiveTask[],
  connections: Connections,
  contexts: Contexts,
): Promise<(node: Node) => Promise<DesiredState>> {
  const histories = new Map<string, NodeHistory>();
  await connections.each({ title: undefined, nodes: connections.withoutFailed(hosts) }, async (node) => {
    histories.set(node.name, await ask(connections.sessionOf(node).shell, readHistory));
  });
  const unread = hosts.map(({ name }) => name).filter((name) => !histories.has(name));
  const chosen = chooseRun(histories, unread, typed);

  return async (node) => {
    const { shell, state } = connections.sessionOf(node);
    connections.mask.add(hiddenNames(state.resources));
    const history = histories.get(node.name) as NodeHistory;
    const earlier = await readEarlier(shell, history, state, chosen);
    const touched = earlier ? touchedRecords(earlier, state) : new Set<ResourceRecord>();
    const owners = unique([...touched].map(({ owner }) => owner));
    const claims: Claim[] = [];
    const desired: DesiredState = {
      segments: [{ position: [], claims }],
      owners,
      pruning: new Map(owners.map((owner) => [owner, []])),
      validations: [],
      warnings: historyWarnings(history, chosen),
      notes: [],
      rollback: { run: chosen.run, groups: earlier?.transactions.flatMap(({ manifest }) => manifest.groups) ?? [] },
    };
    if (!earlier) return desired;

    const { validations, warnings, notes } = desired;
    connections.mask.add(hiddenNames(earlier.state.resources));
    connections.mask.add(secretsInFiles(earlier, state), 'prose');
    notes.push(
      `this goes back to before the run ${chosen.run} (${chosen.command}). Packages stay installed, and the next apply follows the inventory again`,
    );
    if (chosen.shard && typed === undefined)
      warnings.push(
        `that run was shard ${chosen.shard} alone. To undo all shards, name the earliest of their runs from \`provision history\`, without --shard`,
      );
    warnings.push(...irreversibleWarnings(earlier));

    const ownerOf = (name: string): Owner | undefined => {
      const entry = node.retired ? undefined : active.find(({ task }) => task.name === name);
      return entry && { task: entry.task, context: contexts.ofNode(node, entry.settings) };
    };
    const byOwner = groupBy(earlier.state.resources, (record) => record.owner);
    for (const owner of unique([...byOwner.keys(), ...owners]).filter((name) => owners.includes(name))) {
      const description = describeEarlier(byOwner.get(owner) ?? [], touched, earlier, state, ownerOf(owner));
      const own = description.validations ?? recordedValidations(owner, earlier);
      claims.push(...description.resources.map((resource) => ({ owner, resource })));
      validations.push(...own.map((validation) => ({ ...validation, owner })));
      warnings.push(...(description.warnings ?? []));
      notes.push(...(description.notes ?? []));
    }
    const current = state.resources.filter((record) => touched.has(record));
    const left = await ask(shell, readLeft(earlier, current));
    return {
      ...desired,
      review(comparison) {
        const { differences } = comparison;
        clearTheWay(comparison, current);
        restoreAsWhole(comparison, touched, earlier);
        spareEarlierFiles(comparison, earlier);
        for (const [planned, difference] of differences) {
          const evidence = { earlier, left, isSwitched: switchTest(ownerOf(planned.owner)) };
          differences.set(planned, withLosses(planned, difference, evidence, warnings));
        }
      },
    };
  };
}

function switchTest(owner: Owner | undefined): Evidence['isSwitched'] {
  return (path, written, found) => {
    const { kept, contents }: Restoration =
      unlessRefused(() => owner?.task.restore?.(owner.context, new Map([[path, String(written.content)]]))) ?? {};
    return kept?.includes(path) || (found !== undefined && contents?.[path] === String(found.content));
  };
}

// A rollback resolves no secret, and a program that fails may quote the files that come and go.
function secretsInFiles({ state, backups, current }: Earlier, today: NodeState): string[] {
  return [...state.resources, ...today.resources].flatMap(({ name, memo }) =>
    [backups.get(name), current.get(name)].flatMap((file) =>
      file ? secretsIn(String(file.content), Object(memo).sensitive ?? false) : [],
    ),
  );
}
