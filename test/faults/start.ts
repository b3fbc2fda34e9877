// `npm run test:faults`: every fault at every step. FAULTS=N takes the first N in the order that SEED gives.
import { fileURLToPath } from 'node:url';
import { withLab } from '../lab/harness/index.ts';

process.exitCode = await withLab(process.execPath, [
  '--import=tsx',
  fileURLToPath(new URL('suite.ts', import.meta.url)),
]);
