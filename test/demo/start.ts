// `npm run demo`
import { fileURLToPath } from 'node:url';
import { kubernetes } from '../lab/harness/cluster/programs.ts';
import { labUnavailableReason, withLab } from '../lab/harness/index.ts';

const obstacle = labUnavailableReason();
if (obstacle) {
  console.error(`The demo runs real nodes, and cannot here. ${obstacle}`);
  process.exit(1);
}
await kubernetes.ensure();
console.log('Booting seven Debian nodes behind a proxy that decrypts TLS.');
process.exitCode = await withLab(process.execPath, [
  '--import=tsx',
  fileURLToPath(new URL('story.ts', import.meta.url)),
]);
console.log('The lab is cleaned up.');
