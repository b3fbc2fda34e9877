import { existsSync, readFileSync, rmSync, statSync } from 'node:fs';
import { expect } from 'chai';
import fc from 'fast-check';
import { describeOnScratch, errorsOf, scratchCluster } from '../engine/support/scratch-cluster.ts';
import { objections, onAll, rendered } from './support.ts';

const CONF = '/srv/app.conf';
const write = (content, more = {}, path = CONF) => ({ file: { path, content, ...more } });
const line = (text, more = {}) => ({ line: { path: CONF, line: text, ...more } });
const remove = (path) => ({ file: { path, state: 'absent' } });
const [stop, start] = ['stopped', 'started'].map((state) => ({ service: { name: 'app', state } }));

/** The first node's changes, with "|" between phases. */
function changesIn({ nodes: [{ changes }] }) {
  const word = ({ phase, action, resource }, index) =>
    `${index > 0 && phase > changes[index - 1].phase ? '| ' : ''}${action} ${resource.replace('/srv/', '')}`;
  return changes.map(word).join(', ').replaceAll(', |', ' |');
}

function onScratch(names, options = {}) {
  const test = { cluster: undefined, node: undefined, apply: undefined, rollback: undefined };
  const succeeded = (report) => (expect(errorsOf(report)).to.equal(''), report);
  beforeEach(async () => {
    test.cluster = await scratchCluster(names, { isQuick: true, ...options });
    test.node = test.cluster.nodes[names[0]];
    test.apply = (steps, flags?) => test.cluster.apply(steps, flags).then(succeeded);
    test.rollback = (flags?) => test.cluster.rollback(undefined, flags).then(succeeded);
  });
  afterEach(() => test.cluster.stop());
  return test;
}

describeOnScratch('"stop, copy, start"', () => {
  const test = onScratch(['one', 'two'], { isQuick: false });
  const playbook = (...tasks) => ({ rollout: [{ name: 'all', hosts: 'all', width: 1 }], plays: onAll(...tasks) });
  const running = () => Object.values(test.cluster.nodes).map((node) => node.read('/run/app'));
  function log() {
    const path = `${test.cluster.shared}/log`;
    const lines = existsSync(path) ? readFileSync(path, 'utf8').trim().split('\n') : [];
    rmSync(path, { force: true });
    return lines.join(', ').replaceAll(' app', '');
  }
  beforeEach(() => {
    for (const [name, node] of Object.entries(test.cluster.nodes)) {
      node.write('/usr/local/sbin/systemctl', readFileSync(new URL('systemctl.sh', import.meta.url)));
      // A unit is watched for half a second after its start.
      node.write('/usr/local/sbin/sleep', '#!/bin/sh\n[ "$1" = 0.5 ] || exec /bin/sleep "$@"\n', 0o755);
      for (const [path, content] of Object.entries({ '/srv/name': name, [CONF]: 'old', '/run/app': 'old' }))
        node.write(path, content);
    }
  });

  const FORMS = {
    'in one transaction': (content) => [stop, write(content), start],
    'in several': (content) => [stop, write('draft'), { command: 'test ! -e /run/app' }, write(content), start],
    'with a restart at its end': (content) => [stop, write(content), { service: { name: 'app', state: 'restarted' } }],
  };
  for (const [form, stepsFor] of Object.entries(FORMS)) {
    it(`${form} takes one node at a time, and so does its rollback`, async () => {
      const planned = await test.apply(playbook(...stepsFor('new')), { dryRun: true });
      expect(changesIn(planned)).to.match(/^stop app, update app.conf,[^|]* (re)?start app$/);
      expect(planned.phases.map(({ waves }) => waves.length)).to.eql([2]);
      expect(log()).to.equal('');

      expect(changesIn(await test.apply(playbook(...stepsFor('new'))))).to.equal(changesIn(planned));
      expect([log(), running()]).to.eql(['one stop, one start, two stop, two start', ['new', 'new']]);
      await test.rollback();
      expect([log(), running()]).to.eql(['one stop, one start, two stop, two start', ['old', 'old']]);
    });

    it(`${form} brings the unit back with its old file when it fails, and spares the next node`, async () => {
      const { nodes } = await test.cluster.apply(playbook(...stepsFor('broken')));
      expect(nodes.map(({ status, changes }) => [status, changes])).to.eql([
        ['rolled-back', []],
        ['not-reached', []],
      ]);
      expect([log(), running(), test.node.read(CONF)]).to.eql(['one stop, one start', ['old', 'old'], 'old']);
    });
  }

  it('stops nothing for a file that fails its validation, and starts again after a later one has', async () => {
    const invalid = { ...write('new'), validate: 'grep -q good %s' };
    expect(errorsOf(await test.cluster.apply(playbook(stop, invalid, start)))).to.include('validating');
    expect(log()).to.equal('');
    expect(errorsOf(await test.cluster.apply(playbook(stop, { command: 'true' }, invalid, start)))).to.include(
      'validating',
    );
    expect([log(), running()]).to.eql(['one stop, one start', ['old', 'old']]);
  });

  it('is no loss of the quorum, unlike a start in a later play', async () => {
    const group = { name: 'app', hosts: 'all', width: 1, keep: 'one', servingUnits: ['app'] };
    const apart = [...onAll(stop), ...onAll(start)];
    expect(errorsOf(await test.cluster.apply({ rollout: [group], plays: apart }))).to.include('it would stay stopped');
    await test.apply({ rollout: [group], plays: onAll(stop, write('new'), start) });
    expect(running()).to.eql(['new', 'new']);
  });

  it('leaves a unit stopped by a rollback if it was so before, and goes back one run at a time', async () => {
    test.node.write('/run/app', undefined);
    const first = await test.apply([stop, write('1'), start], { hosts: ['one'], clock: () => new Date(0) });
    expect(changesIn(first)).to.equal('update app.conf, start app');
    await test.apply([stop, write('2'), start], { hosts: ['one'] });
    await test.rollback({ hosts: ['one'] });
    expect(running()[0]).to.equal('1');
    await test.cluster.rollback('1970', { hosts: ['one'] });
    expect([running()[0], test.node.read(CONF)]).to.eql([undefined, 'old']);
  });

  it('is refused under --no-restart', async () => {
    expect(errorsOf(await test.cluster.apply([stop, write('new'), start], { noRestart: true }))).to.include(
      'would stop app',
    );
    expect(log()).to.equal('');
  });
});

