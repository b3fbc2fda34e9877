// What only some tests need, such as Kubernetes' programs or another image. Each is built once, beside the images.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE } from './paths.ts';
import { announce } from './support.ts';

/** A build ends with this status when it cannot download something. Any other failure is a fault. */
const UNAVAILABLE = 69;

export interface Extra {
  name: string;
  folder: string;
  /** For NAME.prepare.ts, which still has the network. */
  ensure(): Promise<void>;
}

/** `recipe` lists the files, or the bytes, whose change outdates a build. `build` fills an empty folder. */
export function defineExtra(
  name: string,
  recipe: (string | Buffer)[],
  build: (out: string) => Promise<unknown>,
): Extra {
  const hash = createHash('sha256');
  for (const part of recipe) hash.update(typeof part === 'string' ? readFileSync(part) : part);
  const folder = join(CACHE, `${name}-${hash.digest('hex').slice(0, 12)}`);
  const ensure = async () => {
    if (existsSync(folder)) return;
    announce(`building ${name}, once`);
    const unfinished = `${folder}.unfinished`;
    rmSync(unfinished, { recursive: true, force: true });
    mkdirSync(unfinished, { recursive: true });
    try {
      await build(unfinished);
      renameSync(unfinished, folder);
    } catch (error) {
      if (error.exitCode !== UNAVAILABLE) throw error;
      process.env[leftOutKey(name)] = String(error.stderr).split('\n').at(-1) || 'a download failed';
    }
  };
  return { name, folder, ensure };
}

/** Why the tests that need these have to be left out, if they do. */
export function whyLeftOut(extras: Extra[]) {
  const missing = extras.find(({ name }) => process.env[leftOutKey(name)]);
  return missing && `${missing.name} could not be downloaded: ${process.env[leftOutKey(missing.name)]}`;
}

/** Like `describe`. Where a download was not possible, the tests are reported as left out. */
export function describeWith(extras: Extra[], title: string, body: (this: Mocha.Suite) => void) {
  const reason = whyLeftOut(extras);
  if (reason) console.log(`\nLeft out: "${title}", because ${reason}`);
  (reason ? describe.skip : describe)(title, body);
}

function leftOutKey(name: string) {
  return `LAB_LEFT_OUT_${name.replaceAll(/\W/g, '_')}`;
}
