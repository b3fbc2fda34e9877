import { NodeError } from '../errors.ts';
import { type Probe, probe } from '../remote/probe.ts';
import { type Action, type Json, STATE_FOLDER } from '../resources/resource.ts';

export const STATE_FILE = `${STATE_FOLDER}/state.json`;
const STATE_VERSION = 1;

/** What a node remembers. It says who owns what and what is owed, never what a file contains. */
export interface NodeState {
  version: number;
  cluster?: string;
  /** In the order of installation; removal goes backwards. */
  resources: ResourceRecord[];
  /** Actions that changed files still wait for. */
  pending: { owner: string; action: string }[];
  /** The actions that the two lists above name. */
  actions: Record<string, Action>;
}

export interface ResourceRecord {
  id: string;
  kind: string;
  name: string;
  owner: string;
  wish?: string;
  needs?: string[];
  provides?: string[];
  releases?: string[];
  notify: string[];
  memo: Json;
}

export function emptyState(): NodeState {
  return { version: STATE_VERSION, resources: [], pending: [], actions: {} };
}

export const readState: Probe<NodeState> = probe(
  `[ ! -e ${STATE_FILE} ] || exec cat ${STATE_FILE}; printf absent`,
  (output) => (output === 'absent' ? emptyState() : parseState(output)),
);

export function parseState(text: string): NodeState {
  let state: Partial<NodeState> | null = null;
  try {
    state = JSON.parse(text);
  } catch {
    // Reported below, like any other damage.
  }
  if (typeof state?.version === 'number' && state.version > STATE_VERSION) {
    throw new NodeError(`a newer provision wrote ${STATE_FILE} (format ${state.version})`, {
      remedy: 'Upgrade provision.',
    });
  }
  if (
    state?.version !== STATE_VERSION ||
    !Array.isArray(state.resources) ||
    !Array.isArray(state.pending) ||
    !state.actions
  ) {
    throw new NodeError(`${STATE_FILE} is damaged`, {
      remedy: `Copy state.after from the newest folder in ${STATE_FOLDER}/runs over it. Deleting it makes provision forget what it owns.`,
    });
  }
  return state as NodeState;
}

export function serializeState(state: NodeState): string {
  const used = new Set([
    ...state.resources.flatMap(({ notify }) => notify),
    ...state.pending.map(({ action }) => action),
  ]);
  const actions = Object.fromEntries(Object.entries(state.actions).filter(([name]) => used.has(name)));
  return `${JSON.stringify({ ...state, actions }, undefined, 1)}\n`;
}
