import {
  choice,
  either,
  flag,
  integer,
  list,
  mapOf,
  object,
  optional,
  text,
  variableName,
} from '../../document/fields.ts';
import { windowSchema } from './window.ts';

export const width = either([
  integer(1, 100_000),
  text({ pattern: '^(100|[1-9]\\d?)%$', expected: 'a share such as 25%' }),
]);

const url = text({ pattern: '^https?://', expected: 'a URL' });
const paths = (description: string): ReturnType<typeof list<ReturnType<typeof text>>> =>
  list(text({ pattern: '^/\\S+$', expected: 'an absolute path without spaces' }), { description });

const healthUrl = either([
  url,
  object({
    url,
    clientCertificates: optional(
      paths('Where the server turns anonymous requests away, the first NAME.crt that exists is sent, with NAME.key.'),
    ),
    requiredIfExists: optional(paths('A member that has one of these paths is healthy only if this URL answers too.')),
  }),
]);

const command = (description: string): ReturnType<typeof text> => text({ verbatim: true, description });

/** A rollout group as a playbook lists it. */
export const groupSchema = object({
  name: text(),
  hosts: text({ description: 'A selector.' }),
  width: { ...width, description: 'How many members may be disturbed at a time.' },
  canary: optional(integer(1, 100_000, { description: 'The width of the first wave.' })),
  skipUnreachable: optional(flag({ description: 'A member that is unreachable at the start does not stop the run.' })),
  keep: optional(
    choice(['quorum', 'one'], {
      description:
        'A restart that would leave fewer healthy members needs `--force`. A member is healthy when the first of `healthUrls` answers.',
    }),
  ),
  servingUnits: optional(list(text(), { description: 'A member that runs one of these counts as healthy too.' })),
  healthUrls: optional(
    list(healthUrl, {
      blankIsAbsent: true,
      description: 'Those that answered before a node changed must answer afterwards.',
    }),
  ),
  before: optional(command('A command that runs before a member is disturbed.')),
  after: optional(command('A command that runs afterwards. If the run dies first, the next one does it.')),
  gate: optional(command('A command that must succeed before each wave.')),
  delegateTo: optional(
    text({ description: 'Where those commands run: localhost, or a selector. Default: the member.' }),
  ),
  environment: optional(
    mapOf(text({ minLength: 0, verbatim: true }), {
      propertyNames: variableName(),
      description: 'For those commands.',
    }),
  ),
  source: optional(text({ description: 'A file of shell functions for those commands.' })),
  hookTimeout: optional(integer(1, 86_400, { description: 'The seconds that each of them may take. Default: 600.' })),
  pause: optional(integer(0, 86_400, { description: 'The seconds between two waves.' })),
  confirm: optional(flag({ description: 'After the first wave, ask whether to go on.' })),
  window: optional(windowSchema),
});
