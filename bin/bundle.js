// Loading and compiling hundreds of modules would take longer than a whole run on a small cluster. So the build makes
// a few scripts of them, and stores what V8 compiles each to. Another version of Node compiles the scripts itself.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { Script } from 'node:vm';

/** Large libraries that some runs do without. Each is a script of its own. */
export const LIBRARIES = ['ajv', 'execa', 'listr2', 'ssh2'];

// One folder below the package, like lib/package-files.ts, which goes by it.
const url = new URL('../dist/cli.js', import.meta.url);
const requireInstalled = createRequire(url);
const loaded = new Map();

export function filesOf(name) {
  const script = fileURLToPath(new URL(`${name}.js`, url));
  return { script, compiled: `${script}.${process.platform}-${process.arch}-${process.version}` };
}

/** What `cli` or one of the libraries exports. */
export function load(name) {
  if (!loaded.has(name)) {
    const { script, compiled } = filesOf(name);
    const cachedData = existsSync(compiled) ? readFileSync(compiled) : undefined;
    loaded.set(name, run(new Script(readFileSync(script, 'utf8'), { filename: script, cachedData })));
  }
  return loaded.get(name);
}

export function run(script) {
  const module = { exports: {} };
  const require = (name) => (LIBRARIES.includes(name) ? load(name) : requireInstalled(name));
  script.runInThisContext()(module, module.exports, require, url.href, (specifier) => import(specifier));
  return module.exports;
}
