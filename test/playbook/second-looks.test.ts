import { expect } from 'chai';
import { refuseUnmet } from '../../lib/engine/plan/compare.ts';
import { phaser } from '../../lib/engine/plan/phases.ts';
import { resourcesFor } from '../../lib/engine/plan/resources.ts';
import { emptyState } from '../../lib/engine/state/state.ts';
import { reviewSteps } from '../../lib/playbook/runner/unknowns.ts';
import { desiredOn, requestFor } from './support.ts';

const onDisk = (content, mode = 0o644) => ({ content: Buffer.from(content), mode, owner: 'root', group: 'root' });
const edit = (path, before, after) => ({
  action: before === undefined ? 'create' : 'update',
  operations: [{ type: 'edit', path, observed: before && onDisk(before), edit: () => onDisk(after) }],
});
const does = (action, more = {}) => ({ action, operations: [{ type: 'step' }], ...more });
const opaque = (action) => does(action, { opaque: true });

async function resourcesOf(tasks, { handlers = [], inventory = {} } = {}) {
  const request = await requestFor([{ hosts: 'w-1', handlers, tasks }], { inventory });
  return resourcesFor(desiredOn(request, request.hosts[1]), emptyState(), false);
}

/** The plan's phases, given the differences by position. "?" marks what is looked at again. */
async function phasesOf(tasks, found, options?) {
  const items = await resourcesOf(tasks, options);
  const differences = new Map(found.flatMap((difference, index) => (difference ? [[items[index], difference]] : [])));
  const comparison = { resources: items, differences, unknown: new Set() };
  reviewSteps(comparison);
  refuseUnmet(comparison);
  const unknown = [...comparison.unknown];
  const phaseOf = phaser([...differences.keys()], unknown);
  const phases = [];
  for (const item of items.filter((one) => differences.has(one) || unknown.includes(one)))
    (phases[phaseOf(item)] ??= []).push(`${unknown.includes(item) ? '?' : ''}${item.name}`);
  return phases.map((names) => names.join(' ')).join(' | ');
}

const present = (name) => ({ package: name });
const absent = (name) => ({ package: { name, state: 'absent' } });
const file = (path, more = {}) => ({ file: { path, content: 'x' }, ...more });
const unit = (name, keys) => ({ service: { name, ...keys } });
const sysctl = (name) => ({ sysctl: { name, value: 1 } });
const UNIT = '/etc/systemd/system/a.service';

describe('a step that looks right', () => {
  const CASES = {
    'a package that an install may pull in': [
      [present('a'), absent('b'), absent('c')],
      [opaque('install')],
      'a | ?b ?c',
    ],
    'a package that a removal may take': [[absent('a'), present('b')], [opaque('remove')], 'a | ?b'],
    'packages that go the same way': [[present('a'), present('b')], [opaque('install')], 'a'],
    'a package after a command': [[{ command: 'x' }, present('a')], [opaque('run')], 'x | ?a'],
    'the same package again after a command': [
      [present('a'), { command: 'x' }, present('a')],
      [undefined, opaque('run')],
      'x | ?a',
    ],
    'a file after a command that may yet run': [
      [file('/a'), { command: { cmd: 'x', unless: 'y' } }, file('/b')],
      [edit('/a', 'a', 'x')],
      '/a | ?x | ?/b',
    ],
    'a unit that another may start': [
      [unit('a', { state: 'started' }), unit('b', { state: 'stopped' })],
      [does('start')],
      'a | ?b',
    ],
    'a unit whose install section changes': [
      [file(UNIT), unit('a', { enabled: true })],
      [edit(UNIT, 'x', 'Also=b.socket')],
      `${UNIT} | ?a`,
    ],
    'a unit whose file changes otherwise': [[file(UNIT), unit('a', { enabled: true })], [edit(UNIT, 'x', 'y')], UNIT],
    'a line that an earlier one removes': [
      [
        { line: { path: '/a', regexp: '^server', state: 'absent' } },
        ...['server 1', 'other'].map((line) => ({ line: { path: '/a', line } })),
      ],
      [edit('/a', 'server 1\nother\n', 'other\n')],
      '/a | ?/a',
    ],
    'a file behind a link': [
      [{ link: { path: '/a', src: '/b' } }, file('/a/c'), file('/ab')],
      [does('update')],
      '/a | ?/a/c',
    ],
    'a file in a folder that gets another mode': [
      [{ directory: { path: '/a', mode: '0700' } }, file('/a/c')],
      [does('update')],
      '/a',
    ],
    'other removals': [
      ['/a', '/b'].map((path) => ({ file: { path, state: 'absent' } })),
      [undefined, opaque('remove')],
      '/a',
    ],
    "a file in a new user's home": [
      [{ user: 'u' }, file('/home/u/.bashrc'), file('/b')],
      [does('create')],
      'u | ?/home/u/.bashrc',
    ],
    'a setting that the kernel resets': [
      ['net.ipv4.ip_forward', 'net.ipv4.conf.all.accept_redirects', 'net.core.somaxconn'].map(sysctl),
      [does('set')],
      'net.ipv4.ip_forward | ?net.ipv4.conf.all.accept_redirects',
    ],
    'a setting after an edit of sysctl.conf': [
      [file('/etc/sysctl.conf'), sysctl('a.b')],
      [edit('/etc/sysctl.conf', 'a', 'b')],
      '/etc/sysctl.conf | ?a.b',
    ],
    'a module that another may load': [
      [{ modprobe: 'a' }, { modprobe: { name: 'b', state: 'absent' } }],
      [undefined, does('load')],
      'a | ?b',
    ],
  };
  for (const [title, [tasks, found, phases]] of Object.entries(CASES)) {
    it(`is ${phases.includes('?') ? '' : 'not '}looked at again: ${title}`, async () => {
      expect(await phasesOf(tasks, found)).to.equal(phases);
      expect(await phasesOf(tasks, [])).to.equal('');
    });
  }

  it('is looked at again after a handler that runs a command, and steps with changes stay together', async () => {
    const tasks = [file('/a', { notify: 'h' }), file('/b', { notify: 'h' }), file('/c'), file('/d')];
    const found = [edit('/a', 'a', 'x'), undefined, undefined, edit('/d', 'd', 'x')];
    expect(await phasesOf(tasks, found, { handlers: [{ name: 'h', command: 'x' }] })).to.equal('/a /d | ?/c');
  });
});

