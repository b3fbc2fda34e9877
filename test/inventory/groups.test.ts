import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { selectHosts } from '../../lib/inventory/select.ts';
import { offline } from '../cli/offline.ts';
import { load, problemsOf, warningsOf } from '../support/describe.ts';
import { scratchFolder } from '../support/scratch.ts';

const nodes = [
  { name: 'cp-1', address: '192.0.2.1', roles: ['control-plane'] },
  { name: 'w-1', address: '192.0.2.2', roles: ['worker'], labels: { accel: 'nvidia' } },
  { name: 'w-2', address: '192.0.2.3', roles: ['worker'], vars: { d: 'node' } },
  { name: 'w-3', address: '192.0.2.4', roles: ['worker'], labels: { accel: 'nvidia' }, state: 'absent' },
];
const namesOf = (some) => some.map(({ name }) => name).join(' ');

describe('groups', () => {
  const groups = {
    gpu: { hosts: 'worker&accel=nvidia' },
    back: { hosts: ['w-2', 'w-1', 'cp-1'], vars: { c: 'child', d: 'child' } },
    site: { hosts: ['gpu', 'back'], vars: { b: 'parent', c: 'parent' } },
    rest: { hosts: '!gpu' },
    some: { hosts: ['back&worker', 'cp-1', '!gpu'] },
    workers: { hosts: 'w-2' },
    spare: {},
  };
  const inventory = load({ nodes, groups });

  it('list their members in service as written, parents before children and then by name', () => {
    expect([...inventory.groups].map(([name, members]) => `${name}: ${namesOf(members)}`)).to.eql([
      'rest: cp-1 w-2',
      'site: w-1 w-2 cp-1',
      'some: w-2 cp-1',
      'spare: ',
      'workers: w-2',
      'back: w-2 w-1 cp-1',
      'gpu: w-1',
    ]);
    expect(inventory.nodes[1].groups).to.eql(['site', 'back', 'gpu']);
  });

  it('work in selectors, reach retired nodes, and outrank the other words for a role', () => {
    const select = (selector) => namesOf(selectHosts(selector, inventory.allNodes));
    expect(['gpu', 'site&!rest', 'workers', 'cp-1,spare', 'cp-1,!spare'].map(select)).to.eql([
      'w-1 w-3',
      'w-1 w-3',
      'w-2',
      'cp-1',
      'cp-1',
    ]);
    expect(() => select('gpus')).to.throw('Did you mean "gpu"?');
  });

  it('give plays their hosts and variables', async () => {
    const content = "{{ [a, b, c, d] | join(' ') }}; {{ group_names | join(' ') }}; {{ groups.back | join(' ') }}";
    const cwd = scratchFolder({
      'inventory.yaml': { nodes, groups, vars: { a: 'all', b: 'all' }, roleVars: { worker: { a: 'role', b: 'role' } } },
      'play.yaml': [
        { hosts: 'workers', tasks: [{ copy: { dest: '/srv/seen', content } }] },
        { hosts: 'spare', tasks: [{ copy: { dest: '/srv/seen', content: 'never' } }] },
      ],
    });
    const { exitCode, stderr } = await offline(['render', '--playbook', 'play.yaml', '--out', 'out'], { cwd });
    expect(exitCode, stderr).to.equal(0);
    expect(readFileSync(join(cwd, 'out/w-2/srv/seen'), 'utf8')).to.equal(
      'role parent child node; worker back rest site some workers; w-2 w-1 cp-1',
    );
  });

  it('may wait for a label that no node has yet', () => {
    expect(warningsOf({ nodes, groups: { arm: { hosts: 'cpu=arm' } } }).join()).to.include('"cpu=arm" matches no node');
  });

  const chain = Object.fromEntries(
    Array.from({ length: 70 }, (_, n) => [`g${n}`, n < 69 ? { hosts: `g${n + 1}` } : {}]),
  );
  const MISTAKES: [object, RegExp][] = [
    [{ a: { hosts: 'b' }, b: { hosts: ['w-1', '!a'] } }, /:\d+:\d+: groups.b.hosts\[1\]: .*circle: a names b names a/],
    [{ 'w-1': {} }, /groups.w-1: "w-1" is the name of a node .*nodes\[1\]/],
    [{ etcd: {} }, /groups.etcd: "etcd" is the name of a role .*roleVars.etcd/],
    [{ all: {} }, /always means every node/],
    [{ a: { hosts: 'w-9' } }, /groups.a.hosts\[0\]: "w-9" matches no node/],
    [{ 'a b': {} }, /expected a name of letters/],
    [{ a: ['w-1'] }, /a mapping with "hosts" and "vars"/],
    [{ a: { hosts: [{ name: 'w-1' }] }, b: { hosts: 'a' } }, /groups.a.hosts/],
    [chain, /nested more than 64/],
  ];
  for (const [given, message] of MISTAKES)
    it(`refuse ${JSON.stringify(given).slice(0, 50)}`, () => {
      const problems = problemsOf({ nodes, groups: given });
      expect(problems).to.have.length(1);
      expect(problems[0]).to.match(message);
    });
});
