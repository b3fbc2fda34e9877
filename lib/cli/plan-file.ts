import { accessSync, constants, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { readDocument } from '../document/document.ts';
import {
  choice,
  flag,
  formatVersion,
  integer,
  list,
  mapOf,
  object,
  openObject,
  optional,
  text,
  variables,
} from '../document/fields.ts';
import type { Report } from '../engine/report.ts';
import type { RunRequest } from '../playbook/runner/request.ts';
import { causeOf, InputError } from '../errors.ts';
import type { Choice } from '../project/compose.ts';
import { reportDocument } from './views/json.ts';

const KIND = 'provision-plan';

const schema = openObject(
  {
    kind: choice([KIND], { expected: `"${KIND}": a file that \`provision plan --out\` wrote` }),
    version: formatVersion(),
    only: optional(list(text())),
    playbook: optional(text()),
    tags: optional(list(text())),
    skipTags: optional(list(text())),
    vars: optional(variables()),
    adopt: optional(flag()),
    force: optional(flag()),
    noRestart: optional(flag()),
    batch: optional(text()),
    shard: optional(object({ index: integer(1, 999_999), count: integer(1, 999_999) })),
    salt: text(),
    seals: mapOf(object({ found: text(), wanted: text() })),
  },
  { expected: 'a file that `provision plan --out` wrote' },
);

/** Checked before connecting, so that a typing mistake neither wastes a plan nor overwrites the inventory. */
export function refuseUnwritablePlan(file: string): void {
  try {
    accessSync(existsSync(file) ? file : dirname(file), constants.W_OK);
    const existing = existsSync(file) ? readFileSync(file, 'utf8') : '';
    if (existing !== '' && !existing.includes(`"kind": "${KIND}"`)) throw new Error('it exists, and is no plan file');
  } catch (error) {
    throw new InputError({
      place: '--out',
      message: `cannot write ${file}: ${causeOf(error)}`,
      remedy: 'Name another file.',
    });
  }
}

/** The file holds the plan as it was shown, with secrets hidden. The content itself comes from the inventory again. */
export function writePlanFile(file: string, request: RunRequest, report: Report): void {
  const { choice: chosen, adopt, force, noRestart, batch, shard, review } = request;
  const document = {
    kind: KIND,
    version: 1,
    createdAt: new Date().toISOString(),
    ...chosen,
    adopt,
    force,
    noRestart,
    batch,
    shard,
    salt: review?.salt,
    seals: report.seals,
    plan: reportDocument(report),
  };
  try {
    writeFileSync(file, `${JSON.stringify(document, undefined, 1)}\n`, { mode: 0o600 });
  } catch (error) {
    throw new InputError({
      place: '--out',
      message: `cannot write ${file}: ${causeOf(error)}`,
      remedy: 'Name another file.',
    });
  }
}

/** The request that the plan was made from, bound to its seals. */
export async function reviewedRequest(
  file: string,
  requestFor: (choice: Choice) => Promise<RunRequest>,
): Promise<RunRequest> {
  const source = readDocument(file, schema, '`provision plan --out FILE` writes one.');
  source.finish();
  const {
    only,
    playbook,
    tags,
    skipTags,
    vars,
    adopt,
    force,
    noRestart,
    batch,
    shard,
    salt = '',
    seals = {},
  } = source.data;
  const request = await requestFor({ only, playbook, tags, skipTags, vars });
  const { allNodes } = request.inventory;
  for (const name of Object.keys(seals).filter((planned) => !allNodes.some((node) => node.name === planned))) {
    source.error(
      ['seals', name],
      `${request.inventory.file} has no such node`,
      'Use the inventory that the plan was made from.',
    );
  }
  source.finish();
  const hosts = allNodes.filter(({ name }) => Object.hasOwn(seals, name));
  return { ...request, hosts, adopt, force, noRestart, batch, shard, review: { salt, seals } };
}
