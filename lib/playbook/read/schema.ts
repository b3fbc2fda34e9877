import {
  anything,
  either,
  flag,
  formatVersion,
  integer,
  list,
  object,
  optional,
  type Static,
  text,
  variables,
  choice,
} from '../../document/fields.ts';

const width = either([integer(1, 100_000), text({ pattern: '^(100|[1-9]\\d?)%$', expected: 'a share such as 25%' })]);

const group = object({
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
    list(text({ pattern: '^https?://', expected: 'a URL' }), {
      blankIsAbsent: true,
      description: "Those that answered before a node's changeset must answer after it.",
    }),
  ),
});

const words = optional(list(text(), { blankIsAbsent: true }));

const stepKeys = {
  name: optional(text()),
  task: optional(text()),
  when: optional(list(text())),
  loop: optional(anything('typed')),
  with_items: optional(anything('typed')),
  notify: words,
  tags: words,
  vars: optional(variables()),
  validate: optional(text()),
  sensitive: optional(flag()),
  no_log: optional(flag()),
  become: optional(flag()),
};

export const STEP_KEYS = Object.keys(stepKeys);

// The key that says what a step does is checked with the steps' code, which most runs never load.
const step = { ...object(stepKeys, { expected: 'a step' }), additionalProperties: anything('text') };

const play = object({
  name: optional(text()),
  hosts: optional(list(text({ expected: 'a selector' }), { minItems: 1 })),
  serial: optional(list(width, { minItems: 1 })),
  vars: optional(variables()),
  tags: words,
  tasks: optional(list(either([text({ expected: 'the name of a task' }), step]), { minItems: 1 })),
  handlers: optional(list(step, { blankIsAbsent: true })),
  import_playbook: optional(text()),
  become: optional(flag()),
  gather_facts: optional(flag()),
});

const mapping = object(
  {
    version: optional(formatVersion()),
    name: optional(text()),
    defaults: optional(variables()),
    vars: optional(variables()),
    rollout: optional(list(group, { blankIsAbsent: true })),
    plays: list(play, { minItems: 1 }),
  },
  { allowsAnchorKeys: true },
);

export const playbookSchema = either([mapping, list(play, { minItems: 1 })], {
  expected: 'a playbook: a list of plays, or a mapping with a "plays" list',
});

export type PlaybookData = Static<typeof mapping>;
export type PlayData = Static<typeof play>;
export type StepData = Static<typeof step> & Record<string, unknown>;
export type PlaybookGroup = Static<typeof group>;
