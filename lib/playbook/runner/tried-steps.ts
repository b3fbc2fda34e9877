// `validate` keeps no files, so in a large run it tries a step once for all the nodes that the step cannot tell apart.
import { remember } from '../../collections.ts';
import { textsIn } from '../../document/ansible-values.ts';
import type { Node } from '../../inventory/inventory.ts';
import type { Step } from '../read/model.ts';
import { isTemplate, namesIn } from '../template/jinja.ts';
import type { Scope } from '../template/scope.ts';
import type { Host, Member, PlayState } from './model.ts';
import type { Schedule } from './schedule.ts';
import { scopeOf } from './scopes.ts';
import type { Walk } from './state.ts';

/** Up to here, every step is tried on every node, so that messages name them all. */
export const MANY_STEPS = 10_000;

// In these keys, one node's name or address is as good as another's.
const FREE_TEXT = ['content', 'line', 'block', 'cmd'];
const OWN_NAME = /\{\{\s*(node\.name|node\.address|inventory_hostname)\s*\}\}/g;
// Roles belong to the kind of node, and the labels that a step names are compared one by one.
const ROLES_OR_LABEL = /\bnode\.(?:roles\b|labels\.(\w+)\b(?!\s*\())/g;
// They work out templates that their arguments do not show.
const OPAQUE_MODULES = ['template', 'assert'];

/** By step, and by the values of its labels. */
type Tried = Map<Step, Map<string, unknown[]>>;

interface Inputs {
  names: string[];
  labels: string[];
}

export class TriedSteps {
  readonly #schedule: Schedule;
  readonly #inputs = new Map<Step, Inputs | undefined>();
  /** By the kind of node, the values of the variables with which each step was last tried. */
  readonly #byKind = new Map<string, Tried>();
  readonly #byHost = new WeakMap<Host, { play: PlayState; scope: Scope; tried: Tried }>();
  #left = MANY_STEPS;

  constructor(schedule: Schedule) {
    this.#schedule = schedule;
  }

  /** Whether the step can be passed over. If not, it counts as tried from now on. */
  covers(step: Step, { host, frame }: Member, play: PlayState, walk: Walk): boolean {
    const inputs = remember(this.#inputs, step, () => inputsOf(step));
    if (!inputs || frame !== play.top) return false;
    let known = this.#byHost.get(host);
    if (known?.play !== play) {
      const tried = remember(this.#byKind, this.#kindOf(host.node), (): Tried => new Map());
      known = { play, scope: scopeOf({ host, frame, play, walk }, 'provision'), tried };
      this.#byHost.set(host, known);
    }
    const { scope } = known;
    const variables = inputs.names.map((name) => scope.definitionOf(name));
    if (variables.some((variable) => !variable || variable.read)) return false;
    const values = variables.map((variable) => variable?.value);
    const tried = remember(known.tried, step, () => new Map<string, unknown[]>());
    const labels = JSON.stringify(inputs.labels.map((key) => host.node.labels[key]));
    if (--this.#left < 0 && tried.get(labels)?.every((value, index) => value === values[index])) return true;
    if (!textsIn(values).some(isTemplate)) tried.set(labels, values);
    return false;
  }

  /** A step may clash with another play or task, and a few modules look at the roles or the login. */
  #kindOf(node: Node): string {
    const { tasks, steps } = this.#schedule;
    return [node.roles, node.ssh.user, [...tasks, ...steps].map(({ nodes }) => nodes.has(node))].join(' ');
  }
}

/** Undefined for a step that may depend on more than these, or that bears on later steps. */
function inputsOf({ origin, module, data, args, modulePath }: Step): Inputs | undefined {
  const isBare = Object.keys(data).every((key) => ['name', 'tags', 'when', modulePath.at(-1)].includes(key));
  const isOpaque = module.isOnController || module.factsSet !== undefined || OPAQUE_MODULES.includes(module.name);
  if (!isBare || isOpaque || origin.dialect !== 'provision') return undefined;
  const texts = [...args].flatMap(([key, { value }]) =>
    textsIn(value).map((text) => (FREE_TEXT.includes(key) ? text.replace(OWN_NAME, 'name') : text)),
  );
  const conditions = textsIn(data.when).map((text) => (text.startsWith('{{') ? text : `{{ ${text} }}`));
  const all = [...texts, ...conditions, data.name ?? ''];
  return {
    names: all.flatMap((text) => namesIn(text.replace(ROLES_OR_LABEL, 'none'))),
    labels: all.flatMap((text) => [...text.matchAll(ROLES_OR_LABEL)].flatMap(([, key]) => key ?? [])),
  };
}
