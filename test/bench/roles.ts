// Public roles with nothing to do on seven nodes: provision beside ansible-core 2.20. Usage: roles.ts DIR [NAME...]
import { join, resolve } from 'node:path';
import { outputFolder } from '../ansible/compare/cache.ts';
import { packagesOf, roleTrials } from '../ansible/compare/roles.ts';
import { type Run, runAnsible, runProvision } from '../ansible/compare/tools.ts';
import { openTwins } from '../ansible/compare/twins.ts';
import { median } from './figures.ts';
import { race } from './support/race.ts';

const [root, ...names] = process.argv.slice(2);
const twins = await openTwins({ nodes: 7, packages: packagesOf(names) });
const sums = { roles: 0, provision: 0, Ansible: 0 };

for (const trial of roleTrials(resolve(root), names).filter(({ isPlanOnly }) => !isPlanOnly)) {
  const log = (name: string) => join(outputFolder(trial), `bench-${name}.log`);
  const contenders = {
    provision: () => runProvision('apply', trial, twins, log('provision')).then(succeeded),
    Ansible: () => runAnsible(trial, twins, log('ansible')).then(succeeded),
  };
  try {
    await twins.boot(trial);
    // Each runs once untimed: the first does the work, and the second whatever it would have done otherwise.
    for (const start of Object.values(contenders)) await start();
    const results = await race(
      `No change, ${trial.name}, 7 nodes`,
      { lab: twins.lab, inventory: twins, rounds: 3 },
      contenders,
    );
    for (const [name, runs] of Object.entries(results)) {
      sums[name] += median(runs.map(({ durationMs }) => durationMs));
      const tasks = new Set(runs.flatMap(({ changes }) => changes.map(({ task, resource }) => resource ?? task)));
      if (tasks.size > 0) console.log(`  ${name} did report changes: ${[...tasks].join('; ')}`);
    }
    sums.roles++;
  } catch (error) {
    console.log(`\n${trial.name} is left out, and its outputs are in ${outputFolder(trial)}: ${error.message}`);
    process.exitCode = 1;
  }
}
const seconds = (milliseconds: number) => `${(milliseconds / 1000).toFixed(1)} s`;
console.log(
  `\nThe medians of ${sums.roles} roles add up to ${seconds(sums.provision)} for provision and ${seconds(sums.Ansible)} for Ansible.`,
);
// The twins' web server would keep this process alive.
process.exit();

function succeeded(run: Run) {
  if (run.failure) throw new Error(run.failure);
  return run;
}