describe('a step with a change', () => {
  it("shares the transaction of its new unit's file", async () => {
    const tasks = [file(UNIT), unit('a', { state: 'started', enabled: true })];
    const found = [edit(UNIT, undefined, 'WantedBy=b'), does('start', { unmet: new Error('no unit') })];
    expect(await phasesOf(tasks, found)).to.equal(`${UNIT} a`);
  });

  it('waits for a change of mode that its write would undo', async () => {
    const tasks = [{ file: { path: '/a', mode: '0600' } }, { line: { path: '/a', line: 'x' } }];
    expect(await phasesOf(tasks, [does('update'), edit('/a', 'a', 'x')])).to.equal('/a | /a');
  });
});

describe('a step on a file that every user can read', () => {
  const inventory = { secretVars: { token: { env: 'TOKEN' } }, vars: { carried: 'key={{ token }}' } };
  /** For each round: "refused", or the mode that the file gets. */
  async function outcomes(step, mode = '644') {
    const items = await resourcesOf([step], { inventory });
    return items.map((planned) => {
      const look = planned.look(emptyState());
      const { unmet, operations } = look.parse(look.scripts.map(() => Buffer.from(`${mode} 0 0 root root\nold\n`)));
      return unmet ? 'refused' : operations.at(-1).edit(operations.at(-1).observed).mode.toString(8);
    });
  }

  for (const [kind, key] of Object.entries({ line: 'line', block: 'content', file: 'content' })) {
    const step = (text, more = {}) => ({ [kind]: { path: '/a', [key]: text, ...more } });

    it(`${kind} is refused with a secret, however that gets there`, async () => {
      for (const text of ['{{ token }}', '{{ token | b64encode }}', '{{ carried }}'])
        expect(await outcomes(step(text))).to.eql(['refused']);
      const loop = [
        { path: '/a', text: 'plain' },
        { path: '/b', text: '{{ token }}' },
      ];
      expect(await outcomes({ ...step('{{ item.text }}', { path: '{{ item.path }}' }), loop })).to.eql([
        '644',
        'refused',
      ]);
    });

    it(`${kind} goes ahead with a mode, in a closed file, or when only its condition reads the secret`, async () => {
      expect(await outcomes(step('{{ token }}', { mode: '0640' }))).to.eql(['640']);
      expect(await outcomes(step('{{ token }}'), '640')).to.eql(['640']);
      expect(await outcomes({ ...step('plain'), when: "token == 'hunter2'" })).to.eql(['644']);
      expect(await outcomes(step('plain', { mode: '0600' }))).to.eql([kind === 'file' ? '600' : '644']);
    });
  }

  it('is refused before anything changes, unless an earlier step may close the file', async () => {
    const secret = { line: { path: '/a', line: '{{ token }}' } };
    const look = (await resourcesOf([secret], { inventory }))[0].look(emptyState());
    const refusal = look.parse(look.scripts.map(() => Buffer.from('644 0 0 root root\n')));
    const after = (step, change) =>
      phasesOf([step, secret], [change, refusal], { inventory }).catch(({ message }) => message);
    expect(await after(unit('b', { state: 'started' }), does('start'))).to.include('which every user can read');
    expect(await after({ command: 'chmod' }, opaque('run'))).to.equal('chmod | /a');
  });

  it('is none when a sysctl has a secret value', async () => {
    const [{ resource }] = await resourcesOf(
      [{ sysctl: { name: 'net.ipv4.tcp_fastopen_key', value: '{{ token }}' } }],
      { inventory },
    );
    expect(resource.rendered.mode).to.equal(0o600);
  });
});