describeOnScratch('"copy a script, run it, delete it"', () => {
  const test = onScratch(['one']);
  const SCRIPT = '/srv/once.sh';
  const steps = (body, guard = {}) => [
    write(`#!/bin/sh\n${body}\n`, { mode: '0755' }, SCRIPT),
    { name: 'it', command: { cmd: SCRIPT, undo: 'rm /srv/done', ...guard } },
    remove(SCRIPT),
  ];

  it('is planned as it happens, and rolled back', async () => {
    const planned = await test.apply(steps('touch /srv/done'), { dryRun: true });
    expect(changesIn(planned)).to.equal('create once.sh, run it | remove once.sh');
    expect(changesIn(await test.apply(steps('touch /srv/done')))).to.equal(changesIn(planned));
    expect([test.node.read('/srv/done'), test.node.read(SCRIPT)]).to.eql(['', undefined]);
    await test.rollback();
    expect([test.node.read('/srv/done'), test.node.read(SCRIPT)]).to.eql([undefined, undefined]);
  });

  it('leaves no script when that fails, and gives back a file that was in its place', async () => {
    expect((await test.cluster.apply(steps('touch /srv/done; false'))).nodes[0].status).to.equal('rolled-back');
    expect(test.node.read(SCRIPT)).to.equal(undefined);
    test.node.write(SCRIPT, 'mine');
    await test.apply(steps('touch /srv/done'));
    await test.rollback();
    expect(test.node.read(SCRIPT)).to.equal('mine');
  });

  it('changes nothing once `creates` is there, but heeds a guard that may look at the script', async () => {
    await test.apply(steps('touch /srv/done', { creates: '/srv/done' }));
    expect((await test.apply(steps('touch /srv/done', { creates: '/srv/done' }))).changed).to.equal(false);
    await test.apply(steps('touch /srv/again', { removes: SCRIPT }));
    expect(test.node.read('/srv/again')).to.equal('');
  });
});

describeOnScratch('"template, then edit a line"', () => {
  const test = onScratch(['one'], { inventory: { secretVars: { token: { command: ['echo', 'Zq7x-s3cret'] } } } });
  const port = line('port 2', { regexp: '^port' });

  it('is one change of the file, which is validated as a whole and then holds', async () => {
    test.node.write(CONF, 'my port 2\n');
    const steps = [{ ...write('name a\nport 1\n'), validate: 'grep -q "port 2" %s' }, port];
    const { nodes } = await test.apply(steps);
    expect(nodes[0].changes.map(({ diff }) => diff)).to.eql([{ before: 'my port 2\n', after: 'name a\nport 2\n' }]);
    expect((await test.apply(steps)).changed).to.equal(false);
    await test.rollback();
    expect(test.node.read(CONF)).to.equal('my port 2\n');
  });

  it('holds across plays too, and a run that changes nothing takes three exchanges', async () => {
    const plays = { plays: [...onAll(write('port 1\n')), ...onAll(port)] };
    const { nodes } = await test.apply(plays, { dryRun: true });
    expect(nodes[0].changes.map(({ diff }) => diff.after)).to.eql(['port 1\n', 'port 2\n']);
    await test.apply(plays);
    let exchanges = 0;
    const shell = await test.node.openShell();
    test.node.openShell = async () => ({ ...shell, run: (...args) => (exchanges++, shell.run(...args)) });
    expect([(await test.apply(plays)).changed, exchanges]).to.eql([false, 3]);
  });

  it('validates each version with the check of its own step', async () => {
    await test.apply([write('port 1\n'), { command: 'true' }, { ...port, validate: 'grep -q "port 2" %s' }]);
    expect(test.node.read(CONF)).to.equal('port 2\n');
  });

  for (const [form, between] of Object.entries({ 'at once': [], later: [{ command: 'true' }] })) {
    it(`${form} shows nothing of a sensitive template, and puts no secret into an open one`, async () => {
      const hidden = [{ ...write('key hush\nport 1\n'), sensitive: true }, ...between, port];
      for (const dryRun of [true, false])
        expect(JSON.stringify(await test.apply(hidden, { dryRun }))).not.to.include('hush');
      expect(statSync(test.node.path(CONF)).mode & 0o777).to.equal(0o600);

      const open = [write('port 1\n', { mode: '0644' }), ...between, line('key {{ token }}')];
      expect(errorsOf(await test.cluster.apply(open))).to.include('which every user can read');
      expect(test.node.read(CONF)).not.to.include('s3cret');
    });
  }
});

