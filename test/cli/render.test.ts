import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { scratchFolder } from '../support/scratch.ts';
import { offline } from './offline.ts';

const inventory = {
  cluster: { nodeCIDRs: ['192.0.2.0/24'], podCIDRs: ['10.32.0.0/18'], serviceCIDRs: ['10.96.0.0/12'] },
  nodes: [
    { name: 'lb-1', address: '192.0.2.11', roles: ['balancer'] },
    { name: 'lb-2', address: '192.0.2.12', roles: ['balancer'] },
    { name: 'cp-1', address: '192.0.2.13', roles: ['control-plane'] },
    { name: 'w-1', address: '192.0.2.16', roles: ['worker'] },
    { name: 'w-2', address: '192.0.2.17', roles: ['worker'] },
  ],
  proxy: { https: 'http://proxy.example.test:3128', username: 'svc', password: 'hunter2' },
  vrrpIps: [{ ip: '192.0.2.250', password: { command: ['touch', 'ran'] } }],
};

async function render(args = '', files = {}, cwd = scratchFolder({ 'inventory.yaml': inventory, ...files })) {
  const result = await offline(`render --out out ${args}`.trim(), { cwd });
  const out = join(cwd, 'out');
  const names = existsSync(out) ? readdirSync(out, { recursive: true, encoding: 'utf8' }) : [];
  const tree = Object.fromEntries(
    names
      .filter((name) => statSync(join(out, name)).isFile())
      .map((name) => [name, readFileSync(join(out, name), 'utf8')]),
  );
  return { ...result, cwd, tree };
}

describe('provision render', () => {
  let whole;
  before(async () => (whole = await render()));

  it('writes FOLDER/NODE/PATH and lists the facts that it assumed', () => {
    expect(whole.exitCode, whole.stderr).to.equal(0);
    expect(whole.tree['lb-1/etc/haproxy/haproxy.cfg']).to.include('192.0.2.13:6443');
    expect(whole.tree).not.to.have.property('w-1/etc/haproxy/haproxy.cfg');
    expect(whole.stdout)
      .to.match(/Assumed facts.*addresses: .*eth0/s)
      .and.include(`Wrote ${Object.keys(whole.tree).length} files for 5 nodes`);
  });

  it('puts placeholders for secrets, and resolves none', () => {
    const everything = JSON.stringify(whole);
    expect(everything).to.include('SECRET.proxy.password').and.not.include('hunter2');
    expect(existsSync(join(whole.cwd, 'ran'))).to.equal(false);
  });

  it('gives the same bytes again, in another folder and with the workers in another order', async () => {
    const [lb1, lb2, ...others] = inventory.nodes;
    expect((await render('', {}, whole.cwd)).tree).to.eql(whole.tree);
    expect(
      (await render('', { 'inventory.yaml': { ...inventory, nodes: [...others.toReversed(), lb1, lb2] } })).tree,
    ).to.eql(whole.tree);
  });

  it('writes the same content for the nodes of --hosts, and nothing else', async () => {
    const expected = Object.entries(whole.tree).filter(([name]) => /^(lb-2|w-1)\//.test(name));
    expect((await render('--hosts lb-2,w-1')).tree).to.eql(Object.fromEntries(expected));
  });

  it('goes by --facts, and lists only the rest as assumed', async () => {
    const facts = { 'lb-1': { addresses: [{ interface: 'bond7', address: '192.0.2.11', prefix: 24 }] } };
    const { tree, stdout } = await render('--facts facts.yaml --json', { 'facts.yaml': facts });
    expect(tree['lb-1/etc/keepalived/keepalived.conf']).to.include('bond7');
    expect(
      JSON.parse(stdout)
        .nodes.slice(0, 2)
        .map(({ assumed }) => 'addresses' in assumed),
    ).to.eql([false, true]);
  });

  it('takes back the facts that it assumed', async () => {
    const { nodes } = JSON.parse((await render('--json')).stdout);
    const facts = JSON.stringify(Object.fromEntries(nodes.map(({ name, assumed }) => [name, assumed])));
    const { tree, stdout, stderr } = await render('--facts facts.json', { 'facts.json': facts });
    expect(tree, stderr).to.eql(whole.tree);
    expect(stdout).not.to.include('Assumed');
  });

  it('refuses misspelt facts and selectors before it writes', async () => {
    const facts = await render('--facts f.yaml', { 'f.yaml': 'lb1: {}\nlb-2: { adresses: [] }' });
    expect(facts.stderr).to.match(/f\.yaml:1:1.*"lb-1".*f\.yaml:2:9.*"addresses"/s);
    expect(facts).to.deep.include({ exitCode: 2, tree: {} });
    expect(await render('--hosts wrokers')).to.deep.include({ exitCode: 2, tree: {} });
  });

  it('keeps files that it did not write, and warns about them', async () => {
    const { tree, stderr } = await render('', { 'out/w-1/etc/old.conf': 'old' });
    expect(tree['w-1/etc/old.conf']).to.equal('old');
    expect(stderr).to.match(/w-1: .*did not write: \/etc\/old\.conf/);
  });

  it('says when --out cannot be written', async () => {
    const cwd = scratchFolder({ 'inventory.yaml': inventory });
    writeFileSync(join(cwd, 'out'), '');
    const { stderr, exitCode } = await offline('render --out out', { cwd });
    expect(stderr).to.include('--out: cannot write');
    expect(exitCode).to.equal(2);
  });
});
