import { formatVersion, list, mapOf, openObject, optional, text } from '../../document/fields.ts';
import { anyText } from '../../resources/kind.ts';
import { KINDS } from '../../resources/kinds.ts';

const words = list(anyText);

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
  allOf: KINDS.map(({ name, schema }) => ({
    if: { properties: { kind: { const: name } } },
    // oxlint-disable-next-line unicorn/no-thenable -- a JSON Schema keyword
    then: openObject({ memo: schema }),
  })),
};

export const stateSchema = openObject({
  version: formatVersion(),
  cluster: optional(text()),
  resources: list(record),
  pending: list(openObject({ owner: text(), action: text() })),
  actions: mapOf(openObject({ verb: anyText, subject: anyText, script: anyText })),
});
