// Builds dist/: the program and its libraries as a few scripts, and V8's compiled form of each. bin/bundle.js says why.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';
import { filesOf, LIBRARIES, run } from '../bin/bundle.js';

const root = fileURLToPath(new URL('..', import.meta.url));
// These stay in node_modules: they are native, or large and needed only by some playbooks.
const EXTERNAL = ['asn1js', 'cpu-features', 'jiti'];

rmSync(`${root}dist`, { recursive: true, force: true });
mkdirSync(`${root}dist`);
await Promise.all(LIBRARIES.map(async (name) => save(name, await bundle(name))));
const validators = await run(new Script(await bundle('./.ci/validators.ts'))).validatorsModule();
save('cli', await bundle('./lib/cli/main.ts', validators));

// What programs import. They are not in a hurry to start, and share the installed libraries.
await build({
  absWorkingDir: root,
  entryPoints: { library: 'lib/index.ts' },
  outdir: 'dist',
  bundle: true,
  packages: 'external',
  format: 'esm',
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
});

function save(name, source) {
  const { script, compiled } = filesOf(name);
  writeFileSync(script, source);
  // V8 would otherwise compile each function at its first call, in every run.
  setFlagsFromString('--no-lazy');
  const eager = new Script(source, { filename: script });
  setFlagsFromString('--lazy');
  writeFileSync(compiled, eager.createCachedData());
}

async function bundle(entry, precompiled) {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    write: false,
    format: 'cjs',
    platform: 'node',
    target: 'node20',
    external: EXTERNAL,
    // A script has no import() and no import.meta, so imports become require() and `run` hands it a URL.
    supported: { 'dynamic-import': false },
    define: { 'import.meta.url': 'bundleUrl', __dirname: '""' },
    banner: { js: '(function (module, exports, require, bundleUrl) {"use strict";' },
    footer: { js: '})' },
    minifyWhitespace: true,
    lineLimit: 200,
    logLevel: 'warning',
    plugins: [{ name: 'provision', setup: (hooks) => adapt(hooks, precompiled) }],
  });
  // esbuild leaves other characters in regular expressions. With just one, V8 takes two bytes for each of the script.
  return outputFiles[0].text.replaceAll(
    /[\u0080-\uffff]/g,
    (one) => `\\u${one.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function adapt(hooks, precompiled) {
  // The option "external" would take in paths such as ajv/dist/runtime too.
  hooks.onResolve({ filter: new RegExp(`^(${LIBRARIES.join('|')})$`) }, ({ kind }) =>
    kind === 'entry-point' ? undefined : { external: true },
  );
  // ssh2's cipher binding is optional, and built when ssh2 is installed.
  hooks.onResolve({ filter: /sshcrypto\.node$/ }, ({ path }) => ({
    path: posix.join('ssh2/lib/protocol', path),
    external: true,
  }));
  hooks.onLoad({ filter: /\.ts$/ }, ({ path }) => {
    if (precompiled && path.endsWith('precompiled.ts')) return { contents: precompiled };
    // A library that is loaded late comes from its script in dist/, not from node_modules.
    const contents = readFileSync(path, 'utf8').replaceAll(
      new RegExp(`createRequire\\(import.meta.url\\)(?=\\('(${LIBRARIES.join('|')})'\\))`, 'g'),
      'require',
    );
    return { contents, loader: 'ts' };
  });
}
