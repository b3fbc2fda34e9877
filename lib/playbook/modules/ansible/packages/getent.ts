import { groupBy } from '../../../../collections.ts';
import { flag } from '../../../../document/fields.ts';
import { commandLine } from '../../../../remote/quote.ts';
import { defineModule, failure, question } from '../../module.ts';
import { anyText, required } from '../../params.ts';
import { word } from './built.ts';
import { outcomeOf } from './outcome.ts';

const ACCOUNTS = ['passwd', 'shadow', 'group', 'gshadow'];
const NOT_FOUND = 2;
const FAILURES: Record<number, string> = {
  1: 'Missing arguments, or database unknown.',
  2: 'One or more supplied key could not be found in the database.',
  3: 'Enumeration not supported on this database.',
};

export const getent = defineModule({
  name: 'getent',
  summary: 'Sets the fact `getent_DATABASE` to the entries of a database such as passwd or hosts.',
  params: { database: required(word), key: word, service: word, split: anyText, fail_key: flag() },
  isReadOnly: true,
  factsSet: ({ database }) => (database ? [`getent_${database}`] : ACCOUNTS.map((name) => `getent_${name}`)),
  build({ database, key, service, split = ACCOUNTS.includes(database) ? ':' : undefined, fail_key = true }) {
    const script = commandLine(
      'getent',
      ...(service ? ['-s', service] : []),
      '--',
      database,
      ...(key === undefined ? [] : [key]),
    );
    return question(outcomeOf(script), {
      about: ACCOUNTS.includes(database) ? ACCOUNTS.map((name) => `/etc/${name}`) : undefined,
      next({ status, output }) {
        const msg = FAILURES[status] ?? output;
        if (status !== 0 && (status !== NOT_FOUND || fail_key)) return failure(msg);
        const facts = { [`getent_${database}`]: status === 0 ? parseEntries(output, split) : { [key ?? '']: null } };
        return { result: { ansible_facts: facts, ...(status !== 0 && { msg }) }, facts };
      },
    });
  },
});

/** A key with several entries has a list of them. */
export function parseEntries(output: string, separator: string | undefined): Record<string, unknown> {
  const entries = output
    .split('\n')
    .flatMap((line) => (line ? [separator ? line.split(separator) : line.trim().split(/\s+/)] : []));
  return Object.fromEntries(
    [...groupBy(entries, ([key]) => key)].map(([key, same]) => [
      key,
      same.length > 1 ? same.map((entry) => entry.slice(1)) : same[0].slice(1),
    ]),
  );
}
