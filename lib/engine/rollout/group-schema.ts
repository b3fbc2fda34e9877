import { choice, either, flag, integer, list, object, optional, text } from '../../document/fields.ts';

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
});
