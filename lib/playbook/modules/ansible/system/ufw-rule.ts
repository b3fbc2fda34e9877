import { NodeError } from '../../../../errors.ts';
import { allProbes, mapProbe } from '../../../../remote/probe.ts';
import { commandLine } from '../../../../remote/quote.ts';
import { readFile } from '../../../../resources/file-content.ts';
import { oneStep } from '../../../../resources/one-step.ts';
import { type Difference, type Resource, unknownUntil } from '../../../../resources/resource.ts';
import { undoable } from '../../../../resources/undoable.ts';
import { askProgram, missingProgram } from './missing-program.ts';

export interface UfwRule {
  /** From its action on, as ufw takes it. */
  words: string[];
  isRoute: boolean;
  isDeleted: boolean;
  insert?: { at: number; from: 'zero' | 'first-ipv4' | 'last-ipv4' | 'first-ipv6' | 'last-ipv6' };
}

// A mistake in a firewall cuts traffic off, so nodes take it in waves.
export const IN_WAVES = { disruptive: true, hitless: true };

const FILES = ['/etc/ufw/user.rules', '/etc/ufw/user6.rules'];

export function ufwRule(rule: UfwRule): Resource {
  const { words, isRoute, isDeleted } = rule;
  const route = isRoute ? ['route'] : [];
  const name = ['ufw', ...route, ...words].join(' ');
  const dryRun = `${commandLine('ufw', '--dry-run', ...route, ...(isDeleted ? ['delete'] : []), ...words)} 2>&1`;
  const look = mapProbe(allProbes([askProgram('ufw', dryRun), ...FILES.map(readFile)]), ([output, ...files]) =>
    output === undefined
      ? unknownUntil(missingProgram('ufw', 'ufw'))
      : compareRule(
          rule,
          name,
          output,
          files.map((file) => tuplesIn(String(file?.content))),
        ),
  );
  return undoable({ id: name, name, request: rule, watches: ['/etc/ufw'], look: () => look });
}

/** A dry run prints each family's file as it would be, or says that it skips that family. */
export function compareRule(
  rule: UfwRule,
  name: string,
  dryRun: string,
  [v4 = [], v6 = []]: string[][],
): Difference | undefined {
  const { words, isRoute, isDeleted, insert } = rule;
  const families = dryRun
    .split(/^\*filter$/m)
    .slice(1)
    .map((file) => ({ before: file.includes(':ufw6-') ? v6 : v4, after: tuplesIn(file) }));
  const error = /^ERROR: (.*)/m.exec(dryRun)?.[1];
  if (!error && families.every(({ before, after }) => before.join() === after.join())) return undefined;
  const isReplacing =
    !isDeleted && families.some(({ before, after }) => before.some((tuple) => !after.includes(tuple)));
  // ufw takes no position for a rule that it has.
  if (isReplacing && insert) return undefined;
  const ufw = (...more: (string | number)[]): string =>
    commandLine('ufw', ...(isRoute ? ['route'] : []), ...more, ...words);
  const position = insert && positionOf(insert, v4.length, v6.length);
  const [adding, deleting] = [position ? ufw('insert', position) : ufw(), ufw('delete')];
  const scripts = isDeleted
    ? { script: deleting, undo: ufw() }
    : { script: adding, undo: isReplacing ? undefined : deleting };
  const remedy = 'Check the rule, or add its application in an earlier step.';
  return {
    ...oneStep(isDeleted ? 'remove' : isReplacing ? 'update' : 'create', name, scripts),
    ...((isDeleted || words[0] !== 'allow') && IN_WAVES),
    irreversible: isReplacing,
    unmet: error ? new NodeError(`ufw refuses the rule: ${error}`, { remedy }) : undefined,
  };
}

/** Undefined stands for the end. */
function positionOf({ at, from }: NonNullable<UfwRule['insert']>, v4: number, v6: number): number | undefined {
  const bases = { zero: 0, 'first-ipv4': 1, 'last-ipv4': v4 || 1, 'first-ipv6': v4 + 1, 'last-ipv6': v4 + (v6 || 1) };
  return from !== 'zero' && bases[from] + at > v4 + v6 ? undefined : bases[from] + at;
}

function tuplesIn(text: string): string[] {
  return text.match(/^### tuple .*/gm) ?? [];
}
