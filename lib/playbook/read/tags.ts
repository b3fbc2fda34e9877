import { unique } from '../../collections.ts';
import { InputError } from '../../errors.ts';
import type { Entry } from './playbook.ts';
import { suggest } from '../../suggest.ts';

type Tagged = Pick<Entry, 'task' | 'tags'>;

/** Tells which entries run. A task's name is a tag of its own; `always`, `never` and `all` are as in Ansible. */
export function tagFilter(
  { tags = ['all'], skipTags = [] }: { tags?: string[]; skipTags?: string[] },
  entries: Tagged[],
): (entry: Tagged) => boolean {
  const tagsOf = (entry: Tagged): string[] => [...entry.tags, ...(entry.task ? [entry.task] : [])];
  const known = unique(entries.flatMap(tagsOf));
  // A misspelt --skip-tags would run just what it was meant to keep from running.
  const problems = Object.entries({ '--tags': tags, '--skip-tags': skipTags }).flatMap(([place, typed]) =>
    typed
      .filter((tag) => !['all', 'always', 'never', ...known].includes(tag))
      .map((tag) => ({
        place,
        message: `nothing has the tag "${tag}"`,
        remedy: suggest(tag, known) ?? 'The playbook has no tags.',
      })),
  );
  if (problems.length > 0) throw new InputError(...problems);
  return (entry) => {
    const own = tagsOf(entry);
    const has = (some: string[]): boolean =>
      some.some((tag) => own.includes(tag) || (tag === 'all' && !own.includes('never')));
    return has([...tags, 'always']) && !has(skipTags);
  };
}
