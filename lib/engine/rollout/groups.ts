import type { Static } from '../../document/fields.ts';
import type { Node } from '../../inventory/inventory.ts';
import { evaluateSelector } from '../../inventory/select.ts';
import { inShard, type Shard } from '../../inventory/shard.ts';
import type { Probe } from '../../remote/probe.ts';
import type { Hook } from '../../resources/resource.ts';
import type { groupSchema } from './group-schema.ts';
import { answers, healthUrlsOf, serves } from './health-urls.ts';
import type { Window } from './window.ts';

export type ListedGroup = Static<typeof groupSchema>;

/** Rules for disturbing a set of nodes. The engine knows no roles: tasks and playbooks supply these. */
export interface RolloutGroup {
  name: string;
  members: Node[];
  /** How many members may be disturbed at a time. */
  width: number;
  /** The width is a share of the members that this run may change, so other runs need not wait for it. */
  isShare?: boolean;
  /** The width of the first wave. */
  canary?: number;
  /** By node name, default 0. No member starts before all of a lower rank have finished. */
  ranks?: Record<string, number>;
  /** A member that is unreachable at the start does not stop the run. */
  skipUnreachable?: boolean;
  /** Those that pass before a member changes must pass again afterwards, or the change is undone. */
  gates?: (node: Node) => NodeScript[];
  /** A restart that would leave fewer healthy members than this needs `--force`. */
  minimum?: {
    keep: 'quorum' | 'one';
    servingScript: (node: Node) => string;
    /** Decides when no member passes `servingScript`, which may then ask for something that this cluster lacks. */
    fallbackScript?: (node: Node) => string;
    /** A member on which one of these is left stopped does not come back. */
    units?: string[];
  };
  /** Around a transaction that disturbs a member. `after` runs whatever the outcome. */
  before?: GroupHook[];
  after?: GroupHook[];
  check?: ClusterCheck;
  /** Around all of a member's turn, a reboot included. `mayReplace` tells whether the turn upgrades or removes a package. */
  hookOf?: (node: Node, mayReplace: (name: string) => boolean) => Hook | undefined;
  /** Its `before` must succeed before the member's wave. */
  gateOf?: (node: Node) => Hook | undefined;
  pauseSeconds?: number;
  /** The operator is asked before any member follows the first wave. */
  confirm?: boolean;
  window?: Window;
}

export interface OwnedHook {
  group: string;
  hook: Hook;
}

/** A listed group's commands, as they are for one member. */
export interface GroupCommands {
  hook?: Hook;
  gate?: Hook;
}

export interface NodeScript {
  label: string;
  script: string;
}

export interface GroupHook extends NodeScript {
  /** Default: all members. */
  nodes?: Node[];
}

/** Must hold once the watched tasks have finished with the members. Otherwise the phase is undone. */
export interface ClusterCheck<T = unknown> {
  name: string;
  watches: string[];
  probe: Probe<T>;
  /** Returns what is wrong. A member that could not be asked has no entry. */
  judge(answers: Map<string, T>): { message: string; remedy: string } | undefined;
  /** What the operator should know of a member, although the check has passed. */
  warnings?(answer: T): string[];
  /** It must pass for this long without a break, so that a passing moment is not taken for the result. */
  steadySeconds: number;
  timeoutSeconds: number;
}

export function resolveGroup(group: ListedGroup, nodes: Node[], batch?: string, shard?: Shard): RolloutGroup {
  const { name, canary, skipUnreachable, keep, servingUnits = [] } = group;
  const members = evaluateSelector(group.hosts, nodes).nodes;
  const healthUrls = healthUrlsOf(group);
  return {
    name,
    members,
    // Each runner takes the share of its own slice, so that together they keep to it.
    width: widthOf(
      typeof group.width === 'number' ? group.width : (batch ?? group.width),
      inShard(members, shard).length,
    ),
    isShare: typeof group.width !== 'number',
    canary,
    skipUnreachable,
    gates: (node) => healthUrls.map((health) => ({ label: health.url, script: answers(node, health) })),
    minimum: keep && {
      keep,
      servingScript: (node) => serves(node, healthUrls, servingUnits),
      fallbackScript: healthUrls.some(({ requiredIfExists }) => requiredIfExists)
        ? (node) => serves(node, healthUrls.slice(0, 1), servingUnits)
        : undefined,
      units: servingUnits,
    },
  };
}

/** A rollback or a switch is needed at once, perhaps for the very trouble that closes a gate, so it waits for nothing. */
export function hooksAndPace(
  { pause, confirm, window }: ListedGroup,
  commandsOf: ((node: Node) => GroupCommands) | undefined,
  isUrgent: boolean,
): Partial<RolloutGroup> {
  const gateOf = commandsOf && ((node: Node): Hook | undefined => commandsOf(node).gate);
  return {
    hookOf: commandsOf && ((node) => commandsOf(node).hook),
    ...(!isUrgent && { gateOf, pauseSeconds: pause, confirm, window }),
  };
}

/** A number, or a share of the members. */
export function widthOf(width: number | string, members: number): number {
  const amount = Number.parseInt(String(width), 10);
  return String(width).endsWith('%') ? Math.max(1, Math.floor((members * amount) / 100)) : amount;
}

/** Whether only one run at a time may disturb its members. */
export function isExclusive({ members, width, isShare, minimum }: RolloutGroup): boolean {
  return members.length > 1 && (minimum !== undefined || (!isShare && width < members.length));
}

export function groupsOf(node: Node, groups: RolloutGroup[]): RolloutGroup[] {
  return groups.filter(({ members }) => members.includes(node));
}
