// `npm run compare`: downloads what the twins need, then runs main.ts in a lab.
import { join } from 'node:path';
import { buildImages, withLab } from '../../lab/harness/index.ts';
import { ensureImages } from './images.ts';
import { readOptions } from './options.ts';
import { trialsOf } from './trials.ts';

try {
  const options = readOptions();
  // A mistyped name should not cost a lab.
  trialsOf(options);
  await buildImages();
  await ensureImages(options.packages);
  const main = ['--import=tsx', join(import.meta.dirname, 'main.ts'), ...process.argv.slice(2)];
  process.exitCode = await withLab(process.execPath, main, { isEmpty: true });
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
