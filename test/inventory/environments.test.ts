import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect } from 'chai';
import { parse } from 'yaml';
import { applyCommand } from '../../lib/cli/request.ts';
import { setVaultPasswordFiles } from '../../lib/document/vault-passwords.ts';
import { packagePath } from '../../lib/package-files.ts';
import { compose } from '../../lib/project/compose.ts';
import { openInventoryFile } from '../../lib/project/open.ts';
import { reviewedRequest, savePlan } from '../../lib/project/plan-file.ts';
import { offline } from '../cli/offline.ts';
import { describeOnScratch, errorsOf, scratchCluster } from '../engine/support/scratch-cluster.ts';
import { scratchFolder } from '../support/scratch.ts';

const example = (name) => packagePath(`inventory/environments/${name}.yaml`);
const vault = (name) => readFileSync(new URL(`../document/fixtures/vault/${name}`, import.meta.url), 'utf8');
const writing = (content) => [{ hosts: 'all', tasks: [{ file: { path: '/srv/out', content } }] }];

/** Renders, and gives the function that reads a node's file. */
async function rendered(args, files = {}) {
  const cwd = scratchFolder(files);
  const { exitCode, stderr } = await offline(['render', '--out', 'out', ...args], { cwd });
  expect(exitCode, stderr).to.equal(0);
  return Object.assign((node, path = '/srv/out') => readFileSync(join(cwd, 'out', node, path), 'utf8'), {
    cwd,
    stderr,
  });
}

describe('the example environments', () => {
  for (const [name, { servers, login, staging }] of Object.entries({
    dev: { servers: ['198.51.100.16'], login: false, staging: false },
    staging: { servers: ['203.0.113.16'], login: true, staging: true },
    prod: { servers: ['192.0.2.16', '192.0.2.17'], login: true, staging: false },
  })) {
    it(`give ${name} what the base sets, and what it changes`, async () => {
      expect(openInventoryFile(example(name))).to.deep.include({
        files: [example('base'), example(name)],
        warnings: [],
      });
      const read = await rendered([example(name)]);
      expect(read('lb-1', '/etc/haproxy/haproxy.cfg').match(/[\d.]+(?=:30080)/g)).to.eql(servers);
      const variables = read('w-1', '/etc/provision/proxy.env');
      expect(variables).to.include('proxy.example.test:3128').and.include(',.example.test');
      expect([variables.includes('svc-k8s'), variables.includes('.staging.test')]).to.eql([login, staging]);
    });
  }

  it('fit the schema for files that are merged [long]', async () => {
    const accepts = new Ajv({ validateFormats: false }).compile(JSON.parse((await offline('schema --partial')).stdout));
    for (const data of [parse(readFileSync(example('base'), 'utf8')), { include: 'a.yaml' }])
      expect(accepts(data), JSON.stringify(accepts.errors)).to.equal(true);
    for (const data of [{ nodes: [{ roles: [] }] }, { vrrpIps: [{ purpose: 'business' }] }, { proxi: false }])
      expect(accepts(data), JSON.stringify(data)).to.equal(false);
  });

  it('complete the names of the base', async () => {
    const { stdout } = await offline(['__complete', 'plan', '-i', example('dev'), '--hosts', '']);
    expect(stdout.split('\n')).to.include.members(['edge', 'lb-1', 'ingress=public']).and.not.include('lb-2');
  });
});

