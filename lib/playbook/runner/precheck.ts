import { InputError, NodeError, type Problem } from '../../errors.ts';
import type { Secret } from '../../inventory/secrets.ts';
import { evaluateSelector } from '../../inventory/select.ts';
import type { StepGroup } from '../playbook.ts';
import { evaluateStep, FactsNeeded } from './evaluate-step.ts';

/** Tries a group's steps on all their nodes, as far as that needs no facts, and notes the secrets that they read. */
export function precheck(group: StepGroup): Problem[] {
  const { inventory, play, secrets, secretsUsed, handlers } = group;
  return evaluateSelector(play.hosts, inventory.nodes).nodes.flatMap((node) =>
    group.steps.flatMap((step, index) => {
      let hasGuessed = false;
      const guess = (secret: Secret): string => {
        hasGuessed = true;
        secretsUsed.add(secret);
        return '0';
      };
      try {
        for (const { resources } of evaluateStep(step, index, group, { node, facts: undefined, secret: guess })) {
          for (const { kind, name, desiredKey } of resources)
            if (kind === 'package' && desiredKey === 'absent') group.removedPackages.add(name);
        }
        if (!hasGuessed) return [];
      } catch (error) {
        if (error instanceof InputError && !hasGuessed) return error.problems;
        if (![InputError, FactsNeeded, NodeError].some((type) => error instanceof type)) throw error;
      }
      // The real run may take another way through the templates, and read any secret that is named on it.
      const variables = [...group.variablesIn(node, play, step).values()].map(({ value }) => value);
      const texts = JSON.stringify([step.data, variables, [...handlers.values()].map((handler) => handler?.data)]);
      for (const [name, secret] of secrets)
        if (step.module.name === 'template' || texts.includes(name)) secretsUsed.add(secret);
      return [];
    }),
  );
}
