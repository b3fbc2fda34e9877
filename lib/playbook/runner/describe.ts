import {
  type Action,
  type Description,
  type Entry,
  type Inventory,
  isPlaceholder,
  mapProbe,
  type Node,
  type NodeContext,
  type Resource,
  type Secret,
  type SourcePlay,
  type Validation,
  type Variables,
} from '../../task-api.ts';
import { type Iteration, iterationsOf, type Setting, validationOf } from './iterations.ts';
import { keptPrivate, roundsWithSecret } from './exposure.ts';
import { system } from '../template/facts.ts';
import { builtinVarsOf } from '../template/builtin-vars.ts';
import { actionOf, impliedHandler } from '../read/handlers.ts';
import type { Built } from '../modules/module.ts';
import type { Step } from '../read/step.ts';
import { Scope } from '../template/scope.ts';
import { stager } from './segments.ts';

export interface Surroundings {
  inventory: Inventory;
  secrets: Map<string, Secret>;
  variablesIn: (node: Node, play: SourcePlay, entry: Entry) => Variables;
}

/** Steps that follow one another in a play. */
export interface Row extends Surroundings, Pick<Setting, 'play' | 'sources'> {
  name: string;
  steps: Step[];
  handlers: Map<string, Step | undefined>;
  /** Those that its templates have read in the rehearsal, or may read. */
  secretsUsed: Set<Secret>;
  /** The packages that the rehearsal has found it to remove. */
  unwanted: Set<string>;
}

// Any text would do that no secret is.
const OTHER_SECRET = '~7Qx~Zj~no~secret~is~this~';

export function describeRow(row: Row, context: NodeContext<unknown>): Description {
  const stageOf = stager();
  const parts = row.steps.flatMap((step, position) =>
    describeStep(step, row, context).map(({ placement, resources, validations }) => {
      const stage = stageOf(placement, position);
      return { resources: resources.map((resource): Resource => ({ ...resource, stage })), validations };
    }),
  );
  return {
    resources: keepRepeatedWishes(
      numberRepeats(
        parts.flatMap(({ resources }) => resources),
        row.name,
      ),
      row.name,
    ),
    validations: parts.flatMap(({ validations }) => validations),
  };
}

export function describeStep(
  step: Step,
  row: Row,
  task: NodeContext<unknown>,
): (Built & { validations: Validation[] })[] {
  const { play, secrets, inventory, handlers } = row;
  const setting = { ...row, task: { ...task, settings: inventory } };
  const builtins = builtinVarsOf(task.node, inventory, play.playbook.folder, () => task.fact(system));
  const secretsRead: string[] = [];
  const read = (secret: Secret): string => {
    secretsRead.push(task.secret(secret));
    return task.secret(secret);
  };
  const scopeOf = (entry: Entry, valueOf = read): Scope =>
    new Scope(
      row.variablesIn(task.node, play, entry),
      builtins,
      new Map([...secrets].map(([name, secret]) => [name, () => valueOf(secret)])),
    );
  const actionsOf = (name: string): Action[] => {
    const handler = handlers.get(name);
    if (!handler) return [impliedHandler(name) as Action];
    return iterationsOf(handler, scopeOf(handler), setting).map((round, index) =>
      actionOf(handler, round, play, index),
    );
  };
  const build = ({ values, context }: Iteration): Built => step.kind.build(values, context);
  const rounds = iterationsOf(step, scopeOf(step), setting);
  const drafts = rounds.map(build);
  const withOtherSecrets = (obeysWhen: boolean): Built[] => {
    const variant = obeysWhen ? step : { ...step, data: { ...step.data, when: undefined } };
    const scope = scopeOf(step, () => OTHER_SECRET);
    return iterationsOf(variant, scope, setting).map(build);
  };
  const writeSecret = secretsRead.length > 0 ? roundsWithSecret(drafts, withOtherSecrets) : [];
  return rounds.map(({ values, context }, index) => {
    const writesSecret = writeSecret[index];
    const built = writesSecret ? build({ values, context: { ...context, writesSecret } }) : (drafts[index] as Built);
    const guarded = (resource: Resource): Resource =>
      writesSecret && values.mode === undefined ? keptPrivate(resource, context.placeOf) : resource;
    const placeholder = secretsRead.find(isPlaceholder);
    const actions = (step.data.notify ?? []).flatMap(actionsOf);
    return {
      placement: built.placement,
      resources: built.resources.map(guarded).map((resource) => ({
        ...(context.isSensitive() ? hidden(resource, placeholder) : resource),
        notify: [...(resource.notify ?? []), ...actions],
      })),
      validations: validationOf(step, built, context, setting),
    };
  });
}

// Files and commands hide themselves. A filter may have garbled the placeholder that marks a file as unchecked.
function hidden(resource: Resource, placeholder: string | undefined): Resource {
  const { rendered, kind } = resource;
  const isGarbled = rendered && placeholder && !rendered.content.includes(placeholder);
  const showsValues = ['sysctl', 'user', 'path'].includes(kind);
  return {
    ...resource,
    rendered: isGarbled ? { ...rendered, content: Buffer.from(`${placeholder}\n`) } : rendered,
    look: (memo) =>
      mapProbe(resource.look(memo), (found) => (found && showsValues ? { ...found, summary: 'hidden' } : found)),
  };
}

// A file is one thing however often it is named, but a command may well run twice.
function numberRepeats(resources: Resource[], rowName: string): Resource[] {
  const counts = new Map<string, number>();
  return resources.map((resource) => {
    if (resource.kind !== 'command') return resource;
    const count = (counts.get(resource.id) ?? 0) + 1;
    counts.set(resource.id, count);
    return { ...resource, id: `${resource.id}:${resource.irreversible === false ? '' : rowName}:${count}` };
  });
}

// Equal wishes are merged into the first. One that follows a command or a package must get a look of its own.
function keepRepeatedWishes(resources: Resource[], rowName: string): Resource[] {
  const latest = new Map<string, number>();
  let disturbed = -1;
  return resources.map((resource, position) => {
    const { kind, id, shared, wish, stage } = resource;
    const key = `${id} ${wish}`;
    const before = latest.get(key);
    const isRepeat = shared && before !== undefined && before < disturbed && resources[before]?.stage !== stage;
    if (before === undefined || isRepeat) latest.set(key, position);
    if (kind === 'command' || kind === 'package') disturbed = position;
    if (!isRepeat) return resource;
    // The node's record stays with the first.
    const look: Resource['look'] = (memo) =>
      mapProbe(resource.look(memo), (found) => found && { ...found, memo: undefined });
    return { ...resource, id: `${id}:${rowName}:${position}`, look };
  });
}