describe('a group of the base', () => {
  it("selects an environment's nodes everywhere, and gives them its variables", async () => {
    const read = await rendered(['-i', 'base.yaml', '-i', 'top.yaml', '--hosts', 'front,gpu'], {
      'base.yaml': {
        groups: { gpu: { hosts: 'accel=nvidia', vars: { pods: 60, size: 'big' } }, front: { hosts: 'lb-*' } },
        loadBalancer: { frontends: { http: false, https: false, jobs: { port: 7000, to: 'gpu' } } },
        routers: [{ name: 'public', nodes: 'front' }],
        routes: [{ name: 'shop', host: 'shop.example.test', to: 'worker&!gpu', targetPort: 8080 }],
        playbook: 'own.yaml',
      },
      'top.yaml': {
        groups: { gpu: { vars: { pods: 30 } } },
        nodes: [
          { name: 'lb-1', address: '192.0.2.1', roles: ['balancer'] },
          { name: 'w-1', address: '192.0.2.2', roles: ['worker'], labels: { accel: 'nvidia' } },
          { name: 'w-2', address: '192.0.2.3', roles: ['worker'] },
        ],
      },
      'own.yaml': {
        rollout: [{ name: 'gpus', hosts: 'gpu', width: 1, before: 'true', delegateTo: 'front' }],
        plays: [
          { import_playbook: 'site.yaml' },
          { ...writing('{{ pods }} {{ size }} {{ groups.gpu[0] }}')[0], hosts: 'gpu' },
        ],
      },
    });
    expect(read('w-1')).to.equal('30 big w-1');
    const config = read('lb-1', '/etc/haproxy/haproxy.cfg');
    expect([...new Set(config.match(/192\.0\.2\.\d:(7000|8080)/g))]).to.have.members([
      '192.0.2.2:7000',
      '192.0.2.3:8080',
    ]);
  });
});

describe('a playbook over several inventory files', () => {
  it('finds group_vars beside each, and inventory_dir at the named file that has the node', async () => {
    const content = '{{ a }} {{ b }} {{ inventory_dir | basename }} {{ inventory_file | basename }}';
    const read = await rendered(['-i', 'prod/hosts.yaml', '-i', 'extra/more.yaml', '--ansible', 'plays/site.yml'], {
      'base/base.yaml': { nodes: [{ name: 'n' }] },
      'base/group_vars/all.yml': { a: 'base', b: 'base' },
      'prod/hosts.yaml': { include: '../base/base.yaml', nodes: [{ name: 'n', address: '192.0.2.1' }] },
      'prod/group_vars/all.yml': { b: 'prod' },
      'extra/more.yaml': { nodes: [{ name: 'n', labels: { x: 'y' } }] },
      'plays/site.yml': [{ hosts: 'all', gather_facts: false, tasks: [{ copy: { dest: '/srv/out', content } }] }],
    });
    expect(read('n')).to.equal('base prod prod hosts.yaml');
  });
});

describe('--var @FILE', () => {
  const files = {
    'inventory.yaml': { nodes: [{ name: 'n', address: '192.0.2.1' }], vars: { a: 'low', b: 'low' } },
    'own.yaml': writing('{{ a }} {{ b }} {{ c }}'),
    'site.yml': [{ hosts: 'all', gather_facts: false, tasks: [{ copy: { dest: '/srv/out', content: '{{ c }}' } }] }],
    'one.yaml': 'a: one\nb: one\nc: 0644',
    'two.json': '{ "b": "two" }',
    'list.yaml': '- a',
    'wrong.yaml': 'a: 1\nb: "{{ nope }}"\nc: 1',
  };
  const withVars = async (...values) =>
    (await rendered(['--playbook', 'own.yaml', ...values.flatMap((value) => ['--var', value])], files))('n');

  it('lets the later one win', async () => {
    expect(await withVars('@one.yaml', '@two.json')).to.equal('one two 0644');
    expect(await withVars('a=first', 'b=first', '@one.yaml', 'b=last')).to.equal('one last 0644');
  });

  it('reads the file as Ansible does, with --ansible', async () => {
    expect((await rendered(['--ansible', 'site.yml', '--var', '@one.yaml'], files))('n')).to.equal('420');
  });

  it('names the place of a mistake', async () => {
    const cwd = scratchFolder(files);
    for (const [name, error] of Object.entries({
      'none.yaml': 'none.yaml: cannot be read: no such file',
      'list.yaml': 'list.yaml:1:1: expected a mapping of variables',
      'wrong.yaml': 'wrong.yaml:2:4: b',
    })) {
      const { stderr, exitCode } = await offline(`validate --playbook own.yaml --var @${name}`, { cwd });
      expect(stderr).to.include(error);
      expect(exitCode).to.equal(2);
    }
  });
});

