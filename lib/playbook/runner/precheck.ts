import { evaluateSelector, InputError, type NodeContext, NodeError, type Problem } from '../../task-api.ts';
import { describeStep, type Row } from './describe.ts';

class FactsNeeded extends Error {}

/** Tries a row's steps on all their nodes, as far as that needs no facts, and notes the secrets that they read. */
export function rehearse(row: Row): Problem[] {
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
        const resources = describeStep(step, row, context).flatMap((built) => built.resources);
        for (const { kind, name, wish } of resources)
          if (kind === 'package' && wish === 'absent') row.unwanted.add(name);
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
