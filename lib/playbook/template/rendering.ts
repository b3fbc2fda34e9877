// The dialect and the limits of the template that is being rendered. Rendering never waits, so there is one at a time.
import { fail, failLimit, TemplateError } from './error.ts';

/** `provision` keeps the meanings of released playbooks where they differ from Ansible's without being wrong. */
export type Dialect = 'provision' | 'ansible';

export type LookUp = (name: string, terms: unknown[], options: Record<string, unknown>) => unknown[];

/** What a few filters go by, beside their arguments. */
export interface Surroundings {
  source: string;
  nodeName(): string;
  lookUp: LookUp | undefined;
  /** In how many ways the draws without a seed could have fallen so far. */
  outcomes: number;
}

/** docs/templates.md states them. */
export const LIMITS = {
  steps: 10_000_000,
  characters: 32 * 2 ** 20,
  depth: 100,
  patternSeconds: 2,
  commandSeconds: 600,
} as const;

const CHARACTERS_IN_A_STEP = 32;
let current = { dialect: 'provision' as Dialect, steps: 0, depth: 0, around: undefined as Surroundings | undefined };

/** A template that another one sets off, as a variable's value or through a lookup, counts against that one's limits. */
export function rendering<T>(dialect: Dialect, work: () => T, around?: Surroundings): T {
  const outer = current;
  current = { dialect, steps: outer.depth > 0 ? outer.steps : 0, depth: outer.depth, around };
  try {
    return deeper(work);
  } catch (error) {
    // The stack, a text or a number has outgrown what Node can hold, as with a list that holds itself.
    throw error instanceof RangeError
      ? new TemplateError('a value is too large or nested too deeply', { line: 1 })
      : error;
  } finally {
    if (outer.depth > 0) outer.steps = current.steps;
    current = outer;
  }
}

/** Of the template that is being rendered, and of those that it has set off. */
export function stepsSoFar(): number {
  return current.steps;
}

export function isAnsible(): boolean {
  return current.dialect === 'ansible';
}

export function surroundings(): Surroundings {
  return current.around ?? fail('this works only in a template');
}

export function spend(steps = 1): void {
  current.steps += steps;
  if (current.steps > LIMITS.steps)
    failLimit('it takes too many steps', 'Look for a loop or a value that multiplies itself.');
}

/** Call it before a text of this length is made. */
export function reserve(characters: number): void {
  if (characters > LIMITS.characters)
    failLimit(
      `it makes a text of more than ${LIMITS.characters} characters`,
      'Look for a value that multiplies itself.',
    );
  spend(Math.max(0, characters) / CHARACTERS_IN_A_STEP);
}

export function joined(parts: string[], separator = ''): string {
  reserve(parts.reduce((sum, part) => sum + part.length + separator.length, 0));
  return parts.join(separator);
}

export function deeper<T>(work: () => T): T {
  if (++current.depth > LIMITS.depth)
    fail(`its recursion goes more than ${LIMITS.depth} levels deep`, 'Give it an end.');
  try {
    return work();
  } finally {
    current.depth--;
  }
}
