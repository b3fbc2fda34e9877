import { expect } from 'chai';
import { packagePath } from '../../lib/package-files.ts';
import { shippedPlaybooks } from '../../lib/playbook/read/shipped.ts';
import { secretsNeeded } from '../../lib/playbook/runner/needs.ts';
import { scheduleOf } from '../../lib/playbook/runner/schedule.ts';
import { blocksOf } from '../docs/pages.ts';
import { desiredOn, NODES, objections, onAll, rendered, requestFor, sequenceOf, writing } from './support.ts';

const at = (path, more = {}) => ({ file: { path, content: '' }, ...more });
const pathsOn = async (playbook, options?) => Object.keys((await rendered(playbook, options))['w-1']);

describe('variables', () => {
  const layers = ['defaults', 'inventory', 'role', 'node', 'playbook', 'play', 'step', 'flag'];
  for (const [index, winner] of layers.entries()) {
    it(`of the ${winner} outrank those before`, async () => {
      const set = (layer) => (layers.indexOf(layer) <= index ? { v: layer } : {});
      const plays = [{ hosts: 'w-1', vars: set('play'), tasks: [writing('{{ v }}', { vars: set('step') })] }];
      const inventory = {
        vars: set('inventory'),
        roleVars: { worker: set('role') },
        nodes: [{ ...NODES[1], vars: set('node') }],
      };
      const files = await rendered(
        { defaults: set('defaults'), vars: set('playbook'), plays },
        { inventory, vars: set('flag') },
      );
      expect(files['w-1']['/out']).to.equal(winner);
    });
  }

  it('keep what was typed, but for unquoted booleans and plain numbers', async () => {
    const typed = `- hosts: all
  vars: { mode: 0644, release: 1.10, off: no, word: "no", n: 7, nested: "{{ n + 1 }}" }
  tasks:
    - file: { path: /out, content: "{{ [mode, release, off, word, n, nested] | to_json }}" }
    - file: { path: /plain, content: yes }`;
    expect((await rendered(typed))['w-1']).to.eql({ '/out': '["0644","1.10",false,"no",7,8]', '/plain': 'yes' });
  });

  it('drive conditions and loops, node by node', async () => {
    const step = {
      file: { path: '/{{ item.name }}', content: '{{ node.address }}' },
      loop: '{{ all }}',
      when: ['"worker" in group_names', 'item.on'],
    };
    const skipped = at('/{{ item }}', { loop: '{{ none_such }}', when: 'none_such is defined' });
    const files = await rendered(onAll(step, skipped), {
      vars: {
        all: [
          { name: 'a', on: true },
          { name: 'b', on: 'false' },
        ],
      },
    });
    expect(files).to.eql({ 'cp-1': {}, 'w-1': { '/a': '192.0.2.16' }, 'w-2': { '/a': '192.0.2.17' } });
  });

  it("include Ansible's common ones, and fail no assertion by a fact that was only assumed", async () => {
    const steps = onAll(
      { assert: 'facts.memory_mb > 999999' },
      { template: { src: 'a.j2', dest: '/etc/' }, when: "ansible_os_family == 'Debian'" },
    );
    const files = { 'templates/a.j2': '{{ ansible_facts["hostname"] }} {{ ansible_host }}\r\n' };
    expect((await rendered(steps, { files }))['w-1']).to.eql({ '/etc/a.j2': 'w-1 192.0.2.16\n' });
  });

  it('that are secret leave a placeholder in what is rendered, even through a filter', async () => {
    const inventory = { secretVars: { token: { env: 'A' } } };
    expect((await rendered(onAll(writing('{{ token | b64encode }}')), { inventory }))['w-1']['/out']).to.include(
      'SECRET.secretVars.token',
    );
  });

  it('that are secret are resolved only when a step may read them', async () => {
    const inventory = { secretVars: { used: { env: 'A' }, idle: { env: 'B' } } };
    const request = await requestFor(onAll(writing('{{ used }}')), { inventory });
    expect(secretsNeeded(scheduleOf(request)).map(({ name }) => name)).to.eql(['secretVars.used']);
  });
});

