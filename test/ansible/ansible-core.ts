// The real ansible-core, from conda-forge. Only its templar is used, as a library.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { defineExtra } from '../lab/harness/extras.ts';
import { scratchFolder } from '../support/scratch.ts';
import { type Case, FILES, VARIABLES } from './generate.ts';

export type Result = { value: unknown } | { error: string };

const here = (name: string) => fileURLToPath(new URL(name, import.meta.url));

export const ansibleCore = defineExtra('ansible-core', [here('download.sh')], (out) =>
  execa('sh', [here('download.sh'), out]),
);

export async function renderWithAnsible(
  cases: Case[],
  python = join(ansibleCore.folder, 'conda/bin/python'),
): Promise<Result[]> {
  const { stdout } = await execa(python, [here('templar.py')], {
    input: JSON.stringify({ variables: VARIABLES, folder: scratchFolder(FILES), cases }),
    env: { ANSIBLE_HOME: join(ansibleCore.folder, 'home'), LC_ALL: 'C.UTF-8', PYTHONHASHSEED: '0' },
  });
  return JSON.parse(stdout);
}