describeOnScratch('any steps on the same files', () => {
  const test = onScratch(['one']);
  const paths = ['/srv/a', '/srv/b'];
  const [path, digit] = [fc.constantFrom(...paths), fc.constantFrom(1, 2)];
  // Each is a step, and what it does when taken by itself.
  const step = fc.oneof(
    fc.tuple(path, digit).map(([at, n]) => [write(`x=${n}\n`, {}, at), (files) => (files[at] = `x=${n}\n`)]),
    fc.tuple(path, fc.constantFrom('x', 'y'), digit).map(([at, key, n]) => [
      { line: { path: at, regexp: `^${key}=`, line: `${key}=${n}`, create: true } },
      (files) => {
        const [text = '', old] = [files[at], new RegExp(`${key}=.\n`)];
        files[at] = old.test(text) ? text.replace(old, `${key}=${n}\n`) : `${text}${key}=${n}\n`;
      },
    ]),
    path.map((at) => [remove(at), (files) => (files[at] = undefined)]),
    path.map((at) => [
      { command: `cat ${at} >>/mnt/seen || echo none >>/mnt/seen` },
      (files) => (files.seen += files[at] ?? 'none\n'),
    ]),
  );
  const initial = fc.option(fc.constantFrom('x=1\n', 'y=2\n'), { nil: undefined, freq: 3 });

  it('act as if taken one by one, change nothing unlisted, and are rolled back', async function () {
    if (process.env.SEQUENCES) this.timeout(0);
    const { node, cluster } = test;
    const seen = `${cluster.shared}/seen`;
    const filesNow = () => Object.fromEntries(paths.map((at) => [at, node.read(at)]));
    const plays = fc.array(fc.array(step, { minLength: 1, maxLength: 4 }), { minLength: 1, maxLength: 2 });
    const holds = async (all, ...contents) => {
      node.write('/var/lib/provision', undefined);
      rmSync(seen, { force: true });
      paths.forEach((at, index) => node.write(at, contents[index]));
      const before = filesNow();
      const expected = { ...before, seen: '' };
      for (const [, act] of all.flat()) act(expected);
      const playbook = { plays: all.flatMap((steps) => onAll(...steps.map(([typed]) => typed))) };
      let planned = [];
      const report = await test.apply(playbook, {
        approve: async ({ nodes }) => Boolean((planned = nodes[0].changes)),
      });
      expect({ ...filesNow(), seen: existsSync(seen) ? readFileSync(seen, 'utf8') : '' }).to.eql(expected);
      const placeOf = ({ phase, resource }) => `${phase} ${resource}`;
      expect(planned.map(placeOf)).to.include.members(report.nodes[0].changes.map(placeOf));
      if (!all.flat().some(([typed]) => typed.command) && paths.every((at) => before[at] === expected[at]))
        expect(report.changed).to.equal(false);
      if (report.changed) await test.rollback();
      expect(filesNow()).to.eql(before);
    };
    await fc.assert(fc.asyncProperty(plays, initial, initial, holds), { numRuns: Number(process.env.SEQUENCES ?? 20) });
  });
});

describe('a resource that is touched twice', () => {
  it('is rendered as the last step leaves it', async () => {
    const steps = [write('a\n'), write('', {}, '/gone'), { command: 'x' }, line('b'), remove('/gone')];
    expect((await rendered(onAll(...steps)))['w-1']).to.eql({ [CONF]: 'a\nb\n' });
  });

  it('still has one owner', async () => {
    const files = { 'q.yaml': onAll(write('a')) };
    expect(await objections([{ import_playbook: 'q.yaml' }, ...onAll(line('b'))], { files })).to.include(
      `${CONF} is claimed by both playbook q.yaml and playbook p.yaml`,
    );
  });
});
