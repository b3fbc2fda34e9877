// Steps that would do nothing in silence. Only the node can tell, so each warning comes from a fact.
import { remember, unique } from '../../collections.ts';
import { list, text } from '../../document/fields.ts';
import type { Fact } from '../../engine/task.ts';
import { NodeError } from '../../errors.ts';
import { allProbes, mapProbe, type Probe, probe } from '../../remote/probe.ts';
import { commandLine } from '../../remote/quote.ts';
import { providersOf } from '../../resources/package.ts';
import type { StepGroup } from '../playbook.ts';
import { impliedHandler } from '../read/handlers.ts';
import type { OwnPlay } from '../read/playbook.ts';

interface WarningFact {
  fact: Fact<string[]>;
  /** Makes a warning of one item of the fact. */
  word: (item: string) => string;
}

const memory = new WeakMap<StepGroup, WarningFact[]>();

export function warningFacts(group: StepGroup): WarningFact[] {
  return remember(memory, group, () => [...missingUnits(group), ...virtualPackages(group)]);
}

/** A handler passes over a unit that does not run, so a misspelt one would never be noticed. */
function missingUnits({ steps, handlers, play }: StepGroup): WarningFact[] {
  const { entries = [], roles } = play as Partial<OwnPlay>;
  const mayBringUnits = /"(package|apt|dnf|yum|zypper|command|shell|task)":|\/systemd\//;
  if (roles || mayBringUnits.test(JSON.stringify(entries.map(({ data }) => data)))) return [];
  const units = unique(steps.flatMap(({ data, origin }) => (origin.dialect === 'provision' && data.notify) || []))
    .map((name) => (handlers.has(name) ? handlers.get(name)?.args.get('name')?.value : impliedHandler(name)?.subject))
    .filter((unit): unit is string => typeof unit === 'string' && !unit.includes('{'));
  if (units.length === 0) return [];
  const script = `${commandLine('systemctl', 'show', '--property', 'LoadState', '--value', '--', ...units)} || true`;
  const missing = probe(script, (output) => {
    const states = output.match(/.+/g) ?? [];
    if (states.length === units.length) return units.filter((_, index) => states[index] === 'not-found');
    throw new NodeError(`systemd does not tell whether it has ${units.join(', ')}`, {
      remedy: 'Check the names in `notify`, and that `systemctl status` works on the node.',
    });
  });
  const word = (unit: string): string => `a handler names ${unit}, but there is no such unit`;
  return [{ fact: listFact(`missing of ${units.join(', ')}`, missing), word }];
}

/** `state: absent` removes no provider of a virtual package. */
function virtualPackages({ removedPackages }: StepGroup): WarningFact[] {
  const names = [...removedPackages];
  if (names.length === 0) return [];
  const warn = (providers: string[], index: number): string[] | string =>
    providers.length === 0
      ? []
      : `${names[index]} is a virtual package, so "state: absent" removes nothing. Name what provides it: ${providers.join(', ')}`;
  const warnings = mapProbe(allProbes(names.map(providersOf)), (all) => all.flatMap(warn));
  return [{ fact: listFact(`providers of ${names.join(', ')}`, warnings), word: String }];
}

function listFact(name: string, question: Probe<string[]>): Fact<string[]> {
  return { name, schema: list(text()), probe: question, assume: () => [] };
}
