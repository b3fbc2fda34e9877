import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { runReused } from './reused-cli.ts';
import { inventoryFile, scratchFolder } from './scratch.ts';

export const PROVISION = fileURLToPath(new URL('../../bin/provision.js', import.meta.url));

const emptyHome = scratchFolder();
// Set by in-lab.ts. Benchmarks and the tests of the CLI itself start a process for each run.
const reusesProcesses = process.env.REUSE_CLI === '1';

const wordsOf = (args) => (typeof args === 'string' ? args.split(' ') : args);

function environmentOf(inventory, env = {}) {
  const file = typeof inventory === 'object' ? inventoryFile(inventory) : inventory;
  return { PATH: process.env.PATH, HOME: emptyHome, PROVISION_INVENTORY: file, ...env };
}

/**
 * Starts the built program as an operator would, but with none of this machine's SSH settings, keys or variables.
 * `inventory` is a path or an object. The promise is execa's, so it has `pid` and `kill`; it never rejects.
 * `wrapper` is a command that starts the program, such as strace.
 */
export function provision(args, inventory?, { env = {}, wrapper = [], ...options } = {}) {
  const [program, ...words] = [...wrapper, process.execPath, PROVISION];
  return execa(program, [...words, ...wordsOf(args)], {
    cwd: emptyHome,
    extendEnv: false,
    env: environmentOf(inventory, env),
    stdin: 'ignore',
    all: true,
    reject: false,
    ...options,
  });
}

/** Runs with --json. Gives the document, and `exitCode` beside its keys. A run with other options than `cwd` and `env` has a process of its own. */
export async function provisionJson(args, inventory?, { cwd = emptyHome, env = {}, ...more } = {}) {
  const words = wordsOf(args);
  const all = words.toSpliced(words.includes('--') ? words.indexOf('--') : words.length, 0, '--json');
  const { stdout, stderr, exitCode } = await (reusesProcesses && Object.keys(more).length === 0
    ? runReused(PROVISION, all, { cwd, env: environmentOf(inventory, env) })
    : provision(all, inventory, { cwd, env, ...more }));
  try {
    return { ...JSON.parse(stdout), exitCode };
  } catch {
    throw new Error(`provision ${args} exited ${exitCode} without a JSON document:\n${stdout}\n${stderr}`);
  }
}

/** Like `provisionJson`, but throws with the causes unless the command succeeds. */
export async function succeed(args, inventory?, options?) {
  const report = await provisionJson(args, inventory, options);
  if (report.exitCode === 0) return report;
  const { errors, stopped, problems, nodes = [] } = report;
  const failures = nodes.filter(({ error }) => error).map(({ name, error, output }) => ({ name, error, output }));
  throw new Error(
    `provision ${args} exited ${report.exitCode}: ${JSON.stringify({ errors, failures, stopped, problems }, undefined, 1)}`,
  );
}

/** "action resource" for each change of one node. */
export function changesOf(report, name) {
  return report.nodes.find((node) => node.name === name).changes.map(({ action, resource }) => `${action} ${resource}`);
}

export function statusesOf(report) {
  return Object.fromEntries(report.nodes.map(({ name, status }) => [name, status]));
}
