import { readFileSync } from 'node:fs';
import { initPid } from '../../lab/harness/machine/exec.ts';
import { machinePaths } from '../../lab/harness/paths.ts';
import { changedFiles, type Files } from './files.ts';
import { script } from './images.ts';
import type { Twins } from './twins.ts';

/** By node. `settings` are packages, units, sysctls and firewall rules, such as "package cron". */
export type State = Record<string, { files: Files; settings: Record<string, string> }>;

export async function observe(twins: Twins, { hasPython = true } = {}): Promise<State> {
  const stateOf = async (name: string) => {
    // A node need not have every firewall's program.
    const { stdout } = await twins.lab.exec(name, readFileSync(script('settings.sh'), 'utf8'), { reject: false });
    const settings = {};
    for (const [key, value] of stdout.split('\n').map((line) => line.split('\t'))) {
      const separator = key.startsWith('firewall') ? '\n' : ', ';
      settings[key] = key in settings ? settings[key] + separator + value : value;
    }
    if (!settings['package dpkg']) throw new Error(`Cannot read the packages of ${name}.`);
    const { upper, identity } = machinePaths(name);
    const files = changedFiles({
      upper,
      root: `/proc/${initPid(name)}/root`,
      layers: [identity, ...twins.layers],
      unmounted: hasPython ? undefined : twins.pythonLayer,
    });
    return [name, { files, settings }];
  };
  return Object.fromEntries(await Promise.all(twins.names.map(stateOf)));
}
