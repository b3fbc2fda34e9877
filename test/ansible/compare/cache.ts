import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CACHE } from '../../lab/harness/paths.ts';
import { ansible, script } from './images.ts';
import { PLUGINS } from './tools.ts';
import type { Trial } from './trial.ts';
import type { Twins } from './twins.ts';

export const RESULTS = join(CACHE, 'compare');
/** Raise it when a side is run or read in another way. */
const FORMAT = 1;

/** Runs Ansible's side, unless it has run with the same files, options and images. `work` may put logs in its folder. */
export async function cached<T>(trial: Trial, twins: Twins, isFresh: boolean, work: (folder: string) => Promise<T>) {
  const { playbook, vars, before, sources } = trial;
  const hash = createHash('sha256');
  hash.update(JSON.stringify([FORMAT, playbook, vars, before, twins.names, twins.layers, ansible.folder]));
  const add = (path: string) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats || ['.git', 'node_modules', '__pycache__'].includes(basename(path))) return;
    hash.update(`\0${basename(path)}\0${stats.mode}\0`);
    if (stats.isDirectory()) for (const name of readdirSync(path).sort()) add(join(path, name));
    else if (stats.isFile()) hash.update(readFileSync(path));
  };
  [...sources, PLUGINS, script('settings.sh')].forEach(add);

  const folder = join(RESULTS, 'ansible', `${trial.name}-${hash.digest('hex').slice(0, 12)}`);
  const file = join(folder, 'side.json');
  const isCached = !isFresh && existsSync(file);
  if (!isCached) {
    mkdirSync(folder, { recursive: true });
    writeFileSync(`${file}.new`, JSON.stringify(await work(folder)));
    renameSync(`${file}.new`, file);
  }
  return { ...(JSON.parse(readFileSync(file, 'utf8')) as T), folder, isCached };
}

/** Where provision's last outputs for this playbook stay. */
export function outputFolder({ name, playbook }: Trial) {
  return join(RESULTS, 'provision', `${name}-${createHash('sha256').update(playbook).digest('hex').slice(0, 6)}`);
}
