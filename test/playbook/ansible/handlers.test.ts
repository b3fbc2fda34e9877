import { existsSync, readFileSync, rmSync } from 'node:fs';
import { expect } from 'chai';
import { changesOf, describeOnScratch, errorsOf, onScratchNodes, printed } from './support.ts';

const say = (msg, more = {}) => ({ debug: { msg }, ...more });
const configure = (content, notify = 'restart app') => ({ copy: { dest: '/srv/app.conf', content }, notify });
const RESTART = { name: 'restart app', service: 'name=app state=restarted' };

describeOnScratch("Ansible's handlers", () => {
  const test = onScratchNodes();

  it('run once, at a flush, in the order of their definition, and only after a change', async () => {
    const handlers = [
      say('first', { name: 'debug', listen: 'topic' }),
      { name: 'chain', command: 'true', notify: 'last' },
      { name: 'last', shell: 'echo last >>/srv/log' },
      { name: 'idle', shell: 'echo idle >>/srv/log' },
    ];
    const tasks = [
      configure('a', ['chain', 'topic', 'chain']),
      say('before'),
      { meta: 'flush_handlers' },
      say('after'),
      { file: 'path=/srv state=directory', notify: 'idle' },
    ];
    expect(printed(await test.apply([{ hosts: 'all', handlers, tasks }]))).to.eql(['before', 'first', 'after']);
    expect((await test.apply([{ hosts: 'all', handlers, tasks }])).changed).to.equal(false);
    expect(test.node.read('/srv/log')).to.equal('last\n');
  });

  it('do not run for a command whose failure is ignored', async () => {
    const tasks = [{ command: 'false', ignore_errors: true, notify: 'log' }];
    await test.apply([{ hosts: 'all', handlers: [{ name: 'log', command: 'touch /srv/log' }], tasks }]);
    expect(test.node.read('/srv/log')).to.equal(undefined);
  });

  it('wait for the next flush when they are notified after their turn, and so do not go in circles', async () => {
    const log = (name, notify) => ({ name, shell: `echo ${name} >>/srv/log`, notify });
    const [handlers, tasks] = [[log('a', 'b'), log('b', 'a')], [{ command: 'true', notify: 'b' }]];
    await test.apply([{ hosts: 'all', handlers, tasks, post_tasks: [log('post')] }]);
    expect(test.node.read('/srv/log')).to.equal('b\npost\na\nb\n');
  });

  it('are repeated by a rollback as they ran, not as they were when notified', async () => {
    const tasks = [{ set_fact: { word: 'early' } }, configure('a', 'log'), { set_fact: { word: 'late' } }];
    await test.apply([{ hosts: 'all', handlers: [{ name: 'log', shell: 'echo {{ word }} >>/srv/log' }], tasks }]);
    await test.rollback();
    expect(test.node.read('/srv/log')).to.equal('late\nlate\n');
  });

  it('do not run for a host that has left the play, then or later', async () => {
    const tasks = [configure('a', 'log'), { meta: 'end_host' }];
    const plays = [{ hosts: 'all', handlers: [{ name: 'log', command: 'touch /srv/log' }], tasks }];
    await test.apply(plays);
    await test.apply(plays);
    expect(test.node.read('/srv/log')).to.equal(undefined);
  });

  it('must exist, which the plan finds out', async () => {
    const report = await test.run([{ hosts: 'all', handlers: [RESTART], tasks: [configure('a', 'restart ap')] }]);
    expect(errorsOf(report)).to.include('Did you mean "restart app"');
    expect(test.node.read('/srv/app.conf')).to.equal(undefined);
  });
});