describe('imports and tags', () => {
  const files = {
    'sub/base.yaml': { defaults: { v: 'own' }, plays: onAll(writing('{{ v }}'), at('/a', { tags: 'a' })) },
  };
  const main = [
    { import_playbook: 'sub/base.yaml', vars: { v: 'given' }, tags: 'base' },
    ...onAll(at('/b', { tags: ['b'] }), at('/always', { tags: 'always' }), at('/never', { tags: ['never', 'rare'] })),
  ];
  const cases: [object, string[]][] = [
    [{}, ['/out', '/a', '/b', '/always']],
    [{ tags: ['base'] }, ['/out', '/a', '/always']],
    [{ tags: ['base', 'rare'], skipTags: ['a', 'always'] }, ['/out', '/never']],
  ];
  for (const [choice, paths] of cases)
    it(`select ${JSON.stringify(choice)}`, async () => expect(await pathsOn(main, { files, ...choice })).to.eql(paths));

  it("pass variables down, and leave a step with its own file's name", async () => {
    expect((await rendered(main, { files }))['w-1']['/out']).to.equal('given');
    const request = await requestFor(main, { files });
    expect(desiredOn(request, request.hosts[0]).owners).to.eql(['playbook sub/base.yaml', 'playbook p.yaml']);
  });

  it("reach the shipped site.yaml, whose tasks' names are tags", async () => {
    const inventory = { proxy: { http: 'http://proxy.example.test:3128' }, cluster: { nodeCIDRs: ['192.0.2.0/24'] } };
    const both = [{ import_playbook: 'site.yaml' }, ...onAll(at('/b'))];
    expect(await pathsOn(both, { inventory })).to.include.members(['/etc/provision/proxy.env', '/b']);
    expect(await pathsOn(both, { inventory, skipTags: ['proxy'] })).to.eql(['/b']);
  });

  it('keep the shipped rollout groups, but for those of the same name', async () => {
    const { playbook } = await requestFor({
      rollout: [{ name: 'balancers', hosts: 'balancer', width: 2 }],
      plays: onAll(at('/a')),
    });
    const widths = Object.fromEntries(playbook.rollout.map(({ name, width }) => [name, width]));
    expect(widths).to.include({ balancers: 2, 'control planes': 1 });
  });

  it("are followed from the inventory's `playbook`", async () => {
    expect(await pathsOn(onAll(at('/a')), { inventory: { playbook: 'p.yaml' }, playbook: undefined })).to.eql(['/a']);
  });
});

describe('the order of steps', () => {
  const phases = async (...steps) =>
    (await sequenceOf([{ hosts: 'w-1', tasks: steps }]))
      .map((names) => names.join(' ').replaceAll('w-1 ', ''))
      .join(' | ');
  const service = { service: { name: 's', state: 'started' } };

  it('puts files, their service and its wait in one segment', async () =>
    expect(await phases({ directory: '/d' }, at('/d/a'), service, { wait_for: { path: '/w' } })).to.equal(
      '/d /d/a s /w',
    ));
  it('looks again after packages and users', async () =>
    expect(await phases(at('/a'), { package: ['p', 'q'] }, service, { user: 'u' }, at('/b'))).to.equal(
      '/a p q | s u | /b',
    ));
  it('lets a guard see all that came before', async () =>
    expect(
      await phases(at('/a'), { command: 'x' }, { command: 'x' }, { command: { cmd: 'y', creates: '/y' } }),
    ).to.equal('/a x | y'));
  it('gives a reboot a segment of its own', async () =>
    expect(await phases({ command: 'x' }, { reboot: { hooks: false } }, { command: 'y' })).to.equal(
      'x | the node | y',
    ));

  it('holds across nodes between plays and between batches', async () => {
    const plays = [
      { hosts: 'workers', tasks: [at('/a')] },
      { hosts: 'all', serial: [1, '100%'], tasks: [{ command: 'x' }, at('/b')] },
    ];
    expect(await sequenceOf(plays)).to.eql([
      ['w-1 /a', 'w-2 /a'],
      ['cp-1 x'],
      ['cp-1 /b'],
      ['w-1 x', 'w-2 x'],
      ['w-1 /b', 'w-2 /b'],
    ]);
  });
});

