import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { packagePath } from '../../lib/package-files.ts';
import { blocksOf } from '../docs/pages.ts';
import { NODES, objections, onAll, rendered } from '../playbook/support.ts';
import { provision } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';

const task = (content) =>
  `defineTask({ name: 'own', summary: 'Mine', describe: () => ({ resources: [file({ path: '/out', content: ${content} })] }) })`;
const IMPORT = "import { defineTask, file } from 'provision';";
const [example, program] = blocksOf('docs/tasks.md')
  .filter(({ language, label }) => language === 'ts' && !label)
  .map(({ body }) => body);

describe("a user's task", () => {
  const forms = {
    'own.ts': `${IMPORT} import { word } from './word.js'; enum E { A } export default ${task('word as string')}`,
    'own.mjs': `${IMPORT} import { readFileSync } from 'node:fs'; export const own = ${task("readFileSync(new URL('word.txt', import.meta.url))")}`,
    'own.cjs': `const { defineTask, file } = require('provision'); module.exports = ${task("'hello'")}`,
  };
  for (const [name, source] of Object.entries(forms)) {
    it(`runs from a playbook as ${name}`, async () => {
      const files = { [name]: source, 'word.ts': "export const word: string = 'hello';", 'word.txt': 'hello' };
      expect((await rendered(onAll(`./${name}`), { files }))['w-1']).to.eql({ '/out': 'hello' });
    });
  }

  it('gets the running program in each of its files, though another copy is installed beside it', async () => {
    const files = {
      'node_modules/provision/index.js': '',
      'own.ts': "export { own } from './inner.cjs';",
      'inner.cjs': `const { defineTask, file } = require('provision'); exports.own = ${task("'hello'")}`,
    };
    expect((await rendered(onAll('./own.ts'), { files }))['w-1']).to.eql({ '/out': 'hello' });
  });

  it('gets it in a CommonJS file that asks only when it is called', async () => {
    const files = {
      'own.ts':
        "import { make } from './inner.js'; export default { name: 'own', describe: () => ({ resources: [make()] }) };",
      'inner.js': "exports.make = () => require('provision').file({ path: '/out', content: 'import.meta' });",
    };
    expect((await rendered(onAll('./own.ts'), { files }))['w-1']).to.eql({ '/out': 'import.meta' });
  });

  it('shares what it imports with the other tasks of the run', async () => {
    const counting = (name) =>
      `${IMPORT} import { names } from './names.ts'; names.push('${name}');
      export default ${task('names.toSorted().join()').replace('own', name).replace('/out', `/${name}`)}`;
    const files = { 'a.ts': counting('a'), 'b.ts': counting('b'), 'names.ts': 'export const names: string[] = [];' };
    expect((await rendered(onAll('./a.ts', './b.ts'), { files }))['w-1']).to.eql({ '/a': 'a,b', '/b': 'a,b' });
  });

  const mistakes = {
    [`${IMPORT}\nexport default ${task('undefined.x')}`]: /own\.ts:2: Cannot read properties of undefined/,
    '\n\nconst = 1': /own\.ts:3: .*Unexpected token/,
    'export const a = 1': /it exports no task/,
    "export default { name: 'proxy', describe() {} }": /there is a task "proxy" already/,
    "export default { name: 'own', async describe() {} }": /describe must return/,
  };
  for (const [source, expected] of Object.entries(mistakes)) {
    it(`is blamed for ${expected.source}`, async () => {
      expect(await objections(onAll('own.ts'), { files: { 'own.ts': source } })).to.match(expected);
    });
  }

  describe('as docs/tasks.md shows it', () => {
    const inventory = { nodes: NODES, tasks: ['tasks/time.ts'], timeServers: ['ntp.example.test'] };
    const folder = scratchFolder({
      'inventory.yaml': inventory,
      'tasks/time.ts': example,
      'program.ts': program,
      'package.json': '{ "type": "module" }',
    });
    const run = (args) => provision(args, join(folder, 'inventory.yaml'), { cwd: folder });

    it('works with the built program, in a folder that has no node_modules', async () => {
      expect((await run('task --list')).stdout).to.match(/^time +\w/m);
      expect((await run('render --out out')).exitCode).to.equal(0);
      expect(readFileSync(join(folder, 'out/w-1/etc/systemd/timesyncd.conf.d/servers.conf'), 'utf8')).to.include(
        'NTP=ntp.example.test',
      );
    });

    it("passes the compiler with the package's declarations, which catch a wrong type [long]", async function () {
      this.timeout(120_000);
      await execa(process.execPath, [packagePath('.ci/declare.js')]);
      mkdirSync(join(folder, 'node_modules'));
      symlinkSync(packagePath(''), join(folder, 'node_modules/provision'));
      const flags = [
        '--noEmit',
        '--strict',
        '--skipLibCheck',
        '--module',
        'nodenext',
        '--typeRoots',
        packagePath('node_modules/@types'),
        '--types',
        'node',
      ];
      const compile = (...files) =>
        execa(packagePath('node_modules/.bin/tsc'), [...flags, ...files], { cwd: folder, reject: false });
      expect(await compile('tasks/time.ts', 'program.ts')).to.include({ exitCode: 0, stdout: '' });
      writeFileSync(join(folder, 'wrong.ts'), example.replace('settings.join', 'settings.toFixed'));
      expect((await compile('wrong.ts')).stdout).to.include("'toFixed' does not exist on type 'string[]'");
    });
  });
});

describe('the library', () => {
  it("is imported by the package's name, and rejects bad input before it connects", async () => {
    const file = join(scratchFolder({ 'inventory.yaml': { nodes: NODES } }), 'inventory.yaml');
    const script = `import { apply, InputError, loadInventory, plan } from 'provision';
      const inventory = loadInventory(process.argv[1]);
      const error = await plan(inventory, { hosts: 'nobody' }).catch((thrown) => thrown);
      console.log(inventory.nodes.length, typeof apply, error instanceof InputError);`;
    const { stdout } = await execa(process.execPath, ['--input-type=module', '-e', script, file], {
      cwd: packagePath(''),
    });
    expect(stdout).to.equal('3 function true');
  });
});

describe('a run without steps or tasks of its own', () => {
  it('loads neither the compiler nor the ASN.1 library, with templates or without', async () => {
    const folder = scratchFolder({
      'inventory.yaml': { nodes: NODES },
      'p.yaml': onAll({ command: 'echo {{ node.name }}' }),
      'list.cjs': "process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')))",
    });
    const loaded = async (args) =>
      (await provision(args, 'inventory.yaml', { cwd: folder, env: { NODE_OPTIONS: '--require ./list.cjs' } })).stderr;
    expect(await loaded('validate')).not.to.match(/jiti|asn1js/);
    expect(await loaded('validate --playbook p.yaml')).not.to.match(/jiti|asn1js/);
  });
});
