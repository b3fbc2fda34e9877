// `localhost`: the machine that runs provision. A step can ask it and run commands on it, and changes no file there.
import { remember } from '../../collections.ts';
import { NodeError } from '../../errors.ts';
import type { Node } from '../../inventory/inventory.ts';
import { DEFAULT_TIMEOUT_SECONDS, type Shell, TIMED_OUT } from '../../remote/shell.ts';

export const CONTROLLER: Node = {
  name: 'localhost',
  address: '127.0.0.1',
  roles: [],
  labels: {},
  retired: false,
  ssh: { host: 'localhost' },
  index: -1,
};

export function isController(node: Node): boolean {
  return node === CONTROLLER;
}

const names = new WeakMap<Node[], Map<string, Node>>();

/** A node of the inventory comes first, whatever it is called. */
export function nodeCalled(name: string, nodes: Node[]): Node | undefined {
  const byName = remember(names, nodes, () => new Map(nodes.map((one) => [one.name, one])));
  const node = byName.get(name) ?? nodes.find(({ address }) => address === name);
  return node ?? (['localhost', '127.0.0.1', '::1'].includes(name) ? CONTROLLER : undefined);
}

export const controllerShell: Shell = {
  async run(script, { timeoutSeconds = DEFAULT_TIMEOUT_SECONDS } = {}) {
    const { execa } = await import('execa');
    const { exitCode, timedOut, stdout, stderr, shortMessage } = await execa('sh', {
      // On standard input, the script stays out of the process list.
      input: `{ :\n${script}\n} </dev/null`,
      encoding: 'buffer',
      stripFinalNewline: false,
      reject: false,
      timeout: timeoutSeconds * 1000,
    });
    if (exitCode === undefined && !timedOut) throw new NodeError(`sh did not run here: ${shortMessage}`);
    return { status: exitCode ?? TIMED_OUT, stdout: Buffer.from(stdout), stderr: String(Buffer.from(stderr)) };
  },
  close() {},
};
