import { readDocument } from '../document/document.ts';
import {
  choice,
  either,
  flag,
  formatVersion,
  integer,
  list,
  object,
  optional,
  type Static,
  text,
} from '../document/fields.ts';
import { reportRepeats } from '../inventory/repeats.ts';
import { packagePath } from '../package-files.ts';

const groupSchema = object({
  name: text(),
  hosts: text({ description: 'A selector.' }),
  width: either([integer(1, 100_000), text({ pattern: '^(100|[1-9]\\d?)%$', expected: 'a share such as 25%' })], {
    description: 'How many members may be disturbed at a time.',
  }),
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
    list(text({ pattern: '^https?://', expected: 'a URL' }), {
      blankIsAbsent: true,
      description: "Those that answered before a node's turn must answer after it.",
    }),
  ),
});

export type PlaybookGroup = Static<typeof groupSchema>;

export interface Play {
  name: string;
  hosts: string;
  tasks: string[];
  /** The sizes of the batches in which its nodes go through the whole play. The last one repeats. */
  serial?: (number | string)[];
}

export interface Playbook {
  rollout: PlaybookGroup[];
  plays: Play[];
}

export const SITE_PLAYBOOK = packagePath('playbooks/site.yaml');

export function loadPlaybook(file: string, taskNames: string[]): Playbook {
  const play = object({ name: text(), hosts: text(), tasks: list(choice(taskNames), { minItems: 1 }) });
  const source = readDocument(
    file,
    object(
      {
        version: optional(formatVersion()),
        rollout: optional(list(groupSchema, { blankIsAbsent: true })),
        plays: list(play, { minItems: 1 }),
      },
      { expected: 'a playbook: a mapping with a "plays" list', allowsAnchorKeys: true },
    ),
  );
  const groups = (source.data.rollout ?? []).flatMap(({ name }, index) => ({ name, index }));
  reportRepeats(
    source,
    groups,
    ({ name }) => name,
    ({ index }) => ['rollout', index, 'name'],
  );
  source.finish();
  return { rollout: source.data.rollout ?? [], plays: source.data.plays ?? [] };
}
