import {
  flag,
  formatVersion,
  integer,
  list,
  mapOf,
  openObject,
  optional,
  type Schema,
  text,
} from '../../document/fields.ts';

export const anyText = text({ minLength: 0 });
const words = list(anyText);
const path = text({ pattern: '^/' });
const sensitive = { type: ['boolean', 'array'], items: anyText } as Schema;

export const fingerprintSchema = openObject({
  digest: text({ pattern: '^[0-9a-f]{64}$' }),
  mode: integer(0, 0o7777),
  owner: text(),
  group: text(),
});

const fileMemo = openObject({ path, sensitive, hadOriginal: flag(), original: optional(fingerprintSchema) });
const settingMemo = openObject({ name: text(), wanted: openObject({}), original: openObject({}) });

// What a removal or a rollback acts on.
const MEMOS: Record<string, Schema> = {
  file: fileMemo,
  block: openObject({ path, marker: anyText, sensitive, fileExisted: flag() }),
  line: openObject({ path, wish: openObject({}), sensitive, fileExisted: flag(), original: list(openObject({})) }),
  command: openObject({ name: anyText, script: anyText, undo: anyText }),
  service: openObject({ unit: text(), wasRunning: flag(), wasEnabled: flag() }),
  sysctl: openObject({
    key: text(),
    value: anyText,
    original: anyText,
    file: optional(fileMemo),
    override: optional(fileMemo),
  }),
  path: settingMemo,
  unit: settingMemo,
  user: settingMemo,
  'kernel-module': settingMemo,
};

const record = {
  ...openObject({
    id: text(),
    kind: text(),
    name: anyText,
    owner: text(),
    needs: optional(words),
    provides: optional(words),
    releases: optional(words),
    notify: words,
  }),
  allOf: Object.entries(MEMOS).map(([kind, memo]) => ({
    if: { properties: { kind: { const: kind } } },
    // oxlint-disable-next-line unicorn/no-thenable -- a JSON Schema keyword
    then: openObject({ memo }),
  })),
};

export const stateSchema = openObject({
  version: formatVersion(),
  cluster: optional(text()),
  resources: list(record),
  pending: list(openObject({ owner: text(), action: text() })),
  actions: mapOf(openObject({ verb: anyText, subject: anyText, script: anyText })),
});
