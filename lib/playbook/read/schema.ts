import {
  anything,
  either,
  flag,
  formatVersion,
  list,
  mapOf,
  object,
  optional,
  type Static,
  text,
  variableName,
  variables,
} from '../../document/fields.ts';
import { groupSchema, width } from '../../engine/rollout/group-schema.ts';

const words = optional(list(text(), { blankIsAbsent: true }));

// Their values may be templates.
const resultKeys = {
  register: optional(variableName()),
  changed_when: optional(list(text())),
  failed_when: optional(list(text())),
  until: optional(list(text())),
  retries: optional(text()),
  delay: optional(text()),
  ignore_errors: optional(text()),
  check_mode: optional(text()),
  run_once: optional(text()),
  delegate_to: optional(text()),
  delegate_facts: optional(text()),
};

export const RESULT_KEYS = Object.keys(resultKeys);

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
  loop_control: optional(variables()),
  ...resultKeys,
};

export const STEP_KEYS = Object.keys(stepKeys);

// The key that says what a step does is checked by read/step.ts, since its values may be templates.
const steps = optional(list(anything('typed')));
const withTypes = { set_fact: optional(anything('typed')), rescue: steps, always: steps };
const block = optional(either([list(anything('typed')), mapOf(anything('text'))]));
const step = {
  ...object({ ...stepKeys, ...withTypes, block }, { expected: 'a step' }),
  additionalProperties: anything('text'),
};

const play = object({
  name: optional(text()),
  hosts: optional(list(text({ expected: 'a selector' }), { minItems: 1 })),
  serial: optional(list(width, { minItems: 1 })),
  vars: optional(variables()),
  tags: words,
  roles: optional(list(anything('typed'), { minItems: 1 })),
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
    rollout: optional(list(groupSchema, { blankIsAbsent: true })),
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
