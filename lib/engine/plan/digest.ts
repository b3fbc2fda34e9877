import { createHash, scrypt } from 'node:crypto';
import { promisify } from 'node:util';
import { remember } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import type { FileContent, Operation } from '../../resources/resource.ts';
import type { Connections } from '../cluster/connections.ts';
import type { NodePlan, Plan, PlanDigest } from '../model.ts';
import { hooksOf } from '../rollout/group-hooks.ts';
import { conditionsOf } from '../rollout/pacing.ts';
import { reportHook, reportWait } from '../rollout/report.ts';

export async function digestPlan(plan: Plan, salt: string): Promise<Record<string, PlanDigest>> {
  // Most of a file is known, so a fast digest would let a password in it be guessed. Equal nodes share the cost.
  const memory = new Map<string, Promise<string>>();
  const slowDigest = (data: unknown): Promise<string> => {
    const fast = createHash('sha256').update(JSON.stringify(data)).digest('hex');
    return remember(memory, fast, async () => ((await promisify(scrypt)(fast, salt, 16)) as Buffer).toString('hex'));
  };
  const entries = [...plan.nodes.values()].map(async (nodePlan) => {
    const { found, wanted: listed } = contentsOf(nodePlan);
    // What a plan lacks is left out, so that the plans of earlier releases keep their digests.
    const more = [plan.unlisted ?? [], commandsFor(nodePlan, plan)].filter((some) => some.length > 0);
    const wanted = more.length > 0 ? [listed, ...more] : listed;
    return [nodePlan.node.name, { found: await slowDigest(found), wanted: await slowDigest(wanted) }] as const;
  });
  return Object.fromEntries(await Promise.all(entries));
}

/** Fails each node whose plan is not the reviewed one. Returns whether there was any. */
export async function refuseUnreviewed(
  plan: Plan,
  connections: Connections,
  salt: string,
  reviewed: Record<string, PlanDigest>,
): Promise<boolean> {
  const digests = await digestPlan(plan, salt);
  const stale = [...plan.nodes.keys()].filter(
    ({ name }) => digests[name]?.found !== reviewed[name]?.found || digests[name]?.wanted !== reviewed[name]?.wanted,
  );
  for (const node of stale) {
    const isOnlyInput = digests[node.name]?.found === reviewed[node.name]?.found;
    const message = isOnlyInput
      ? 'the inventory, a secret or provision itself has changed since the plan was made'
      : 'the node, or what the inventory wants of it, has changed since the plan was made';
    connections.fail(node, new NodeError(message, { remedy: 'Make and review a new plan.' }));
  }
  return stale.length > 0;
}

// As shown, since a script holds the playbook's folder, which differs from one machine to the next.
function commandsFor({ node, changesets }: NodePlan, { groups, pendingHooks }: Plan): unknown[] {
  const pending = (pendingHooks?.get(node) ?? []).map(reportHook);
  if (!changesets.some(({ disruptive }) => disruptive)) return pending;
  return [
    ...pending,
    ...hooksOf(node, changesets, groups).map(reportHook),
    ...conditionsOf([node], groups).map(reportWait),
  ];
}

function contentsOf({ changesets }: NodePlan): { found: unknown; wanted: unknown } {
  const plain = (file: FileContent | undefined): unknown =>
    file && [file.bulk?.digest ?? file.content.toString('base64'), file.mode, file.owner, file.group];
  const changes = changesets.flatMap((changeset) => changeset.changes);
  const fixed = changes.filter(({ planned }) => !planned.resource?.isGenerated);
  const operationsOf = (some: typeof changes): Operation[] =>
    some.flatMap(({ difference }) => difference?.operations ?? []);
  return {
    found: [
      changes.map(({ planned, difference }) => [planned.id, difference?.action]),
      operationsOf(changes).map((operation) => (operation.type === 'edit' ? plain(operation.observed) : null)),
    ],
    wanted: [
      fixed.map(({ planned }) => planned.resource?.rendered?.content.toString('base64')),
      fixed.map(({ planned }) => [planned.resource?.desiredKey, planned.resource?.intent]),
      operationsOf(fixed).map((operation) =>
        operation.type === 'edit'
          ? [operation.path, plain(operation.edit(operation.observed))]
          : withoutPreludes(operation),
      ),
      changesets.map(({ actions }) => actions.map(({ action }) => action)),
    ],
  };
}

/** They leave nothing behind, and the plans of earlier releases have none. */
function withoutPreludes(operation: Operation): Operation {
  if (operation.type !== 'reboot') return operation;
  return { ...operation, around: operation.around.map((hook) => ({ ...hook, prelude: undefined })) };
}
