import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { provision } from '../../support/cli.ts';
import { inventoryFile } from '../../support/scratch.ts';
import { median, spread } from '../figures.ts';
import { endSessions } from './fleet.ts';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

export function floorOf({ ssh, nodes }) {
  const hosts = nodes.map((node) => node.ssh?.host ?? node.address);
  return () => execa(process.execPath, [here('floor.cjs'), ssh.identityFile, ...hosts], { extendEnv: false, env: {} });
}

/** A contender that runs provision, and notes its peak memory. */
export function runOf(command, inventory) {
  const file = inventoryFile(inventory);
  return async () => {
    const env = { NODE_OPTIONS: `--require=${here('peak-memory.cjs')}` };
    const { durationMs, stderr } = await provision(command, file, { reject: true, env });
    return { durationMs, megabytes: Number(/^peak (\d+)$/m.exec(stderr)[1]) };
  };
}

/** Times the contenders in turns, so that noise hits all alike, and prints each against the first. */
export async function race(title, { lab, inventory, rounds, prepare = async (_name) => {} }, contenders) {
  const results = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < Number(process.env.ROUNDS ?? rounds); round++) {
    for (const [name, start] of Object.entries(contenders)) {
      if (round >= (start.rounds ?? Infinity)) continue;
      await prepare(name);
      await endSessions(lab, inventory);
      results[name].push(await start());
    }
  }
  console.log(`\n${title}`);
  const timesOf = (runs) => runs.map(({ durationMs }) => durationMs);
  const base = median(timesOf(Object.values(results)[0]));
  for (const [name, runs] of Object.entries(results)) {
    const peak = Math.max(...runs.map(({ megabytes }) => megabytes));
    const ratio = (median(timesOf(runs)) / base).toFixed(2);
    console.log(`  ${name.padEnd(22)}${ratio.padStart(6)} x  ${spread(timesOf(runs))}${peak ? `, ${peak} MB` : ''}`);
  }
}
