import {
  type Action,
  type Description,
  type Entry,
  evaluateSelector,
  InputError,
  type Inventory,
  type Node,
  type NodeContext,
  NodeError,
  type Problem,
  type Resource,
  type Secret,
  type SourcePlay,
  type Task,
  uniqueBy,
  type Validation,
  type Variables,
} from '../../lib/task-api.ts';
import { roundsOf, type Setting, validationOf } from './expand.ts';
import { system } from './facts.ts';
import { givensOf } from './givens.ts';
import { actionOf, checkNotify, impliedHandler, parseHandlers } from './handlers.ts';
import type { Built } from './kind.ts';
import { rebootOrder, rebootPeers } from './kinds/reboot.ts';
import { parseStep, type Step } from './parse.ts';
import { Scope } from './scope.ts';
import { stager } from './stages.ts';

export interface Surroundings {
  inventory: Inventory;
  secrets: Map<string, Secret>;
  variablesIn: (node: Node, play: SourcePlay, entry: Entry) => Variables;
}

export interface StepCompiler {
  /** The play's tasks as they are, and each row of steps between them as one task. */
  compile(play: SourcePlay, isWanted: (entry: Entry) => boolean): (Entry | Task)[];
  /** Tries all steps on all their nodes, as far as that needs no facts, and throws all that is wrong. */
  rehearse(): void;
}

interface Row extends Surroundings, Pick<Setting, 'play' | 'sources'> {
  name: string;
  steps: Step[];
  handlers: Map<string, Step | undefined>;
  /** Those that its templates have read in the rehearsal, or may read. */
  secretsUsed: Set<Secret>;
}

class FactsNeeded extends Error {}

export function stepCompiler(surroundings: Surroundings): StepCompiler {
  const rows: Row[] = [];
  const sources = new Map<string, unknown>();
  return {
    compile(play, isWanted) {
      const handlers = parseHandlers(play);
      const parts: (Entry | Row)[] = [];
      for (const entry of play.entries) {
        const step = entry.task ? undefined : parseStep(entry, play.playbook.findings);
        if (entry.task) parts.push(entry);
        if (step) checkNotify(step, handlers, play);
        if (!step || !isWanted(step)) continue;
        if (rows.length === 0 || parts.at(-1) !== rows.at(-1)) {
          rows.push({
            ...surroundings,
            play,
            sources,
            handlers,
            name: `steps ${rows.length + 1}`,
            steps: [],
            secretsUsed: new Set(),
          });
          parts.push(rows.at(-1) as Row);
        }
        rows.at(-1)?.steps.push(step);
      }
      return parts.map((part) => ('steps' in part ? taskOf(part) : part));
    },
    rehearse() {
      const problems = uniqueBy(rows.flatMap(rehearse), ({ place = '' }) => place);
      if (problems.length > 0) throw new InputError(...problems);
    },
  };
}

function taskOf(row: Row): Task {
  const reboots = row.steps.filter(({ kind }) => kind.name === 'reboot');
  return {
    name: row.name,
    summary: row.play.name,
    playbook: row.play.playbook.name,
    keepsOrder: true,
    read: () => ({}),
    secrets: () => [...row.secretsUsed],
    facts: () => [system],
    describe(context): Description {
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
    },
    ...(reboots.length > 0 && {
      peers: () => rebootPeers(reboots, row.inventory),
      rollout: () => [rebootOrder(row.inventory)],
    }),
  };
}

function describeStep(step: Step, row: Row, task: NodeContext<unknown>): (Built & { validations: Validation[] })[] {
  const { play, secrets, inventory, handlers } = row;
  const setting = { ...row, task: { ...task, settings: inventory } };
  const givens = givensOf(task.node, inventory, play.playbook.folder, () => task.fact(system));
  const secretValues = new Map([...secrets].map(([name, secret]) => [name, () => task.secret(secret)]));
  const scopeOf = (entry: Entry): Scope => new Scope(row.variablesIn(task.node, play, entry), givens, secretValues);
  const actionsOf = (name: string): Action[] => {
    const handler = handlers.get(name);
    if (!handler) return [impliedHandler(name) as Action];
    return roundsOf(handler, scopeOf(handler), setting).map((round, index) => actionOf(handler, round, play, index));
  };
  return roundsOf(step, scopeOf(step), setting).map(({ values, context }) => {
    const built = step.kind.build(values, context);
    const actions = (step.data.notify ?? []).flatMap(actionsOf);
    return {
      placement: built.placement,
      resources: built.resources.map((resource) => ({ ...resource, notify: [...(resource.notify ?? []), ...actions] })),
      validations: validationOf(step, built, context, setting),
    };
  });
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

function rehearse(row: Row): Problem[] {
  const { inventory, play, secrets, secretsUsed, handlers } = row;
  return evaluateSelector(play.hosts, inventory.nodes).nodes.flatMap((node) =>
    row.steps.flatMap((step) => {
      let hasGuessed = false;
      const context: NodeContext<unknown> = {
        ...inventory,
        settings: {},
        node,
        vars: {},
        isSelected: () => true,
        factOf: () => undefined,
        fact() {
          throw new FactsNeeded();
        },
        secret(secret) {
          hasGuessed = true;
          secretsUsed.add(secret);
          return '0';
        },
      };
      try {
        describeStep(step, row, context);
        if (!hasGuessed) return [];
      } catch (error) {
        if (error instanceof InputError && !hasGuessed) return error.problems;
        if (![InputError, FactsNeeded, NodeError].some((type) => error instanceof type)) throw error;
      }
      // The real run may take another way through the templates, and read any secret that is named on it.
      const variables = [...row.variablesIn(node, play, step).values()].map(({ value }) => value);
      const texts = JSON.stringify([step.data, variables, [...handlers.values()].map((handler) => handler?.data)]);
      for (const [name, secret] of secrets)
        if (step.kind.name === 'template' || texts.includes(name)) secretsUsed.add(secret);
      return [];
    }),
  );
}
