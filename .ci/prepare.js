// npm runs this in a checkout, and in the clone that it makes for a git URL.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const { npm_config_global: isGlobal, _PACOTE_NO_PREPARE_: isClone } = process.env;

// npm would report success, and leave a link to the clone that it then deletes (npm/cli#8440).
if (isGlobal === 'true' && isClone) {
  console.error('npm cannot install this from a git URL with -g. Run: npm install -g "$(npm pack --silent URL)"');
  process.exit(1);
}

// `npm pack` in a fresh checkout does not install what the build needs.
if (!existsSync(`${root}node_modules/esbuild`)) {
  const flags = ['--global=false', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--dry-run=false'];
  execFileSync('npm', ['ci', `--prefix=${root}`, ...flags], { cwd: root, stdio: ['ignore', 2, 2] });
}
await import('./build.js');
await import('./declare.js');
