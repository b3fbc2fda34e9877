import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import fc from 'fast-check';
import { load, problemsOf, warningsOf } from '../support/describe.ts';

const nodes = [
  { name: 'lb-1', address: '192.0.2.11', roles: ['balancer'] },
  { name: 'lb-2', address: '192.0.2.12', roles: ['balancer'] },
  { name: 'cp-1', address: '192.0.2.13', roles: ['control-plane'] },
  { name: 'w-1', address: '192.0.2.16', roles: ['worker'], labels: { zone: 'a' } },
];

describe('loading an inventory', () => {
  it('reports every error in one pass, in the order of the file', () => {
    const problems = problemsOf(
      [
        'ssh: { port: 99999 }',
        'nodes:',
        '  - { name: lb-1, address: 192.0.2.11, roles: [balancer] }',
        '  - { name: lb-1, address: 192.0.2.12, roles: [wroker] }',
        '  - { name: w-1, adress: 192.0.2.13 }',
        '  - { name: w-2, address: 192.0.2.14/24 }',
        '  - { name: w-3 }',
        'vrrpIps:',
        '  - { ip: 192.0.2.250, hosts: [lb1] }',
        '  - 192.0.2.11',
        'proxi: false',
      ].join('\n'),
    );
    expect(problems.map((problem) => problem.replaceAll(/\S*inventory\.yaml:/g, ''))).to.eql([
      '1:14: ssh.port: expected a port from 1 to 65535, found 99999',
      '4:13: nodes[1].name: "lb-1" is used twice Each must be unique; the first is at 3:13: nodes[0].name.',
      '4:48: nodes[1].roles[0]: expected one of control-plane, worker, balancer, etcd, found "wroker" Did you mean "worker"?',
      '5:18: nodes[2].adress: unknown key Did you mean "address"?',
      '6:27: nodes[3].address: expected an IP address such as 192.0.2.11, found "192.0.2.14/24" Leave out the prefix length.',
      '7:5: nodes[4].address: missing; expected an IP address such as 192.0.2.11',
      '9:32: vrrpIps[0].hosts[0]: expected the name of a node, found "lb1" Did you mean "lb-1"?',
      '10:5: vrrpIps[1]: 192.0.2.11 is the address of lb-1 A virtual address must be one that no machine has.',
      '11:1: proxi: unknown key Did you mean "proxy"?',
    ]);
  });

  it('does not report the consequences of an error', () => {
    const broken = [{ ...nodes[0], address: '192.0.2.311' }, ...nodes.slice(2)];
    expect(
      problemsOf({ nodes: broken, vrrpIps: ['192.0.2.250', { ip: '192.0.2.251', hosts: ['lb-1'] }] }),
    ).to.have.length(1);
  });

  for (const section of ['proxy', 'loadBalancer', 'caCertificates', 'vrrpIps', 'registryMirrors']) {
    it(`never takes a blank ${section} for a removal`, () => {
      expect(problemsOf({ nodes, [section]: null }).join()).to.match(
        new RegExp(`${section}: expected .* found nothing`),
      );
    });
  }

  it('tells a section that is left out from one that removes', () => {
    expect(load({ nodes, cluster: null, ssh: null }).vips).to.equal(undefined);
    expect(load({ nodes }).settings.get('proxy')).to.equal(undefined);
    expect(load({ nodes, vrrpIps: [] }).vips).to.eql([]);
    expect(load({ nodes, proxy: false }).settings.get('proxy')).to.equal(false);
  });

  it('reads roles as people spell them, and empty labels', () => {
    const [node] = load(
      'nodes: { name: a, address: 2001:DB8:0::1, roles: [master, Worker, workers], labels: { a: "" } }',
    ).nodes;
    expect(node).to.deep.include({ address: '2001:db8::1', roles: ['control-plane', 'worker'], labels: { a: '' } });
  });

  it("lays a node's SSH settings over the shared ones, and resolves paths", () => {
    const inventory = load({
      ssh: { user: 'ops', identityFile: 'keys/id', knownHosts: '~/hosts', transport: 'openssh' },
      nodes: [{ ...nodes[3], ssh: { user: 'root', host: 'w.example.test' } }, nodes[2]],
    });
    const shared = {
      identityFile: join(dirname(inventory.file), 'keys/id'),
      knownHosts: join(homedir(), 'hosts'),
      transport: 'openssh',
    };
    expect(inventory.nodes.map(({ ssh }) => ssh)).to.eql([
      { ...shared, user: 'root', host: 'w.example.test' },
      { ...shared, user: 'ops', host: '192.0.2.13' },
    ]);
  });

  it('warns when two nodes are one machine to SSH', () => {
    expect(warningsOf({ nodes, ssh: { host: 'a.example.test' } }).join()).to.include('lb-1 and lb-2 at the same host');
  });

  it('gives a VIP to the balancers in service, in order', () => {
    const hostsOf = (given) =>
      load({ nodes: given, vrrpIps: '192.0.2.250' }).vips[0].hosts.map(
        ({ node, priority }) => `${node.name} ${priority}`,
      );
    expect(hostsOf(nodes)).to.eql(['lb-1 250', 'lb-2 249']);
    expect(hostsOf(nodes.with(0, { ...nodes[0], state: 'absent' }))).to.eql(['lb-2 250']);
    expect(problemsOf({ nodes: nodes.slice(2), vrrpIps: ['192.0.2.250'] }).join()).to.include(
      'no node in service can hold',
    );
  });

  it('answers any damage to an inventory with placed errors, never a crash', () => {
    const whole = {
      cluster: { name: 'a', endpoint: 'api.example.test:6443', nodeCIDRs: ['192.0.2.0/24'], podCIDRs: ['10.0.0.0/16'] },
      ssh: { user: 'ops', password: { env: 'A' } },
      nodes,
      proxy: {
        https: 'http://p.example.test:1',
        username: 'u',
        password: 'p',
        noProxy: ['.a'],
        consumers: { apt: false },
      },
      vrrpIps: ['192.0.2.250', { ip: '192.0.2.251', hosts: ['lb-1', { name: 'lb-2', priority: 3 }], password: 'abc' }],
      loadBalancer: {
        frontends: { x: { port: 1, to: 'worker', allow: ['192.0.2.0/24'] } },
        stats: { port: 2 },
        raw: { global: ['a'] },
      },
      registryMirrors: { 'docker.io': { url: 'https://m.example.test' } },
    };
    const pathsIn = (value) =>
      typeof value === 'object'
        ? Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((path) => [key, ...path])])
        : [];
    const junk = fc.constantFrom(
      undefined,
      null,
      '',
      'x',
      -1,
      false,
      true,
      [],
      [null],
      [[]],
      {},
      { constructor: 1 },
      '::',
    );
    expect(problemsOf(whole)).to.eql([]);
    fc.assert(
      fc.property(
        fc.array(fc.tuple(fc.constantFrom(...pathsIn(whole)), junk), { minLength: 1, maxLength: 4 }),
        (edits) => {
          const damaged = structuredClone(whole);
          for (const [path, value] of edits.toSorted(([a], [b]) => b.length - a.length))
            path.slice(0, -1).reduce((parent, key) => parent[key], damaged)[path.at(-1)] = structuredClone(value);
          for (const problem of problemsOf(damaged)) expect(problem).to.match(/^inventory\.yaml:\d+:\d+: /);
        },
      ),
      { numRuns: 300 },
    );
  });
});
