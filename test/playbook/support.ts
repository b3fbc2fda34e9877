import { join } from 'node:path';
import { groupBy, unique } from '../../lib/collections.ts';
import { contextsOf } from '../../lib/engine/cluster/context.ts';
import { comparePositions } from '../../lib/engine/plan/phases.ts';
import { desiredOf } from '../../lib/playbook/runner/desired.ts';
import { secretsNeeded } from '../../lib/playbook/runner/needs.ts';
import { walkOffline } from '../../lib/playbook/runner/offline.ts';
import { renderRun } from '../../lib/playbook/runner/render.ts';
import { scheduleOf } from '../../lib/playbook/runner/schedule.ts';
import { compose } from '../../lib/project/compose.ts';
import { openInventoryFile } from '../../lib/project/open.ts';
import { scratchFolder } from '../support/scratch.ts';

export const NODES = [
  { name: 'cp-1', address: '192.0.2.13', roles: ['control-plane'] },
  { name: 'w-1', address: '192.0.2.16', roles: ['worker'] },
  { name: 'w-2', address: '192.0.2.17', roles: ['worker'] },
];

export const onAll = (...tasks) => [{ hosts: 'all', tasks }];
export const writing = (content, more = {}) => ({ file: { path: '/out', content }, ...more });

/** The request for the playbook p.yaml. */
export async function requestFor(playbook, { inventory = {}, files = {}, ...choice } = {}) {
  const typed = typeof inventory === 'string' ? inventory : { nodes: NODES, ...inventory };
  const folder = scratchFolder({ 'inventory.yaml': typed, 'p.yaml': playbook, ...files });
  const opened = openInventoryFile(join(folder, 'inventory.yaml'));
  return { ...(await compose(opened, { playbook: join(folder, 'p.yaml'), ...choice })), hosts: opened.allNodes };
}

/** By node, then by path. */
export async function rendered(playbook, options?) {
  return Object.fromEntries(
    renderRun(await requestFor(playbook, options)).map(({ node, files }) => [
      node.name,
      Object.fromEntries(files.map(({ path, content }) => [path, String(content)])),
    ]),
  );
}

/** What is wrong, as "place: message remedy" lines without the folder. */
export function objections(playbook, options?) {
  return rendered(playbook, options).then(
    () => '',
    (error) => {
      if (!error.problems) throw error;
      const word = ({ place = '', message, remedy = '' }) =>
        `${place}: ${message} ${remedy}`.replaceAll(/\/\S*\/case-\w+\//g, '');
      return error.problems.map(word).join('\n');
    },
  );
}

/** What the request wants of a node, with "hunter2" for every secret. */
export function desiredOn(request, node) {
  const schedule = scheduleOf(request);
  const secrets = new Map(secretsNeeded(schedule).map((secret) => [secret, 'hunter2']));
  return desiredWith(schedule, node, contextsOf(request, { sessions: new Map(), secrets }));
}

export function desiredWith(schedule, node, contexts) {
  const access = { fact: (one, fact) => fact.assume(one), secret: () => 'hunter2', hide() {} };
  const [[, walk]] = walkOffline(schedule, [node], 'offline', access, contexts);
  return desiredOf(walk, node, walk.queueOf(node), true);
}

/** "NODE RESOURCE" for all that the playbook wants, segment by segment. */
export async function sequenceOf(playbook, options?) {
  const request = await requestFor(playbook, options);
  const all = request.hosts.flatMap((node) =>
    desiredOn(request, node).segments.map((segment) => ({ node, ...segment })),
  );
  const byPosition = groupBy(
    all.toSorted((a, b) => comparePositions(a.position, b.position)),
    ({ position }) => String(position),
  );
  return [...byPosition.values()].map((same) =>
    unique(same.flatMap(({ node, claims }) => claims.map(({ resource }) => `${node.name} ${resource.name}`))),
  );
}
