// Installs the package outside the checkout, for each version of Node.js that it supports. It needs no lab.
// NODE_22=/path/to/node names one. Otherwise micromamba fetches it from conda-forge.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { packagePath } from '../../lib/package-files.ts';
import { blocksOf } from '../docs/pages.ts';
import { makeCertificate, openssl } from '../support/certificates.ts';
import { installGlobally, pack, runnerWith, snapshotUrl } from '../support/install.ts';
import { scratchFolder } from '../support/scratch.ts';

const [task, typedProgram] = blocksOf('docs/tasks.md')
  .filter(({ language, label }) => language === 'ts' && !label)
  .map(({ body }) => body);

// Between them, these load every library that stays outside the bundle.
const projectFiles = () => ({
  'package.json': '{ "type": "module" }',
  'inventory.yaml': {
    nodes: [{ name: 'w-1', address: '192.0.2.16', roles: ['worker'] }],
    caCertificates: ['root.p7b'],
    tasks: ['tasks/time.ts'],
    timeServers: ['ntp.example.test'],
  },
  'root.p7b': openssl(['crl2pkcs7', '-nocrl', '-certfile', makeCertificate('Root').file]),
  'playbook.yaml': {
    plays: [{ hosts: 'all', tasks: ['time', './tasks/own.ts', { template: { src: 'motd.j2', dest: '/etc/motd' } }] }],
  },
  'motd.j2': 'This is {{ node.name | upper }}\n',
  'tasks/time.ts': task,
  'tasks/own.ts': "export { own } from './inner.cjs';",
  'tasks/inner.cjs': `const { file } = require('provision');
    exports.own = { name: 'own', describe: () => ({ resources: [file({ path: '/own', content: 'mine' })] }) };`,
  'typed.ts': typedProgram,
  'program.js': `import { InputError, loadInventory, plan } from 'provision';
    const options = { playbook: 'playbook.yaml', hosts: 'nobody' };
    const error = await plan(loadInventory('inventory.yaml'), options).catch((thrown) => thrown);
    console.log(process.version, error instanceof InputError, error.message);`,
});

describe('the package, installed outside the checkout [long]', function () {
  this.timeout(600_000);
  let url;
  let tarball;
  before(async () => {
    url = await snapshotUrl();
    tarball = await pack(process.execPath, url);
  });

  for (const major of [20, 22, 24]) {
    describe(`on Node.js ${major}`, () => {
      let node;
      before(async function () {
        node = await nodeOf(major);
        if (!node) this.skip();
      });

      it('runs from a tarball, installed with -g', async () => {
        const prefix = scratchFolder();
        await installGlobally(node, prefix, tarball);
        await expectCommandsToWork(node, join(prefix, 'bin/provision'), scratchFolder(projectFiles()));
      });

      it("runs from a git URL as a project's dependency, and serves a program with its types", async () => {
        const folder = scratchFolder(projectFiles());
        const run = runnerWith(node, folder);
        await run`npm install --prefer-offline --no-audit ${url}`;
        await expectCommandsToWork(node, join(folder, 'node_modules/.bin/provision'), folder);

        const { stdout, stderr } = await run`node program.js`;
        expect(stdout).to.match(new RegExp(`^v${major}\\.\\S+ true .*nobody`));
        expect(stderr).to.equal('');
        const types = ['--typeRoots', packagePath('node_modules/@types'), '--types', 'node'];
        await run`${packagePath('node_modules/.bin/tsc')} --noEmit --strict --module nodenext ${types} typed.ts tasks/time.ts`;
      });
    });
  }
});

async function expectCommandsToWork(node, provision, folder) {
  const outputOf = async (line) => {
    const { stdout, stderr } = await runnerWith(node, folder)(provision, line.split(' '));
    expect(stderr, line).to.equal('');
    return stdout;
  };
  expect(await outputOf('--help')).to.include('Usage: provision');
  expect(await outputOf('validate')).to.include('is valid');
  await outputOf('render --playbook playbook.yaml --out out');
  const rendered = (path) => readFileSync(join(folder, 'out/w-1', path), 'utf8');
  expect(rendered('etc/motd')).to.equal('This is W-1\n');
  expect(rendered('etc/systemd/timesyncd.conf.d/servers.conf')).to.include('NTP=ntp.example.test');
  expect(rendered('own')).to.equal('mine');
}

async function nodeOf(major) {
  if (process.env[`NODE_${major}`]) return process.env[`NODE_${major}`];
  if (process.version.startsWith(`v${major}.`)) return process.execPath;
  const prefix = join(scratchFolder(), 'node');
  const { failed, shortMessage } = await execa({
    reject: false,
  })`micromamba create -y -p ${prefix} -c conda-forge nodejs=${major}`;
  if (!failed) return join(prefix, 'bin/node');
  console.log(`Left out: Node.js ${major}. Install micromamba, or set NODE_${major} to a node. ${shortMessage}`);
  return undefined;
}
