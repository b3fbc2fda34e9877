import { InputError } from '../../../lib/errors.ts';
import { applyRun, planRun } from '../../../lib/playbook/runner/run.ts';
import { compose, composeSite } from '../../../lib/project/compose.ts';
import { openInventoryFile } from '../../../lib/project/open.ts';
import { inventoryFile, scratchFolder } from '../../support/scratch.ts';
import { hasNamespaces, newFolder, ScratchNode } from './scratch-node.ts';

/** Like `describe`, but left out where this user cannot have a mount namespace. */
export const describeOnScratch = (title, body) => (hasNamespaces ? describe : describe.skip)(title, body);

/** Scratch nodes with these names and no role, and the commands of the CLI for them. */
export async function scratchCluster(names, { inventory: more = {}, ...options } = {}) {
  const shared = newFolder();
  const nodes = Object.fromEntries(
    await Promise.all(names.map(async (name) => [name, await ScratchNode.start({ shared, ...options })])),
  );
  const listed = names.map((name, index) => ({ name, address: `192.0.2.${index + 1}` }));
  const open = (changes) => openInventoryFile(inventoryFile({ nodes: listed, ...more, ...changes }));
  const usual = open({});

  const requestOf = (composition, { hosts = names, ...flags }) => ({
    command: 'a test',
    ...flags,
    ...composition,
    hosts: composition.inventory.allNodes.filter(({ name }) => hosts.includes(name)),
    openShell: ({ name }) => nodes[name].openShell(),
  });
  /** Bad input is a report too, with `problems`. */
  const start = async (given) => {
    const request = typeof given === 'function' ? await given() : given;
    return request.dryRun ? planRun(request) : applyRun(request, request.approve);
  };
  const run = (request) =>
    start(request).catch((error) => {
      if (error instanceof InputError)
        return { ok: false, problems: error.problems, nodes: [], warnings: [], notes: [] };
      throw error;
    });
  const inventoryOf = ({ inventory }) => (inventory ? open(inventory) : usual);
  const site = (flags = {}) => requestOf(composeSite(inventoryOf(flags), flags.choice), flags);

  return {
    nodes,
    shared,
    listed,
    site,
    run,
    /** Applies steps, or a whole playbook. */
    async apply(content, { name = 'test.yaml', files = {}, ...flags } = {}) {
      const whole = Array.isArray(content) ? [{ hosts: 'all', tasks: content }] : content;
      const playbook = `${scratchFolder({ ...files, [name]: whole })}/${name}`;
      return run(requestOf(await compose(inventoryOf(flags), { playbook, vars: flags.vars }), flags));
    },
    /** Applies one of Ansible's playbooks. */
    async ansible(file, { tags, skipTags, vars, ...flags } = {}) {
      return run(async () =>
        requestOf(await compose(inventoryOf(flags), { ansible: file, tags, skipTags, vars }), flags),
      );
    },
    /** Applies what `defineTask` returned, by itself or as all that there is. */
    async task(task, { isAll = false, ...flags } = {}) {
      const composition = await compose(inventoryOf(flags), { only: [task] });
      const alone = {
        playbook: { ...composition.playbook, plays: composition.playbook.plays.slice(-1) },
        only: undefined,
      };
      return run(requestOf({ ...composition, ...(isAll && alone) }, flags));
    },
    rollback: (id?, flags = {}) => run({ ...site(flags), rollback: { run: id } }),
    stop: () => Object.values(nodes).forEach((node) => node.stop()),
  };
}

/** All that a report objects to, as one text. */
export function errorsOf({ problems = [], stopped, nodes }) {
  return [...problems, ...nodes.map(({ error }) => error), stopped]
    .filter(Boolean)
    .map(({ message, output, remedy }) => [message, output, remedy].filter(Boolean).join('\n'))
    .join('\n');
}
