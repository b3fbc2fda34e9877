import { allProbes, defineFact, type Fact, field, mapProbe, providersOf } from '../../task-api.ts';
import type { Row } from './describe.ts';

/** `state: absent` removes no provider, so a step with a virtual name would do nothing in silence. */
export function providedWarningsFact({ unwanted }: Row): Fact<string[]> | undefined {
  const names = [...unwanted];
  if (names.length === 0) return undefined;
  const warn = (providers: string[], index: number): string[] =>
    providers.length === 0
      ? []
      : [
          `${names[index]} is a virtual package, so "state: absent" removes nothing. Name what provides it: ${providers.join(', ')}`,
        ];
  return defineFact({
    name: `providers of ${names.join(', ')}`,
    schema: field.list(field.text()),
    probe: mapProbe(allProbes(names.map(providersOf)), (all) => all.flatMap(warn)),
    assume: () => [],
  });
}
