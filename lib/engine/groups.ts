import type { Node } from '../inventory/inventory.ts';
import { evaluateSelector } from '../inventory/select.ts';
import type { PlaybookGroup } from '../playbook/playbook.ts';
import type { Probe } from '../remote/probe.ts';
import { commandLine } from '../remote/quote.ts';

/** Rules for disturbing a set of nodes. The engine knows no roles: tasks and playbooks supply these. */
export interface RolloutGroup {
  name: string;
  members: Node[];
  /** How many members may be disturbed at a time. */
  width: number;
  /** The width of the first wave. */
  canary?: number;
  /** By node name, default 0. No member starts before all of a lower rank have finished. */
  ranks?: Record<string, number>;
  /** A member that is unreachable at the start does not stop the run. */
  skipUnreachable?: boolean;
  /** Those that pass before a member's turn must pass again after it, or the turn is undone. */
  gates?: NodeScript[];
  /** Around a turn that disturbs a member. `after` runs whatever the outcome. */
  before?: Hook[];
  after?: Hook[];
  check?: ClusterCheck;
}

export interface NodeScript {
  label: string;
  script: string;
}

export interface Hook extends NodeScript {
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
  /** It must pass for this long without a break, so that a passing moment is not taken for the result. */
  steadySeconds: number;
  timeoutSeconds: number;
}

export function groupFromPlaybook(group: PlaybookGroup, nodes: Node[]): RolloutGroup {
  const members = evaluateSelector(group.hosts, nodes).nodes;
  const share = (percent: string): number =>
    Math.max(1, Math.floor((members.length * Number.parseInt(percent, 10)) / 100));
  return {
    name: group.name,
    members,
    width: typeof group.width === 'number' ? group.width : share(group.width),
    canary: group.canary,
    skipUnreachable: group.skipUnreachable,
    gates: group.healthUrls?.map((url) => ({
      label: url,
      script: commandLine(
        'curl',
        '--silent',
        '--show-error',
        '--fail',
        '--insecure',
        '--noproxy',
        '*',
        '--max-time',
        3,
        '--output',
        '/dev/null',
        url,
      ),
    })),
  };
}

export function groupsOf(node: Node, groups: RolloutGroup[]): RolloutGroup[] {
  return groups.filter(({ members }) => members.includes(node));
}
