import { randomBytes } from 'node:crypto';
import { accessSync, constants, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { readDocument } from '../document/document.ts';
import * as field from '../document/fields.ts';
import type { Report } from '../engine/report.ts';
import { InputError } from '../errors.ts';
import type { RunRequest } from '../playbook/runner/request.ts';
import { planRun } from '../playbook/runner/run.ts';
import type { Choice } from './compose.ts';
import { writing } from './writing.ts';

const { choice, flag, formatVersion, integer, list, mapOf, object, openObject, optional, text, variables } = field;

type RunFlags = Pick<RunRequest, 'adopt' | 'force' | 'noRestart' | 'batch' | 'shard'>;

const KIND = 'provision-plan';

const schema = openObject(
  {
    kind: choice([KIND], { expected: `"${KIND}": a file that \`provision plan --out\` wrote` }),
    version: formatVersion(),
    only: optional(list(text())),
    playbook: optional(text()),
    ansible: optional(text()),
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

/**
 * Plans, and saves the plan unless it failed. The file holds what `documentOf` shows of it, with secrets hidden; the
 * content itself comes from the inventory again.
 */
export async function savePlan(
  file: string,
  request: RunRequest,
  documentOf: (plan: Report) => object,
): Promise<Report> {
  if (request.skipSecrets) {
    const message = 'a plan that skipped secrets cannot be applied';
    throw new InputError({ place: '--out', message, remedy: 'Leave out --skip-secrets.' });
  }
  // Before connecting, so that a typing mistake neither wastes a plan nor overwrites the inventory.
  writing('--out', file, () => {
    accessSync(existsSync(file) ? file : dirname(file), constants.W_OK);
    const existing = existsSync(file) ? readFileSync(file, 'utf8') : '';
    if (existing !== '' && !existing.includes(`"kind": "${KIND}"`)) throw new Error('it exists, and is no plan file');
  });
  const salt = randomBytes(16).toString('hex');
  const report = await planRun({ ...request, review: { salt } });
  if (!report.ok) return report;
  const header = {
    kind: KIND,
    version: 1,
    createdAt: new Date().toISOString(),
    ...request.choice,
    ...flagsOf(request),
  };
  const saved = { ...header, salt, seals: report.seals, plan: documentOf(report) };
  writing('--out', file, () => writeFileSync(file, `${JSON.stringify(saved, undefined, 1)}\n`, { mode: 0o600 }));
  return report;
}

/** The request that the plan was made from, bound to the plan's digests. */
export async function reviewedRequest(
  file: string,
  requestFor: (choice: Choice) => Promise<RunRequest>,
): Promise<RunRequest> {
  const source = readDocument(file, schema, '`provision plan --out FILE` writes one.');
  source.finish();
  const { only, playbook, ansible, tags, skipTags, vars, salt = '', seals = {} } = source.data;
  const request = await requestFor({ only, playbook, ansible, tags, skipTags, vars });
  const { allNodes, file: inventory } = request.inventory;
  for (const name of Object.keys(seals).filter((planned) => !allNodes.some((node) => node.name === planned)))
    source.error(['seals', name], `${inventory} has no such node`, 'Use the inventory that the plan was made from.');
  source.finish();
  const hosts = allNodes.filter(({ name }) => Object.hasOwn(seals, name));
  return { ...request, ...flagsOf(source.data), hosts, review: { salt, seals } };
}

function flagsOf({ adopt, force, noRestart, batch, shard }: RunFlags): RunFlags {
  return { adopt, force, noRestart, batch, shard };
}
