// Installs this checkout, as it is now, in the two ways that the manual gives. That needs the npm registry.
import { join } from 'node:path';
import { execa } from 'execa';
import { packagePath } from '../../lib/package-files.ts';
import { scratchFolder } from '../support/scratch.ts';

const folder = scratchFolder();
// Settings of the `npm test` that runs this are not a user's.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache|nodedir))/.test(name)),
);
const run = execa({ cwd: folder, env, extendEnv: false });
const install = (name, ...args) =>
  run('npm', ['install', '-g', '--prefix', join(folder, name), '--prefer-offline', '--no-audit', ...args]);
const pack = async (...args) => join(folder, (await run`npm pack --silent --prefer-offline ${args}`).stdout);

export async function prepare({ includesLong }) {
  // The checkout is built already, and building again would disturb whatever else runs it.
  await install('tarball', await pack('--ignore-scripts', packagePath('')));
  if (includesLong) await installFromGit();
  process.env.PROVISION_INSTALLS = folder;
}

async function installFromGit() {
  const repository = join(folder, 'repository');
  await run`git init --quiet ${repository}`;
  const git = [
    '--git-dir',
    join(repository, '.git'),
    '--work-tree',
    packagePath(''),
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.test',
  ];
  await run`git ${git} add --all`;
  await run`git ${git} -c commit.gpgSign=false commit --quiet --no-verify --message snapshot`;
  // Without scripts, ssh2 has no native cipher, as on a machine that has no compiler.
  await install('git', '--ignore-scripts', await pack(`git+file://${repository}`));
  await run`rm -rf ${repository}`;
}
