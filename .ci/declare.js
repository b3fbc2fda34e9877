// Writes types/: the declarations of the library, for users' tasks and programs.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

rmSync(`${root}types`, { recursive: true, force: true });
execFileSync(`${root}node_modules/.bin/tsc`, ['--project', `${root}.ci/tsconfig.types.json`], {
  stdio: ['ignore', 2, 2],
});
