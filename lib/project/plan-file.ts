import { randomBytes } from 'node:crypto';
import { accessSync, constants, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { readDocument } from '../document/document.ts';
import * as field from '../document/fields.ts';
import type { Report } from '../engine/report.ts';
import { InputError, type Problem } from '../errors.ts';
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
    varFiles: optional(list(object({ file: text(), follows: list(text()) }))),
    inventory: optional(object({ files: list(text()), cluster: optional(text()), addresses: mapOf(text()) })),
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
    inventory: {
      files: request.inventory.files,
      cluster: request.inventory.cluster.name,
      addresses: Object.fromEntries(request.hosts.map(({ name, address }) => [name, address])),
    },
  };
  const saved = { ...header, salt, seals: report.seals, plan: documentOf(report) };
  writing('--out', file, () => writeFileSync(file, `${JSON.stringify(saved, undefined, 1)}\n`, { mode: 0o600 }));
  return report;
}

/** The request that the plan was made from, bound to the plan's digests. */
export async function reviewedRequest(
  file: string,
  requestFor: (choice: Choice) => Promise<RunRequest>,
  warn: (problem: Problem) => void = () => {},
): Promise<RunRequest> {
  const source = readDocument(file, schema, '`provision plan --out FILE` writes one.');
  source.finish();
  const {
    only,
    playbook,
    ansible,
    tags,
    skipTags,
    vars,
    varFiles,
    inventory: saved,
    salt = '',
    seals = {},
  } = source.data;
  const request = await requestFor({ only, playbook, ansible, tags, skipTags, vars, varFiles });
  const { allNodes, cluster, files, file: inventory } = request.inventory;
  const remedy = `Use the inventory that the plan was made from${saved ? `: ${saved.files.join(', ')}` : ''}.`;
  for (const name of Object.keys(seals).filter((planned) => !allNodes.some((node) => node.name === planned)))
    source.error(['seals', name], `${inventory} has no such node`, remedy);
  // Environments share their nodes' names, and new nodes of two of them may well have the same digests.
  const addresses = new Map(Object.entries(saved?.addresses ?? {}));
  const moved = allNodes.find(({ name, address }) => (addresses.get(name) ?? address) !== address);
  if (saved && saved.cluster !== cluster.name) {
    const [then, now] = [saved.cluster, cluster.name].map((name) =>
      name ? `the cluster ${name}` : 'a cluster without a name',
    );
    source.error(['inventory', 'cluster'], `the plan is for ${then}, and ${inventory} for ${now}`, remedy);
  } else if (moved)
    source.error(
      ['inventory', 'addresses', moved.name],
      `in ${inventory}, this node has the address ${moved.address}`,
      remedy,
    );
  source.finish();
  // A checkout may lie elsewhere. A forgotten -i would otherwise show only as a plan that differs.
  const namesOf = (some: string[]): string => some.map((path) => basename(path)).join();
  if (saved && namesOf(saved.files) !== namesOf(files))
    warn({ place: file, message: `it was made from ${saved.files.join(', ')}, not from ${files.join(', ')}` });
  const hosts = allNodes.filter(({ name }) => Object.hasOwn(seals, name));
  return { ...request, ...flagsOf(source.data), hosts, review: { salt, seals } };
}

function flagsOf({ adopt, force, noRestart, batch, shard }: RunFlags): RunFlags {
  return { adopt, force, noRestart, batch, shard };
}
