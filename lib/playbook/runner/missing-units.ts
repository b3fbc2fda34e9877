import { commandLine, defineFact, type Fact, field, NodeError, probe, unique } from '../../task-api.ts';
import type { Row } from './describe.ts';
import { impliedHandler } from '../read/handlers.ts';

/**
 * A handler passes over a unit that does not run, so a misspelt one would never be noticed. Undefined when the row
 * notifies no unit, or its play may bring units itself.
 */
export function missingUnitsFact({ steps, handlers, play }: Row): Fact<string[]> | undefined {
  const mayBringUnits = /"(package|apt|dnf|yum|zypper|command|shell|task)":|\/systemd\//;
  if (mayBringUnits.test(JSON.stringify(play.entries.map(({ data }) => data)))) return undefined;
  const units = unique(steps.flatMap(({ data }) => data.notify ?? []))
    .map((name) => (handlers.has(name) ? handlers.get(name)?.args.get('name')?.value : impliedHandler(name)?.subject))
    .filter((unit): unit is string => typeof unit === 'string' && !unit.includes('{'));
  if (units.length === 0) return undefined;
  return defineFact({
    name: `missing of ${units.join(', ')}`,
    schema: field.list(field.text()),
    probe: probe(
      `${commandLine('systemctl', 'show', '--property', 'LoadState', '--value', '--', ...units)} || true`,
      (output) => {
        const states = output.match(/.+/g) ?? [];
        if (states.length !== units.length) {
          throw new NodeError(`systemd does not tell whether it has ${units.join(', ')}`, {
            remedy: 'Check the names in `notify`, and that `systemctl status` works on the node.',
          });
        }
        return units.filter((_, index) => states[index] === 'not-found');
      },
    ),
    assume: () => [],
  });
}
