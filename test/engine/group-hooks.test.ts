// The hooks, gates, pauses and windows of rollout groups. The nodes and this machine write to one log.
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { formatText } from '../../lib/cli/output.ts';
import { planLines } from '../../lib/cli/views/plan.ts';
import { NodeError } from '../../lib/errors.ts';
import { scratchFolder } from '../support/scratch.ts';
import { describeOnScratch, errorsOf, scratchCluster } from './support/scratch-cluster.ts';

const PENDING = '/var/lib/provision/pending-hooks.json';
const IDLE = [{ file: { path: '/srv/x', state: 'absent' } }];
const SUNDAY_NOON = () => new Date('2026-03-29T12:00Z');

describeOnScratch('a rollout group', () => {
  let cluster, log, hooks;
  const logged = () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []);
  const playbook = (group, content = 'new') => ({
    rollout: [{ name: 'mine', hosts: 'all', width: 1, ...group }],
    plays: [
      {
        hosts: 'all',
        tasks: [{ copy: { dest: '/srv/app.conf', content }, notify: 'app' }],
        handlers: [{ name: 'app', service: { name: 'app', state: 'restarted' } }],
      },
    ],
  });
  const apply = (group, flags?, content?) => cluster.apply(playbook(group, content), flags);
  const contents = () => Object.values(cluster.nodes).map((node) => node.read('/srv/app.conf'));
  const succeeded = (report) => (expect(errorsOf(report)).to.equal(''), report);
  /** The controller loses the node right after its `before` hook. */
  const diesDrained = async (flags = {}) => {
    const { a } = cluster.nodes;
    const open = a.openShell.bind(a);
    a.openShell = async () => {
      const shell = await open();
      const run = (...args) => (existsSync(log) ? Promise.reject(new NodeError('lost')) : shell.run(...args));
      return { run, close: () => shell.close() };
    };
    expect(errorsOf(await apply(hooks, flags))).to.include('lost');
    a.openShell = open;
    expect(logged()).to.eql(['before a']);
  };

  beforeEach(async () => {
    process.env.XDG_STATE_HOME = scratchFolder();
    cluster = await scratchCluster(['a', 'b'], { isQuick: true });
    log = join(cluster.shared, 'log');
    const say = (word) => `echo {{ word | default('${word}') }} {{ node.name }} >>${log}`;
    hooks = { delegateTo: 'localhost', before: say('before'), after: say('after') };
    for (const [name, node] of Object.entries(cluster.nodes)) {
      node.write(
        '/usr/local/sbin/systemctl',
        readFileSync(new URL('../playbook/systemctl.sh', import.meta.url)),
        0o755,
      );
      for (const path of ['/srv/app.conf', '/run/app']) node.write(path, 'old');
      node.write('/srv/name', name);
    }
  });
  afterEach(() => {
    cluster.stop();
    delete process.env.XDG_STATE_HOME;
  });
  const turn = (name) => [`before ${name}`, `${name} stop app`, `${name} start app`, `after ${name}`];

  it('runs its gate before each wave and its hooks around each turn, and shows that in the plan', async () => {
    const group = { ...hooks, gate: `echo gate $PROVISION_WAVE >>${log}`, pause: 1, window: { days: ['sun'] } };
    const plan = await apply(group, { dryRun: true, clock: SUNDAY_NOON });
    expect(logged()).to.eql([]);
    const text = planLines(plan)
      .map((line) => formatText(line))
      .join('\n')
      .replaceAll(log, 'LOG');
    expect(text.slice(text.indexOf('  wave 1'), text.indexOf('\n\n')).split('\n')).to.eql([
      '  wave 1   a: restart app.service',
      '             before: echo before a >>LOG (on localhost)',
      '             after: echo after a >>LOG (on localhost)',
      '  pause    1 s',
      '  window   sun 00:00 to 24:00, UTC',
      '  gate     echo gate $PROVISION_WAVE >>LOG (on localhost)',
      '  wave 2   b: restart app.service',
      '             before: echo before b >>LOG (on localhost)',
      '             after: echo after b >>LOG (on localhost)',
    ]);
    const titles = [];
    succeeded(await apply(group, { clock: SUNDAY_NOON, emit: ({ title }) => titles.push(title) }));
    expect(logged()).to.eql(['gate a', ...turn('a'), 'gate b', ...turn('b')]);
    expect(titles.filter((title) => /^(Wave|Pause)/.test(title))).to.eql(['Wave 1/2', 'Pause for 1 s', 'Wave 2/2']);
    expect(cluster.nodes.a.read(PENDING)).to.equal(undefined);
    rmSync(log);
    expect((await apply(group)).changed).to.equal(false);
    expect(logged()).to.eql([]);
  });

  it('runs them on the node itself or on a peer, and not for a change that disturbs nothing', async () => {
    const before = 'echo "$(cat /srv/name) for $PROVISION_NODE" >>/mnt/log';
    const quiet = {
      ...playbook({ before }),
      plays: [{ hosts: 'all', tasks: [{ copy: { dest: '/srv/x', content: '' } }] }],
    };
    succeeded(await cluster.apply(quiet));
    succeeded(await apply({ before, width: 2 }, { hosts: ['a'] }));
    succeeded(await apply({ before, width: 2, delegateTo: 'all' }, { hosts: ['b'] }));
    expect(logged().filter((line) => line.includes(' for '))).to.eql(['a for a', 'a for b']);
  });

  for (const [what, group, message] of [
    ['gate', { gate: 'echo two alerts; false' }, /the gate of "mine" is closed.*\ntwo alerts/],
    [
      'window',
      { window: { from: '22:00', to: '04:00' } },
      /it is sun 12:00, and not 22:00 to 04:00, UTC\n.*--ignore-window/,
    ],
  ] as const) {
    it(`changes nothing at a closed ${what}, not even in an earlier phase`, async () => {
      const whole = playbook({ ...hooks, ...group });
      whole.plays.unshift({ hosts: 'all', tasks: [{ command: 'touch /srv/early' }] });
      expect(errorsOf(await cluster.apply(whole, { clock: SUNDAY_NOON }))).to.match(message);
      expect([logged(), contents(), cluster.nodes.a.read('/srv/early')]).to.eql([[], ['old', 'old'], undefined]);
    });
  }

  it('stops between two waves when the gate or the window closes', async () => {
    const report = await apply({ ...hooks, gate: `! grep -qs after ${log}` });
    expect(report.nodes.map(({ status }) => status)).to.eql(['changed', 'not-reached']);
    rmSync(log);
    const clock = () => new Date(existsSync(log) ? '2026-03-29T13:00Z' : '2026-03-29T12:59Z');
    const window = { to: '13:00' };
    expect(errorsOf(await apply({ window }, { clock }, 'newer'))).to.include('is closed');
    expect(contents()).to.eql(['newer', 'old']);
    succeeded(await apply({ window }, { clock, ignoreWindow: true }, 'newer'));
  });

  it('asks after the first wave, and stops there without a yes', async () => {
    expect(errorsOf(await apply({ confirm: true }))).to.include('With --yes');
    expect(contents()).to.eql(['new', 'old']);
    const seen = [];
    succeeded(await apply({ confirm: true }, { confirm: async () => seen.push(contents()) > 0 }, 'newer'));
    expect(seen).to.eql([['newer', 'old']]);
  });

  it('leaves a node alone whose `before` fails, and runs `after` for that and for a change that is undone', async () => {
    expect(errorsOf(await apply({ ...hooks, before: 'echo no budget; false' }))).to.include('no budget');
    expect([logged(), contents()]).to.eql([['after a'], ['old', 'old']]);
    rmSync(log);
    expect((await apply(hooks, {}, 'broken')).nodes[0].status).to.equal('rolled-back');
    expect([logged().at(-1), contents()]).to.eql(['after a', ['old', 'old']]);
  });

  it('has any later run finish the `after` of one that died, also through a closed window', async () => {
    await diesDrained({ vars: { word: 'before' } });
    const other = { ...playbook({ name: 'other', window: { to: '01:00' } }) };
    other.plays[0].hosts = 'b';
    const flags = { clock: SUNDAY_NOON };
    const { nodes } = await cluster.apply(other, { ...flags, dryRun: true });
    expect(nodes[0].changes[0].summary).to.include('pending from an earlier run');
    const report = await cluster.apply(other, flags);
    expect([logged(), report.nodes[0].status]).to.eql([['before a', 'before a'], 'changed']);
    expect((await cluster.apply(IDLE, { dryRun: true })).changed).to.equal(false);
  });

  it('runs no text from a node elsewhere, but its own `after` of the same name', async () => {
    await diesDrained();
    const { a } = cluster.nodes;
    a.write(PENDING, a.read(PENDING).replaceAll('echo after', 'echo forged'));
    const { warnings } = succeeded(await cluster.apply(IDLE));
    expect([warnings[0].message, logged()]).to.eql([
      'the `after` hook of "mine" is pending, and only its own playbook or machine can run it. Run again: a test',
      ['before a'],
    ]);
    succeeded(await apply(hooks));
    expect(logged()).to.eql(['before a', ...turn('a'), ...turn('b')]);
    expect(a.read(PENDING)).to.equal(undefined);
  });

  it('keeps an `after` that fails for the next run, and says so of a damaged record', async () => {
    expect(errorsOf(await apply({ after: 'false' }))).to.include('The next run does "false"');
    succeeded(await apply(hooks));
    expect(logged().slice(2)).to.eql(['after a', ...turn('b')]);
    cluster.nodes.a.write(PENDING, '{');
    expect(succeeded(await apply(hooks)).warnings[0].message).to.include('is damaged');
  });

  it('is rolled back only under its hooks, and then waits for no gate', async () => {
    succeeded(await apply(hooks));
    rmSync(log);
    expect(errorsOf(await cluster.rollback())).to.include('Name the playbook of that run with --playbook');
    const file = join(scratchFolder(), 'play.yaml');
    writeFileSync(file, JSON.stringify(playbook({ ...hooks, gate: 'false', confirm: true })));
    succeeded(await cluster.rollback(undefined, { choice: { playbook: file } }));
    expect([logged(), contents()]).to.eql([
      [...turn('a'), ...turn('b')],
      ['old', 'old'],
    ]);
  });

  it('outdates a saved plan when a hook changes', async () => {
    const { seals } = await apply(hooks, { dryRun: true, review: { salt: 's' } });
    const review = { salt: 's', seals };
    expect(errorsOf(await apply({ ...hooks, before: 'true' }, { review }))).to.include('out of date');
    succeeded(await apply(hooks, { review }));
  });

  it('refuses a mistake before it connects', async () => {
    const inventory = { secretVars: { token: { env: 'HOME' } } };
    for (const [group, message] of [
      [{ before: 'drain {{ nod.name }}' }, /rollout\[0\]\.before.*nod/s],
      [{ after: 'call {{ token }}' }, /this holds a secret/],
      [{ gate: 'true', delegateTo: 'nobody' }, /delegateTo.*nobody/s],
      [{ gate: 'true', source: 'none.sh' }, /there is no none.sh/],
      [{ delegateTo: 'localhost' }, /the group has no command/],
      [{ window: { timezone: 'Berlin' } }, /there is no time zone/],
      [{ window: { from: '25:00' } }, /a time such as 22:30/],
    ]) {
      const { problems } = await apply(group, { inventory }).catch((error) => error);
      expect(problems.map(({ place, message: text }) => `${place} ${text}`).join()).to.match(message);
    }
  });
});