describeOnScratch('runs with several inventory files', () => {
  let cluster;
  before(async () => (cluster = await scratchCluster(['n'])));
  after(() => cluster.stop());

  const requestOf = async (paths, choice) => {
    const composition = await compose(openInventoryFile(paths), choice);
    return {
      ...composition,
      command: 'a test',
      hosts: composition.inventory.allNodes,
      openShell: () => cluster.nodes.n.openShell(),
    };
  };

  it('applies a saved plan only to its own environment', async () => {
    const folder = scratchFolder({
      'base.yaml': { nodes: cluster.listed, playbook: 'plays/own.yaml', cluster: { name: 'dev' } },
      'plays/own.yaml': writing('{{ word }} {{ more }}'),
      'dev/top.yaml': { vars: { word: 'dev' } },
      'renamed.yaml': { cluster: { name: 'prod' } },
      'moved.yaml': { nodes: [{ name: 'n', address: '192.0.2.99' }] },
      'other.yaml': { vars: { word: 'other' } },
      'vars.yaml': { more: 'file' },
    });
    const paths = (...names) => names.map((name) => join(folder, name));
    const [plan, file] = paths('plan.json', 'vars.yaml');
    const dev = paths('base.yaml', 'dev/top.yaml');
    const request = await requestOf(dev, { varFiles: [{ file, follows: [] }] });
    await savePlan(plan, request, () => ({}));
    expect(applyCommand(request.inventory, 'p')).to.equal(`provision apply --plan p -i ${dev.join(' -i ')}`);

    const warnings = [];
    const apply = (...more) =>
      cluster.run(() =>
        reviewedRequest(
          plan,
          (choice) => requestOf([...dev, ...paths(...more)], choice),
          (one) => warnings.push(one),
        ),
      );
    expect(errorsOf(await apply('renamed.yaml')))
      .to.include('is for the cluster dev')
      .and.include(dev.join(', '));
    expect(errorsOf(await apply('moved.yaml'))).to.include('has the address 192.0.2.99');
    expect(errorsOf(await apply('other.yaml'))).to.include('changed since the plan was made');
    expect(await apply()).to.include({ ok: true, changed: true });
    expect(warnings).to.have.length(1);
    expect(cluster.nodes.n.read('/srv/out')).to.equal('dev file');

    // The playbook is still the file's owner, although the last inventory now lies in another folder.
    const again = await cluster.run(() => requestOf([...dev, ...paths('other.yaml')], { vars: { more: 1 } }));
    expect(errorsOf(again)).to.equal('');
    expect(cluster.nodes.n.read('/srv/out')).to.equal('other 1');
  });

  it('keeps the values of an encrypted file of variables out of the plan and its file', async () => {
    const folder = scratchFolder({
      'inventory.yaml': { nodes: cluster.listed, cluster: { name: 'dev' } },
      'own.yaml': [
        { hosts: 'all', tasks: [{ file: { path: '/srv/secret', mode: '0600', content: '{{ db_password }}' } }] },
      ],
      'vars.yml': vault('whole.yml'),
      password: 'first-password',
    });
    const [inventory, playbook, file, plan, password] = [
      'inventory.yaml',
      'own.yaml',
      'vars.yml',
      'plan.json',
      'password',
    ].map((name) => join(folder, name));
    setVaultPasswordFiles([password]);
    try {
      await savePlan(
        plan,
        await requestOf(inventory, { playbook, varFiles: [{ file, follows: [] }] }),
        (report) => report,
      );
      const report = await cluster.run(() => reviewedRequest(plan, (choice) => requestOf(inventory, choice)));
      expect(errorsOf(report)).to.equal('');
      const secret = cluster.nodes.n.read('/srv/secret');
      expect(secret).to.equal('s3cret-in-file');
      expect(readFileSync(plan, 'utf8') + JSON.stringify(report))
        .to.include('/srv/secret')
        .and.not.include(secret);
    } finally {
      setVaultPasswordFiles([]);
    }
  });
});
