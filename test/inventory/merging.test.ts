import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { parse } from 'yaml';
import { resolveSecrets } from '../../lib/inventory/secrets.ts';
import { packagePath } from '../../lib/package-files.ts';
import { openInventoryFile } from '../../lib/project/open.ts';
import { offline } from '../cli/offline.ts';
import { scratchFolder } from '../support/scratch.ts';

const NODES = 'nodes:\n  - { name: a, address: 192.0.2.1 }\n  - { name: b, address: 192.0.2.2, roles: [worker] }\n';
const ROOT = readFileSync(packagePath('inventory/certs/example-root.pem'), 'utf8');

async function merged(files, args = '-i base.yaml -i top.yaml') {
  const { stdout } = await offline(`inventory --json ${args}`, { cwd: scratchFolder(files) });
  const { errors = [], ...document } = JSON.parse(stdout);
  return { ...document, errors: errors.map(({ place, message, remedy = '' }) => `${place}: ${message}. ${remedy}`) };
}
const over = (base, top) => merged({ 'base.yaml': base, 'top.yaml': top });

describe('merging inventories', () => {
  it('drops neither file of a repeated -i, and gives what include gives', async () => {
    const base = `${NODES}ssh: { user: ops, port: 22 }\nvars: { a: { x: 1, y: [1] } }`;
    const top =
      'ssh: { port: 2222 }\nvars: { a: { y: [2] } }\nnodes: [{ name: c, address: 192.0.2.3 }, { name: b, roles: [etcd] }]';
    const { inventory, files, origins } = await over(base, top);
    expect(inventory).to.eql({
      nodes: [
        { name: 'a', address: '192.0.2.1' },
        { name: 'b', address: '192.0.2.2', roles: ['etcd'] },
        { name: 'c', address: '192.0.2.3' },
      ],
      ssh: { user: 'ops', port: 2222 },
      vars: { a: { x: 1, y: [2] } },
    });
    expect(files).to.eql(['base.yaml', 'top.yaml']);
    expect(origins).to.include({ 'ssh.user': 'base.yaml:4:14', 'nodes[1].roles[0]': 'top.yaml:3:61' });
    const including = { 'base.yaml': base, 'top.yaml': `${top}\ninclude: base.yaml` };
    for (const args of ['top.yaml', '-i base.yaml -i top.yaml', '-i top.yaml -i top.yaml'])
      expect(await merged(including, args)).to.deep.include({ inventory, files, origins });
  });

  it('merges a file that is reached twice only once, beneath both', async () => {
    const files = {
      'base.yaml': `${NODES}vars: { who: base, list: [0] }`,
      'one.yaml': 'include: [base.yaml]\nvars: { who: one, list: !append [1] }',
      'sub/two.yaml': 'include: [../base.yaml]\nvars: { list: !append [2] }',
      'top.yaml': 'include: [one.yaml, sub/two.yaml]',
    };
    expect((await merged(files, 'top.yaml')).inventory.vars).to.eql({ who: 'one', list: [0, 1, 2] });
    expect((await merged(files, '-i one.yaml -i base.yaml')).errors.join()).to.include('beneath one.yaml already');
  });

  it('takes away, replaces and adds', async () => {
    const base = `${NODES}ssh: { user: ops, jump: door, password: { env: A } }\nvars: { m: { x: 1 }, n: 1 }\nproxy: false
registryMirrors: { docker.io: "https://mirror.example.test" }\ncluster: { podCIDRs: [10.0.0.0/16] }\nsecretVars: { s: x }`;
    const top = `nodes: [!reset a]\nssh: { jump: !reset , password: { file: b } }\nproxy: !reset\nregistryMirrors: {}
vars:\n  m: !override { y: 2 }\n  n: !reset null\ncluster:\n  podCIDRs: !append 10.1.0.0/16\nsecretVars: {}`;
    expect((await over(base, top)).inventory).to.eql({
      nodes: [{ name: 'b', address: '192.0.2.2', roles: ['worker'] }],
      ssh: { user: 'ops', password: { file: 'b' } },
      vars: { m: { y: 2 } },
      registryMirrors: {},
      cluster: { podCIDRs: ['10.0.0.0/16', '10.1.0.0/16'] },
      secretVars: { s: '********' },
    });
    const c = { name: 'c', address: '192.0.2.3' };
    expect((await over(NODES, `nodes: !override [${JSON.stringify(c)}]`)).inventory.nodes).to.eql([c]);
    const replaced = await over(NODES, 'nodes: [!reset { name: a }, !override { name: b, address: 192.0.2.9 }]');
    expect(replaced.inventory.nodes).to.eql([{ name: 'b', address: '192.0.2.9' }]);
    expect((await over(`${NODES}ssh: { user: a, port: 1 }`, 'ssh: {user: !reset, port: !reset}')).inventory.ssh).to.eql(
      {},
    );
  });

  it('places each error in the file that made it, with the index that it has there', async () => {
    const { errors } = await over(
      `${NODES}  - { name: c }\nssh: { port: x }`,
      'nodes:\n  - { name: d, address: 192.0.2.1 }\n  - { name: b, rols: [] }\n  - { name: b, address: 192.0.2.7 }',
    );
    expect(errors.map((error) => error.split(/(?<=^\S+ \S+) /)[0])).to.eql([
      'base.yaml:4:5: nodes[2].address:',
      'base.yaml:5:14: ssh.port:',
      'top.yaml:2:25: nodes[0].address:',
      'top.yaml:3:16: nodes[1].rols:',
      'top.yaml:4:13: nodes[2].name:',
    ]);
    expect(errors[2]).to.include('the first is at base.yaml:2:25: nodes[0].address');
  });

  for (const [top, error] of Object.entries({
    'nodes: [!reset bb]': /^top.yaml:1:16: nodes\[0\]: "!reset" has nothing.*Did you mean "b"/,
    'ssh: { usr: !reset }': /^top.yaml:1:8: ssh.usr: "!reset" has nothing.*Did you mean "user"/,
    'ssh:\n  password: !reset hunter2': /nothing may follow it/,
    'ssh:\n  password: !override hunter2': /"!override" goes before a list or a mapping/,
    'ssh: !append { port: 1 }': /"!append" goes before a list/,
    'vars: { v: !append [1] }': /is no list/,
    'cluster: { podCIDRs: [!reset 10.0.0.0/8] }': /cannot take an entry out/,
    'ssh: !remove': /tags are not supported.*!reset/,
    '!reset ssh: {}': /tags are not supported/,
    'proxy:': /^top.yaml:1:1: proxy: expected/,
    '# nothing\n': /^top.yaml:1:1: the file is empty/,
    'include: [none.yaml]': /^top.yaml:1:11: include\[0\]: cannot read none.yaml: no such file/,
    'include: [{ file: a }]': /^top.yaml:1:11: include\[0\]: expected the path/,
    'include: [top.yaml]': /^top.yaml:1:11: include\[0\]: the files form a circle: top.yaml includes top.yaml/,
    'version: 2': /^top.yaml:1:10: version/,
    '[workers]\nw1 ansible_host=192.0.2.1': /^top.yaml: this is an Ansible inventory/,
  })) {
    it(`refuses ${JSON.stringify(top)}`, async () => {
      const { errors } = await over(`${NODES}ssh: { user: ops }\nvars: { v: 1, hosts: [a] }`, top);
      expect(errors.join('\n')).to.match(error).and.not.include('hunter2');
    });
  }

  it('sees a circle through a link', async () => {
    const cwd = scratchFolder({ 'a.yaml': 'include: b.yaml', 'b.yaml': 'include: here/a.yaml' });
    symlinkSync('.', join(cwd, 'here'));
    expect((await offline('validate a.yaml', { cwd })).stderr).to.include(
      'a.yaml includes b.yaml includes here/a.yaml',
    );
  });

  it('takes 100 files, and no more', async () => {
    const files = Object.fromEntries(Array.from({ length: 100 }, (_, n) => [`${n + 1}`, `include: ["${n}"]`]));
    expect((await merged({ ...files, 0: NODES }, '99')).files).to.have.length(100);
    expect((await merged({ ...files, 0: NODES }, '100')).errors.join()).to.match(/^1:1:11.*more than 100 files/);
  });

  it('holds all files together to the limits of one [long]', async () => {
    const twice = (text) => merged({ a: `${text}${NODES}`, b: `${text}include: a` }, 'b');
    expect((await twice(`#${'x'.repeat(17 << 20)}\n`)).errors.join()).to.include('more than 32 MB');
    const aliases = `x-a: &a [${Array(1000).fill(1).join()}]\nvars: { v: [${Array(600).fill('*a').join()}] }\n`;
    expect((await twice(aliases)).errors.join()).to.include('more than 1000000 values');
  }).timeout(60_000);

  it('agrees with a model, and knows the file of each value', async () => {
    const { tree } = fc.letrec((tie) => ({
      tree: fc.dictionary(
        fc.constantFrom('a', 'b', 'c'),
        fc.oneof({ maxDepth: 3 }, fc.constantFrom('own', ['own']), tie('tree')),
        { noNullPrototype: true },
      ),
    }));
    const isMapping = (value) => typeof value === 'object' && !Array.isArray(value);
    const model = (below, above) =>
      isMapping(below) && isMapping(above)
        ? { ...below, ...Object.fromEntries(Object.keys(above).map((key) => [key, model(below[key], above[key])])) }
        : above;
    await fc.assert(
      fc.asyncProperty(fc.array(tree, { minLength: 2, maxLength: 4 }), async (trees) => {
        const layers = trees.map((vars, level) => JSON.parse(JSON.stringify(vars).replaceAll('own', `f${level}`)));
        const files = Object.fromEntries(
          layers.map((vars, level) => [`f${level}`, `${NODES}vars: ${JSON.stringify(vars)}`]),
        );
        const { inventory, origins } = await merged(files, `-i ${Object.keys(files).join(' -i ')}`);
        expect(inventory.vars).to.eql(layers.reduce(model));
        for (const [path, origin] of Object.entries<string>(origins).filter(([key]) => key.startsWith('vars'))) {
          const value = path.match(/\w+/g).reduce((holder, key) => holder[key], inventory);
          if (typeof value === 'string') expect(origin).to.match(new RegExp(`^${value}:4:`));
        }
      }),
      { seed: Number(process.env.SEED ?? 1), numRuns: 25 },
    );
  });
});

