// `validate` with inputs at the stated limits, and with inputs past them. Arguments choose cases by a word of their titles.
import { join } from 'node:path';
import { execa } from 'execa';
import { PROVISION } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { printResults } from './figures.ts';
import { HUGE_INPUTS } from './support/huge-inputs.ts';
import { withUsage } from './support/usage.ts';

const words = process.argv.slice(2);
for (const [title, { files, isRefused = false }] of Object.entries(HUGE_INPUTS)) {
  if (words.length > 0 && !words.some((word) => title.includes(word))) continue;
  const content = files();
  const folder = scratchFolder(content);
  const flags = 'playbook.yaml' in content ? ['--playbook', join(folder, 'playbook.yaml')] : [];
  const validate = async (env) => {
    const result = await execa(process.execPath, [PROVISION, 'validate', join(folder, 'inventory.yaml'), ...flags], {
      env,
      extendEnv: false,
      reject: false,
    });
    if (result.exitCode !== (isRefused ? 2 : 0)) throw new Error(`${title}: ${result.message.slice(0, 2000)}`);
    return result;
  };
  const runs = [];
  for (let round = 0; round < Number(process.env.ROUNDS ?? 3); round++) runs.push(await withUsage(validate));
  printResults({ [title]: runs });
}
