import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { execa } from 'execa';
import { parse } from 'yaml';
import { setVaultPasswordFiles } from '../../lib/document/vault.ts';
import { ansibleCore } from '../ansible/ansible-core.ts';
import { offline } from '../cli/offline.ts';
import { whyLeftOut } from '../lab/harness/extras.ts';
import { scratchFolder } from '../support/scratch.ts';
import { inventories } from './ansible-inventories.ts';
import { expectSameAsAnsible } from './ansible-judge.ts';
import { imported } from './support.ts';

const vaulted = (name) => readFileSync(new URL(`../document/fixtures/vault/${name}`, import.meta.url), 'utf8');
const password = join(scratchFolder({ password: 'first-password' }), 'password');
const env = { ANSIBLE_VAULT_PASSWORD_FILE: password };
const hosts = '[agents]\nb ansible_host=192.0.2.2\na ansible_host=192.0.2.1\n';

describe('importing the groups and variables of Ansible', () => {
  it('keeps children, empty groups and the order of members', async () => {
    const { inventory } = await imported(`${hosts}[spare]\n[x]\na\n[deep:children]\nx\n[site:children]\ndeep\nagents`);
    expect(inventory.groups).to.eql({
      site: { hosts: ['b', 'a', 'deep', 'agents'] },
      spare: {},
      agents: { hosts: ['b', 'a'] },
      deep: { hosts: ['x'] },
      x: { hosts: ['a'] },
    });
  });

  it('lists a child of an INI group from where its own section comes', async () => {
    const { inventory } = await imported(`${hosts}[site:children]\nlate\nagents\n[late]\na`);
    expect(inventory.groups.site.hosts).to.eql(['agents', 'late']);
  });

  it('makes a role of a group that is one, and renames a group whose name is taken', async () => {
    const { inventory, warnings, stderr } = await imported(`${hosts}[etcd]\nb\n[etcd:vars]\nn=1\n[worker]\na\n[b]\na`);
    expect(inventory.roleVars).to.eql({ etcd: { n: 1 } });
    expect(inventory.groups).to.have.keys('agents', 'worker_group', 'b_group');
    expect(warnings).to.eql([
      'the group worker is now called worker_group: the role of that name has more nodes',
      'the group b is now called b_group: a node has its name',
    ]);
    expect(stderr).to.include('the result is valid');
  });

  it('keeps types and templates', async () => {
    const files = { 'group_vars/all.yml': 'g: yes\nh: 0644\ni: "0644"\nj: 2.0\nk: !unsafe "{{ x }}"\nl: "{{ x }}"' };
    const ini = "[all:vars]\na=True\nb=true\nc=0644\nd=1.5\ne=[1, {'k': None}]\nf=1.2.3";
    const { inventory } = await imported(hosts + ini, { files });
    const ofIni = [true, 'true', '0644', '{{ 1.5 }}', [1, { k: null }], '1.2.3'];
    const ofYaml = [true, 420, '0644', '{{ 2.0 }}', "{{ '{{' }} x }}", '{{ x }}'];
    expect(Object.values(inventory.vars)).to.eql([...ofIni, ...ofYaml]);
  });

  it('gives a node the value that wins in Ansible', async () => {
    const { inventory } = await imported(`${hosts}[x]\na\n[x:vars]\nn=inline`, {
      files: { 'group_vars/all': { n: 'file' } },
    });
    expect(inventory.nodes.map(({ vars }) => vars)).to.eql([undefined, { n: 'file' }]);
  });

  it('leaves encrypted values encrypted, without their password', async () => {
    const files = {
      'group_vars/all.yml': `${vaulted('values.yml')}ansible_become_pass: "{{ token }}"`,
      'host_vars/a': { labelled: 1 },
    };
    const { inventory, warnings } = await imported(hosts, { files });
    expect(inventory.vars).to.eql({ plain: 'visible', labelled: '{{ secret_all_labelled }}' });
    expect(inventory.secretVars).to.have.keys('token', 'secret_all_labelled');
    expect(inventory.secretVars.token.vault).to.match(/^\$ANSIBLE_VAULT;1.1;AES256\n/);
    expect([inventory.ssh.sudoPassword, warnings]).to.eql([inventory.secretVars.token, []]);
  });

  it('refers to the variables of an encrypted file, and prints none of their values', async () => {
    const file = 'group_vars/agents/vault.yml';
    const files = {
      [file]: vaulted('whole.yml'),
      'group_vars/all': { https_proxy: 'http://svc:{{ db_password }}@proxy:1' },
    };
    const { inventory, stdout, stderr } = await imported(hosts, { files, env, flags: ['--keep-secrets'] });
    expect(inventory.groups.agents.vars).to.include({ users: '{{ secret_agents_users | from_json }}' });
    expect(inventory.secretVars.secret_agents_users).to.eql({ vault: { file, key: 'users' } });
    expect(inventory.proxy.password).to.eql({ vault: { file, key: 'db_password' } });
    expect(stdout + stderr)
      .to.include('the result is valid')
      .and.not.match(/s3cret|t0ken/);
    expect((await imported(hosts, { files })).stderr).to.match(
      /vault.yml: not carried over.*\n.*no password was given/,
    );
  });

  it('prints passwords in plain text only when asked to', async () => {
    const all = {
      db_password: 'hunter1',
      users: [{ name: 'ann', password: '{{ of.ann }}', update_password: 'always' }],
      of: { ann: 'hunter2' },
      http_proxy: 'http://svc:hunter3@proxy:1',
      mirror: 'https://{{ user }}:hunter4@mirror/ https://b:hunter5@other',
      ansible_become_pass: '{{ mine }}',
      mine: 'hunter6',
    };
    const { inventory, stdout, stderr } = await imported(hosts, { files: { 'group_vars/all': all } });
    expect(stdout + stderr)
      .to.include('update_password: always')
      .and.not.include('hunter');
    expect(inventory.secretVars).to.deep.include({
      db_password: { env: 'DB_PASSWORD' },
      mine: { env: 'SUDO_PASSWORD' },
      secret_all_http_proxy_password: { env: 'PROXY_PASSWORD' },
    });
    const kept = await imported(hosts, { files: { 'group_vars/all': all }, flags: ['--keep-secrets'] });
    expect(all).to.deep.include(kept.inventory.vars).and.include.keys(Object.keys(kept.inventory.vars));
    expect(kept.inventory.vars.db_password).to.equal('hunter1');
  });

  it('merges the inventories of a folder, and names what it leaves behind', async () => {
    const cwd = scratchFolder({
      'prod/10-hosts': hosts,
      'prod/20-more.yml': 'all:\n  vars:\n    n: "one\ntwo"\n    a-b: 1\n    nodes: 2\n  hosts: { 192.0.2.3: }',
      'prod/cloud.yml': { plugin: 'aws_ec2' },
      'prod/credentials/key.creds': 'abc123\n',
      'prod/group_vars/gone.yml': { n: 0 },
    });
    const { stdout, stderr } = await offline('import prod', { cwd });
    expect(parse(stdout).nodes.map(({ name }) => name)).to.eql(['b', 'a', '192.0.2.3']);
    expect(parse(stdout).vars).to.eql({ n: 'one two', nodes: 2 });
    for (const text of ['cloud.yml', 'key.creds', 'gone.yml: not carried', 'a-b: not carried', 'nodes: provision sets'])
      expect(stderr).to.include(text);
  });
});

// SEED=7 COUNT=200 tries other inventories.
describe('imported inventories beside ansible-inventory [long]', function () {
  this.timeout(1_800_000);

  before(async function () {
    await ansibleCore.ensure();
    const reason = whyLeftOut([ansibleCore]);
    if (!reason) return setVaultPasswordFiles([password]);
    console.log(`\nLeft out: "${this.test?.parent?.title}", because ${reason}`);
    this.skip();
  });
  after(() => setVaultPasswordFiles([]));

  it('give each host the same groups and variables', async () => {
    for (const files of inventories(Number(process.env.COUNT ?? 20), Number(process.env.SEED ?? 1))) {
      const folder = scratchFolder(files);
      const { stdout } = await execa(
        join(ansibleCore.folder, 'conda/bin/python'),
        ['-m', 'ansible', 'inventory', '--inventory', folder, '--list'],
        { stdin: 'ignore', env: { ...env, ANSIBLE_HOME: join(ansibleCore.folder, 'home'), LC_ALL: 'C.UTF-8' } },
      );
      await expectSameAsAnsible(folder, stdout, env);
    }
  });
});