describeOnScratch("Ansible's handlers that restart a unit", () => {
  const test = onScratchNodes(['one', 'two'], { isQuick: false });
  // site.yaml's group of balancers has a width of 1.
  const inventory = () => ({ nodes: test.cluster.listed.map((node) => ({ ...node, roles: ['balancer'] })) });
  const run = (tasks, flags = {}, handler = {}) =>
    test.run([{ hosts: 'all', handlers: [{ ...RESTART, ...handler }], tasks }], { inventory: inventory(), ...flags });
  const all = (path) => Object.values(test.cluster.nodes).map((node) => node.read(path));
  const pending = () => JSON.parse(test.node.read('/var/lib/provision/state.json')).pending.map(({ action }) => action);
  function log() {
    const path = `${test.cluster.shared}/log`;
    const lines = existsSync(path) ? readFileSync(path, 'utf8').trim().split('\n') : [];
    rmSync(path, { force: true });
    return lines.join(', ').replaceAll(' app', '');
  }
  beforeEach(() => test.withUnit());

  it('go in waves, and again on a rollback', async () => {
    const plan = await run([configure('new')], { dryRun: true });
    expect(plan.phases.map(({ waves }) => waves.flat().map(({ node }) => node))).to.eql([['one', 'two']]);
    expect(changesOf(await run([configure('new')]))).to.eql(['update /srv/app.conf', 'restart app']);
    expect([log(), all('/run/app'), pending()]).to.eql([
      'one stop, one start, two stop, two start',
      ['new', 'new'],
      [],
    ]);
    await test.rollback({ inventory: inventory() });
    expect([log(), all('/run/app')]).to.eql(['one stop, one start, two stop, two start', ['old', 'old']]);
  });

  it('bring the first node back with its old file when they fail, and leave the other alone', async () => {
    const report = await run([{ command: 'true', register: 'r' }, configure('broken {{ r.rc }}')]);
    expect(report.nodes.map(({ status }) => status)).to.eql(['rolled-back', 'changed']);
    expect([all('/srv/app.conf'), all('/run/app')]).to.eql([
      ['old', 'old'],
      ['old', 'old'],
    ]);
  });

  it('stay pending when the run ends before them, and the next run does them', async () => {
    const steps = [configure('new'), { command: 'test -e /srv/go' }];
    expect((await run(steps)).ok).to.equal(false);
    expect([pending(), all('/run/app')]).to.eql([['restart app.service'], ['old', 'old']]);
    for (const node of Object.values(test.cluster.nodes)) node.write('/srv/go', '');
    expect(errorsOf(await run(steps))).to.equal('');
    expect([pending(), all('/run/app')]).to.eql([[], ['new', 'new']]);
  });

  it('stay pending under --no-restart', async () => {
    expect(errorsOf(await run([configure('new')], { noRestart: true }))).to.equal('');
    expect([pending(), log()]).to.eql([['restart app.service'], '']);
  });

  it('are not left pending when their condition turns out false', async () => {
    const report = await run([configure('new'), { set_fact: { later: false } }], {}, { when: 'later' });
    expect([changesOf(report), pending(), log()]).to.eql([['update /srv/app.conf'], [], '']);
  });

  it('come before a step that reads, when a task has left them pending', async () => {
    const wanted = `() => ({ resources: [file({ path: '/srv/app.conf', content: 'new', notify: [restart('app')] })] })`;
    const task = `defineTask({ name: 'app', summary: 'App', read: () => ({}), describe: ${wanted} })`;
    const files = { 'app.mjs': `import { defineTask, file, restart } from 'provision'; export default ${task};` };
    const steps = [
      { command: 'true', register: 'first' },
      say('{{ first.rc }}'),
      { task: './app.mjs' },
      { command: 'cat /run/app', register: 'r', changed_when: false },
      say('{{ r.stdout }}'),
    ];
    await test.cluster.apply(steps, { files, noRestart: true });
    const { notes } = await test.cluster.apply(steps, { files });
    expect(notes.map(({ message }) => message)).to.eql(['debug: 0', 'debug: new']);
  });

  it('are not left pending when their failure is ignored', async () => {
    const steps = [configure('broken'), { command: 'true' }];
    const report = await run(steps, {}, { ignore_errors: true });
    expect([errorsOf(report), pending()]).to.eql(['', []]);
    expect(report.warnings.map(({ message }) => message).join()).to.include('"restart app" failed');
  });

  it('stop the waves when they fail in a block that has only `always`', async () => {
    const block = [configure('broken'), { meta: 'flush_handlers' }];
    const report = await run([{ block, always: [{ command: 'touch /srv/tidied' }] }]);
    expect([report.ok, all('/run/app')[1], all('/srv/tidied')[0]]).to.eql([false, 'old', '']);
  });
});
