import { InputError } from '../../errors.ts';
import { suggest } from '../../suggest.ts';

export interface TagChoice {
  run: string[];
  skip: string[];
  admits(tags: string[]): boolean;
}

const SPECIAL = ['all', 'always', 'never', 'tagged', 'untagged'];

/** The special tags are as in Ansible. `known` is asked only if the command line names another. */
export function chooseTags(
  { tags: run = ['all'], skipTags: skip = [] }: { tags?: string[]; skipTags?: string[] },
  known: () => string[],
): TagChoice {
  const all = [...run, ...skip].every((tag) => SPECIAL.includes(tag)) ? [] : [...new Set(known())];
  // A misspelt --skip-tags would run just what it was meant to keep from running.
  const problems = Object.entries({ '--tags': run, '--skip-tags': skip }).flatMap(([place, typed]) =>
    typed
      .filter((tag) => ![...SPECIAL, ...all].includes(tag))
      .map((tag) => ({
        place,
        message: `nothing has the tag "${tag}"`,
        remedy: suggest(tag, all) ?? 'The playbook has no tags.',
      })),
  );
  if (problems.length > 0) throw new InputError(...problems);
  return {
    run,
    skip,
    admits(own) {
      const implied = own.includes('never') ? [] : ['all', own.length > 0 ? 'tagged' : 'untagged'];
      const has = (some: string[]): boolean => some.some((tag) => own.includes(tag) || implied.includes(tag));
      return has([...run, 'always']) && !has(skip);
    },
  };
}
