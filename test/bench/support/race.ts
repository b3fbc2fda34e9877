import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { execa } from 'execa';
import { provision } from '../../support/cli.ts';
import { inventoryFile } from '../../support/scratch.ts';
import { printResults } from '../figures.ts';
import { endSessions } from './fleet.ts';
import { withUsage } from './usage.ts';

const FLOOR = fileURLToPath(new URL('floor.cjs', import.meta.url));

export function floorOf({ ssh, nodes }, commandOf = (_node) => 'true') {
  const hosts = JSON.stringify(
    nodes.map((node) => ({ host: node.ssh?.host ?? node.address, command: commandOf(node) })),
  );
  return () => withUsage((env) => execa(process.execPath, [FLOOR, ssh.identityFile, hosts], { extendEnv: false, env }));
}

/** A contender that runs provision. Each node must report `changesEach` changes, restarts included. */
export function runOf(command, inventory, changesEach: number | 'any' = 0) {
  const file = inventoryFile(inventory);
  return () =>
    withUsage(async (env) => {
      const result = await provision(`${command} --json`, file, { reject: true, env });
      const counts = JSON.parse(result.stdout).nodes.map(({ changes }) => changes.length);
      if (changesEach !== 'any') expect(counts, command).to.eql(inventory.nodes.map(() => changesEach));
      return result;
    });
}

/** Times the contenders in turns, so that noise hits all alike, and prints each against the first. */
export async function race(title, { lab, inventory, rounds, prepare = async (_name) => {} }, contenders) {
  const results = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < Number(process.env.ROUNDS ?? rounds); round++) {
    for (const [name, start] of Object.entries(contenders)) {
      await prepare(name);
      await endSessions(lab, inventory);
      results[name].push(await start());
    }
  }
  console.log(`\n${title}`);
  printResults(results);
  return results;
}
