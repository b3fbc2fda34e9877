// Installs this checkout, as it is now, in the ways that the manual gives. That needs the npm registry.
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../lib/package-files.ts';
import { scratchFolder } from './scratch.ts';

/** Runs programs with `node`, and with the npm that lies beside it. */
export function runnerWith(node = process.execPath, cwd = scratchFolder()) {
  // Settings of the `npm test` that runs this are not a user's.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_(?!config_(registry|cache|nodedir))/.test(name),
  );
  const env = { ...Object.fromEntries(inherited), PATH: `${dirname(node)}:${process.env.PATH}` };
  return execa({ cwd, env, extendEnv: false, stdin: 'ignore' });
}

/** The checkout is built already, and building again would disturb whatever else runs it. */
export function packCheckout() {
  return pack(process.execPath, '--ignore-scripts', packagePath(''));
}

export async function pack(node, ...args) {
  const folder = scratchFolder();
  return join(folder, (await runnerWith(node, folder)`npm pack --silent --prefer-offline ${args}`).stdout);
}

/** The URL of a new repository that holds the checkout's files, committed or not. */
export async function snapshotUrl() {
  const repository = scratchFolder();
  const git = ['--git-dir', join(repository, '.git'), '--work-tree', packagePath('')];
  const settings = ['user.name=test', 'user.email=test@example.test', 'commit.gpgSign=false'].flatMap((one) => [
    '-c',
    one,
  ]);
  await execa`git init --quiet ${repository}`;
  await execa`git ${git} add --all`;
  await execa`git ${git} ${settings} commit --quiet --no-verify --message snapshot`;
  return `git+file://${repository}`;
}

export function installGlobally(node, prefix, ...args) {
  return runnerWith(node)`npm install -g --prefix ${prefix} --prefer-offline --no-audit ${args}`;
}