describe('a relative path in a merged inventory', () => {
  const open = (files) => {
    const folder = scratchFolder(files);
    return { folder, inventory: openInventoryFile(join(folder, 'prod/inventory.yaml')) };
  };
  const top = (text) => `include: [../base.yaml]\n${text}`;

  it('starts at the file that wrote it, also where two files write the same', async () => {
    const ssh = '{ identityFile: key, password: { file: password }, sudoPassword: { command: [cat, password] } }';
    const { folder, inventory } = open({
      'base.yaml': `${NODES}ssh: ${ssh}\ncaCertificates: [ca.pem]\nplaybook: own.yaml`,
      'prod/inventory.yaml': top(`nodes: [{ name: b, ssh: ${ssh} }]\ncaCertificates: !append [other.pem]`),
      password: 'of the base',
      'prod/password': 'of prod',
      'ca.pem': ROOT,
      'prod/other.pem': ROOT,
    });
    expect(inventory.nodes.map((node) => node.ssh.identityFile)).to.eql([
      join(folder, 'key'),
      join(folder, 'prod/key'),
    ]);
    const values = await resolveSecrets(inventory.nodes.flatMap((node) => [node.ssh.password, node.ssh.sudoPassword]));
    expect([...values.values()]).to.eql(['of the base', 'of the base', 'of prod', 'of prod']);
    expect(inventory.settings.get('playbook keys').playbook).to.equal(join(folder, 'own.yaml'));
  });

  it("does so for a user's task that does not name the key, or is refused as unclear [long]", () => {
    const task = `import { defineTask, field } from 'provision';
      export default defineTask({ name: 'notes', sections: { notes: field.mapOf(field.text()) },
        read: (context) => Object.values(context.sections.notes).map((path) => context.resolvePath(path)),
        describe: () => ({ resources: [] }) });`;
    const withNote = (path) =>
      open({
        'base.yaml': `${NODES}tasks: [notes.ts]\nnotes: { one: a.txt }`,
        'prod/inventory.yaml': top(`notes: { two: ${path} }`),
        'notes.ts': task,
      });
    const { folder, inventory } = withNote('./a.txt');
    expect(inventory.settings.get('notes')).to.eql([join(folder, 'a.txt'), join(folder, 'prod/a.txt')]);
    expect(() => withNote('a.txt')).to.throw(/notes.two: it is unclear.*\n.*\.\/a\.txt/);
  });
});

