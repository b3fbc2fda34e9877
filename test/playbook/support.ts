import { join } from 'node:path';
import { scratchFolder } from '../support/scratch.ts';

export const NODES = [
  { name: 'cp-1', address: '192.0.2.13', roles: ['control-plane'] },
  { name: 'w-1', address: '192.0.2.16', roles: ['worker'] },
  { name: 'w-2', address: '192.0.2.17', roles: ['worker'] },
];

export const onAll = (...tasks) => [{ hosts: 'all', tasks }];
export const writing = (content, more = {}) => ({ file: { path: '/out', content }, ...more });

/** The request for the playbook p.yaml. The steps' code is imported late, and must share the error classes. */
export async function requestFor(playbook, { inventory = {}, files = {}, ...choice } = {}) {
  const { openInventoryFile } = await import('../../lib/project/open.ts');
  const { compose } = await import('../../lib/project/compose.ts');
  const typed = typeof inventory === 'string' ? inventory : { nodes: NODES, ...inventory };
  const folder = scratchFolder({ 'inventory.yaml': typed, 'p.yaml': playbook, ...files });
  const opened = openInventoryFile(join(folder, 'inventory.yaml'));
  return { ...(await compose(opened, { playbook: join(folder, 'p.yaml'), ...choice })), hosts: opened.allNodes };
}

/** By node, then by path. */
export async function rendered(playbook, options?) {
  const { renderRun } = await import('../../lib/playbook/runner/render.ts');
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

/** "NODE RESOURCE" for all that the playbook wants, in the groups that may share a phase. */
export async function sequenceOf(playbook, options?) {
  const { evaluator } = await import('../../lib/engine/plan/evaluate.ts');
  const { activeTasks } = await import('../../lib/engine/request.ts');
  const request = await requestFor(playbook, options);
  const evaluate = evaluator(request, activeTasks(request), { facts: new Map(), secrets: new Map() });
  const claims = request.hosts.flatMap((node) => evaluate(node).claims.map((claim) => ({ node: node.name, ...claim })));
  return [...new Set(claims.map(({ rank }) => rank))]
    .toSorted((a, b) => a - b)
    .map((rank) => [
      ...new Set(claims.filter((claim) => claim.rank === rank).map(({ node, resource }) => `${node} ${resource.name}`)),
    ]);
}
