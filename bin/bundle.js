// Loading and compiling hundreds of modules would take longer than a whole run on a small cluster. So the build makes
// a few scripts of them, and stores what V8 compiles each to. Another version of Node compiles the scripts itself.
// Node's own compile cache saves far less, and Node 20 has none.
// This folder is CommonJS, since Node's loader of ES modules alone takes 10 ms to start.
const { existsSync, readFileSync } = require('node:fs');
const { createRequire } = require('node:module');
const { fileURLToPath, pathToFileURL } = require('node:url');
const { Script } = require('node:vm');

/** Large libraries that some runs do without. Each is a script of its own. */
const LIBRARIES = ['ajv', 'execa', 'listr2', 'ssh2'];

// One folder below the package, like lib/package-files.ts, which goes by it.
const url = new URL('../dist/cli.js', pathToFileURL(__filename));
const requireInstalled = createRequire(url);
const loaded = new Map();

function filesOf(name) {
  const script = fileURLToPath(new URL(`${name}.js`, url));
  return { script, compiled: `${script}.${process.platform}-${process.arch}-${process.version}` };
}

/** What `cli` or one of the libraries exports. */
function load(name) {
  if (!loaded.has(name)) {
    const { script, compiled } = filesOf(name);
    const cachedData = existsSync(compiled) ? readFileSync(compiled) : undefined;
    loaded.set(name, run(new Script(readFileSync(script, 'latin1'), { filename: script, cachedData })));
  }
  return loaded.get(name);
}

function run(script) {
  const module = { exports: {} };
  const require = (name) => (LIBRARIES.includes(name) ? load(name) : requireInstalled(name));
  script.runInThisContext()(module, module.exports, require, url.href);
  return module.exports;
}

module.exports = { filesOf, LIBRARIES, load, run };