describe('provision inventory', () => {
  it('prints YAML that holds the same, with the origin of each line', async () => {
    const vars = { a: 'no', b: '0644', c: 'x: y # z', d: 'two\n  lines\n', e: [[1, ' '], {}], f: '\x1b[2J\n', g: null };
    const cwd = scratchFolder({ 'base.yaml': NODES, 'top.yaml': `include: base.yaml\nvars: ${JSON.stringify(vars)}` });
    const { stdout } = await offline('inventory top.yaml', { cwd });
    expect(parse(stdout, { version: '1.1' })).to.eql({ ...parse(NODES), vars });
    expect(stdout)
      .to.match(/name: b.* # base.yaml:3\n/)
      .and.match(/a: "no" +# top.yaml:2\n/);
  });

  it('shows no secret, and resolves none', async () => {
    const cwd = scratchFolder({
      'inventory.yaml': `nodes: [{ name: a, address: 192.0.2.1, roles: [balancer], vars: { ansible_password: hunter1 } }]
ssh: { password: &p hunter2, sudoPassword: { command: [no-such-program, hunter3] } }
proxy: { http: "http://u:hunter4@proxy.example.test:1", https: "u:hunter5@proxy.example.test:1" }
secretVars: { short: abc, outside: { env: TOKEN } }
vars:
  copy: *p
  db: { token: 424242, url: "https://u:hunter6@db.example.test/" }
  pem: "-----BEGIN PRIVATE KEY-----\\nhunter7\\n-----END PRIVATE KEY-----"
loadBalancer: { raw: { defaults: ["stats auth admin:hunter8"] } }`,
    });
    for (const args of ['inventory', 'inventory --json']) {
      const { stdout, stderr, exitCode } = await offline(args, { cwd, env: { TOKEN: 'hunter9' } });
      expect(exitCode, stderr).to.equal(0);
      expect(stdout + stderr)
        .to.include('TOKEN')
        .and.include('proxy.example.test')
        .and.not.match(/hunter|abc|424242/);
    }
  });
});
