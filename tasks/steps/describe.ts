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
} from '../../lib/task-api.ts';
import { roundsOf, type Setting, validationOf } from './expand.ts';
import { system } from './facts.ts';
import { givensOf } from './givens.ts';
import { actionOf, impliedHandler } from './handlers.ts';
import type { Built } from './kind.ts';
import type { Step } from './parse.ts';
import { Scope } from './scope.ts';
import { stager } from './stages.ts';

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
}

export function describeRow(row: Row, context: NodeContext<unknown>): Description {
  const stageOf = stager();
  const parts = row.steps.flatMap((step, position) =>
    describeStep(step, row, context).map(({ placement, resources, validations }) => {
      const stage = stageOf(placement, position);
      return { resources: resources.map((resource): Resource => ({ ...resource, stage })), validations };
    }),
  );
  return {
    resources: numberRepeats(
      parts.flatMap(({ resources }) => resources),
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
  const givens = givensOf(task.node, inventory, play.playbook.folder, () => task.fact(system));
  const secretsRead: string[] = [];
  const read = (secret: Secret): string => {
    secretsRead.push(task.secret(secret));
    return task.secret(secret);
  };
  const secretValues = new Map([...secrets].map(([name, secret]) => [name, () => read(secret)]));
  const scopeOf = (entry: Entry): Scope => new Scope(row.variablesIn(task.node, play, entry), givens, secretValues);
  const actionsOf = (name: string): Action[] => {
    const handler = handlers.get(name);
    if (!handler) return [impliedHandler(name) as Action];
    return roundsOf(handler, scopeOf(handler), setting).map((round, index) => actionOf(handler, round, play, index));
  };
  return roundsOf(step, scopeOf(step), setting).map(({ values, context }) => {
    const built = step.kind.build(values, context);
    const placeholder = secretsRead.find(isPlaceholder);
    const actions = (step.data.notify ?? []).flatMap(actionsOf);
    return {
      placement: built.placement,
      resources: built.resources.map((resource) => ({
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
