import { remember } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import { type Probe, probe } from '../../remote/probe.ts';
import { type Action, type Json, STATE_FOLDER } from '../../resources/resource.ts';
import { digestOfText } from './run-record.ts';
import { stateSchema } from './schema.ts';
import { FORMAT_VERSION, parseStored } from './stored.ts';

export const STATE_FILE = `${STATE_FOLDER}/state.json`;

/** What a node remembers. It says who owns what and what is pending, never what a file contains. */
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
  /** The name holds a secret, which a later run may not be given. */
  isNameSecret?: boolean;
  /** The resource's `desiredKey`. */
  wish?: string;
  needs?: string[];
  provides?: string[];
  releases?: string[];
  notify: string[];
  memo: Json;
}

/** How the names of playbooks begin among the owners. */
export const PLAYBOOK_OWNER = 'playbook ';

/** A playbook removes nothing that it stops claiming, so its records may be stale, and others may take them over. */
export function isAdoptable(owner: string): boolean {
  return owner.startsWith(PLAYBOOK_OWNER);
}

const indexes = new WeakMap<NodeState, Map<string, ResourceRecord>>();

export function recordsOf(state: NodeState): ReadonlyMap<string, ResourceRecord> {
  return remember(indexes, state, () => new Map(state.resources.map((record) => [record.id, record])));
}

export function emptyState(): NodeState {
  return { version: FORMAT_VERSION, resources: [], pending: [], actions: {} };
}

export const readState: Probe<NodeState> = probe(
  `[ ! -e ${STATE_FILE} ] || exec cat ${STATE_FILE}; printf absent`,
  (output) => (output === 'absent' ? emptyState() : parseState(output)),
);

export function parseState(text: string, path = STATE_FILE, damage = damagedState): NodeState {
  const state = parseStored(text, stateSchema) as NodeState | 'damaged' | 'newer';
  if (state === 'newer')
    throw new NodeError(`a newer provision wrote ${path} (format ${JSON.parse(text).version})`, {
      remedy: 'Upgrade provision.',
    });
  if (state === 'damaged' || !isConsistent(state)) throw damage();
  return state;
}

function isConsistent({ resources, pending, actions }: NodeState): boolean {
  return (
    [...resources.flatMap(({ notify }) => notify), ...pending.map(({ action }) => action)].every((name) =>
      Object.hasOwn(actions, name),
    ) && resources.every(({ name, memo }) => (Object(memo).path ?? name) === name)
  );
}

function damagedState(): NodeError {
  return new NodeError(`${STATE_FILE} is damaged`, {
    remedy: `Copy state.after over it, from the last folder in ${STATE_FOLDER}/runs whose outcome is "committed". Deleting it makes provision forget what it owns.`,
  });
}

export function hiddenNames(resources: ResourceRecord[]): string[] {
  return resources.filter(({ isNameSecret }) => isNameSecret).map(({ name }) => name);
}

export function digestOfState(state: NodeState): string {
  return digestOfText(serializeState(state));
}

export function serializeState(state: NodeState): string {
  const used = new Set([
    ...state.resources.flatMap(({ notify }) => notify),
    ...state.pending.map(({ action }) => action),
  ]);
  const actions = Object.fromEntries(Object.entries(state.actions).filter(([name]) => used.has(name)));
  return `${JSON.stringify({ ...state, actions }, undefined, 1)}\n`;
}
