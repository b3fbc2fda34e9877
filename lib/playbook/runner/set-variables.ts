// What a step leaves for later ones: variables, facts, and a note for the operator.
import type { Answer } from '../modules/module.ts';
import { computed, fixed, type Variables } from '../read/variables.ts';
import { delegateCalled } from './context.ts';
import type { Iteration } from './iteration.ts';
import type { Host } from './model.ts';

export function accept({ facts = {}, variables, message }: Answer, iteration: Iteration, hosts: Host[]): void {
  const { doubt, walk, host, isSensitive } = iteration;
  const unlessDoubted = (values: Variables): Variables =>
    new Map(
      [...values].map(([name, variable]) => {
        if (!doubt) return [name, isSensitive && variable.read ? { ...variable, isSecret: true } : variable];
        return [
          name,
          computed(() => {
            throw doubt;
          }),
        ];
      }),
    );
  const added = unlessDoubted(new Map(Object.entries(facts).map(([name, value]) => [name, fixed(value)])));
  for (const one of added.size > 0 || variables ? receivers(iteration, hosts) : []) {
    for (const [name, variable] of added) one.variables.facts.set(name, variable);
    for (const [name, variable] of unlessDoubted(variables?.values ?? new Map()))
      one.variables[variables?.layer ?? 'set'].set(name, variable);
  }
  if (message === undefined || doubt) return;
  walk.notes.push({
    node: host.node,
    position: [iteration.play.place, iteration.play.index],
    message: `${iteration.label}: ${isSensitive ? 'hidden, as it holds a secret' : message}`,
  });
}

export function receivers(iteration: Iteration, hosts: Host[]): Host[] {
  const name = iteration.flag('delegate_facts') && iteration.keyword<string>('delegate_to');
  return name ? [iteration.walk.hostOf(delegateCalled(String(name), iteration.play.group.inventory.nodes))] : hosts;
}