describe('a mistake in a playbook', () => {
  const step = (typed) => `- hosts: all\n  tasks:\n    - ${typed}\n`;
  const cases = {
    'flie: { path: /a }': /p\.yaml:3:7: .*unknown key Did you mean "file"/,
    'file: { path: /a, contnet: x }': /p\.yaml:3:\d+: .*contnet: unknown key Did you mean "content"/,
    '{ file: { path: /a }, content: x }': /Indent it under "file"/,
    'file: { path: a, content: x }': /p\.yaml:3:21: .*expected an absolute path, found "a"/,
    'file: { path: /a, content: x, mode: 999 }': /expected a mode in octal/,
    'file: { path: /a, content: "{{ vaule | upper }}" }': /p\.yaml:3:34: .*"vaule" is undefined Did you mean "value"/,
    'file: { path: /a, content: "{{ facts.os.nmae }}" }': /"facts.os.nmae" is undefined Choose from: id, family/,
    'file: { path: /a, content: "{{ loop_a }}" }': /loop_a needs loop_b needs loop_a/,
    'file: { path: /a, content: "{% if %}" }': /p\.yaml:3:34: .*syntax error/,
    'file: { path: "/etc/{{ empty }}", state: absent }': /the system needs \/etc/,
    'file: { path: /a, src: none }': /cannot read none: no such file/,
    'file: path=/a state=absent': /expected a mapping/,
    'template: { src: t.j2, dest: /a }': /^t\.j2:2: "missing" is undefined/,
    '{ command: x, when: nope == 1 }': /when: "nope" is undefined/,
    '{ command: x, when: "a b" }': /when: syntax error/,
    '{ command: x, loop: "{{ value }}" }': /loop: expected a list/,
    '{ command: x, become_user: r }': /become_user: unknown key Every step runs as root/,
    '{ command: x, notify: nothing }': /there is no handler "nothing"/,
    '{ command: x, package: y }': /a step does one thing/,
    '{ command: x, validate: "y %s" }': /writes no file to validate/,
    'block: [{ comand: x }]': /block\[0\].comand: unknown key Did you mean "command"/,
    'line: { path: /a, regexp: "(", line: x }': /expected a regular expression/,
    'package: { name: --force }': /expected the name of a package/,
    'package: { name: x, state: newest }': /expected one of present, absent, latest/,
    'package: { name: x, state: latest, version: 1.2 }': /a version contradicts "state: latest"/,
    'package: { name: "*" }': /Give it alone, and with `state: latest`/,
    'package: { name: x, exclude: y }': /this is for upgrades only/,
    'user: { name: root, state: absent }': /provision itself needs the user root/,
    'wait-for: { port: 1, path: /a }': /expected one of "port"/,
    'reboot:': /cp-1 is a Kubernetes node.*`hooks: false`/,
    haproxi: /there is no task "haproxi" Did you mean "haproxy"/,
    './none.ts': /none\.ts: cannot be read/,
  };
  const options = {
    vars: { value: 1, empty: '', loop_a: '{{ loop_b }}', loop_b: '{{ loop_a }}' },
    files: { 't.j2': 'a\n{{ missing }}' },
  };
  for (const [typed, expected] of Object.entries(cases))
    it(`is named: ${typed}`, async () => expect(await objections(step(typed), options)).to.match(expected));

  it('is reported with all the others, in all files', async () => {
    const main = [{ import_playbook: 'q.yaml' }, { hosts: 'wrokers', tasks: [{ flie: {} }] }, { tasks: ['proxy'] }];
    const lines = await objections(main, { files: { 'q.yaml': [{ import_playbook: 'p.yaml' }] } });
    expect(lines).to.match(/"wrokers" matches no node.*\n.*flie.*\n.*hosts: missing.*\nq\.yaml.*imports itself/);
  });

  it('is also a tag that nothing has, two blocks with one marker, and `serial` around the balancers', async () => {
    expect(await objections(onAll(at('/a', { tags: 'swap' })), { skipTags: ['swop'] })).to.include(
      'Did you mean "swap"',
    );
    const blocks = ['x', 'y'].map((content) => ({ block: { path: '/a', content } }));
    expect(await objections(onAll(...blocks))).to.include('two blocks in /a have the same marker');
    expect(await objections([{ hosts: 'all', serial: 1, tasks: ['haproxy'] }])).to.include('an order of its own');
  });
});

describe('the playbooks that are shown or shipped', () => {
  const shown = ['docs/playbooks.md', 'docs/steps.md', 'docs/rollouts.md']
    .flatMap(blocksOf)
    .filter(({ body }) => /^plays:/m.test(body));
  it('in the manual are valid', async () => {
    expect(shown).to.have.length.above(5);
    for (const { body } of shown) expect(await objections(body)).to.equal('');
  });

  for (const name of shippedPlaybooks()) {
    it(`include a valid ${name}`, async () => {
      const options = { vars: { new_ca: packagePath('inventory/certs/example-root.pem') } };
      expect(await objections([{ import_playbook: name }], options)).to.equal('');
    });
  }
});
