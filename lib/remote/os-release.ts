import { probe } from './probe.ts';
import { shellScript } from './quote.ts';

/** ID, ID_LIKE, VERSION_ID and VERSION_CODENAME. What the node does not set is empty. */
export const osRelease = probe(shellScript('lib/remote/shell/os-release.sh'), (output) => {
  const [id = '', like = '', version = '', codename = ''] = output.split('\n');
  return { id, like, version, codename };
});
