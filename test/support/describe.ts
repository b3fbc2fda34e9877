import { InputError } from '../../lib/errors.ts';
import { loadInventory } from '../../lib/inventory/load.ts';
import { loadPlaybook, SITE_PLAYBOOK } from '../../lib/playbook/playbook.ts';
import { renderRun } from '../../lib/playbook/runner/render.ts';
import { TASKS } from '../../tasks/index.ts';
import { inventoryFile } from './scratch.ts';

const playbook = loadPlaybook(
  SITE_PLAYBOOK,
  TASKS.map(({ name }) => name),
);

/** Reads an inventory, given as text or as an object, with other files beside it. */
export function load(inventory, files = {}) {
  return loadInventory(inventoryFile(inventory, files), TASKS);
}

/** What reading an inventory objects to, as "place: message remedy" lines without the folder. */
export function problemsOf(inventory, files = {}) {
  try {
    load(inventory, files);
    return [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.problems.map(wordProblem);
  }
}

export function warningsOf(inventory, files = {}) {
  return load(inventory, files).warnings.map(wordProblem);
}

/** The rendered files, by node and then by path. `facts` is what a --facts file holds. */
export function render(given, { facts = {}, files = {} } = {}) {
  const inventory = load(given, files);
  const rendered = renderRun(
    { inventory, playbook, tasks: TASKS, hosts: inventory.allNodes },
    new Map(Object.entries(facts)),
  );
  return Object.fromEntries(
    rendered.map(({ node, files: written }) => [
      node.name,
      Object.fromEntries(written.map(({ path, content }) => [path, String(content)])),
    ]),
  );
}

function wordProblem({ place = '', message, remedy = '' }) {
  return `${place.replace(/^\/\S*\//, '')}: ${message} ${remedy}`.trim();
}
