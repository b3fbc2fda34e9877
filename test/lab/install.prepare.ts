// The lab has no route to the npm registry, so the package is installed before it starts.
import { join } from 'node:path';
import { installGlobally, pack, packCheckout, snapshotUrl } from '../support/install.ts';
import { scratchFolder } from '../support/scratch.ts';

export async function prepare({ includesLong }) {
  if (!includesLong) return;
  const [folder, node] = [scratchFolder(), process.execPath];
  await installGlobally(node, join(folder, 'tarball'), await packCheckout());
  // Without scripts, ssh2 has no native cipher, as on a machine that has no compiler.
  await installGlobally(node, join(folder, 'git'), '--ignore-scripts', await pack(node, await snapshotUrl()));
  process.env.PROVISION_INSTALLS = folder;
}
