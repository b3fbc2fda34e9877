// Runs test files for ../run.ts, with a lab around them.
import { join } from 'node:path';
import { withLab } from '../lab/harness/index.ts';

const args = ['--import=tsx', join(import.meta.dirname, 'mocha.ts'), process.argv[2]];
const options = { env: { REUSE_CLI: '1' }, hasQuickLogins: true };
process.exitCode = await withLab(process.execPath, args, options).catch((error) => {
  console.error(error.message);
  return 1;
});
