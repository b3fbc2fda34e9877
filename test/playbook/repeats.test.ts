// Sequences in which steps on one resource could get in each other's way.
import { readFileSync, statSync } from 'node:fs';
import { expect } from 'chai';
import { NodeError } from '../../lib/errors.ts';
import { describeOnScratch, errorsOf, scratchCluster } from '../engine/support/scratch-cluster.ts';
import { onAll } from './support.ts';

const SYSTEMCTL = readFileSync(new URL('systemctl.sh', import.meta.url));
const CONF = '/srv/app.conf';
const write = (content, more = {}, path = CONF) => ({ file: { path, content, ...more } });
const line = (text, path = CONF) => ({ line: { path, line: text } });
const remove = (path) => ({ file: { path, state: 'absent' } });
const chmod = (mode, path = CONF) => ({ file: { path, mode } });
const service = (name, state) => ({ service: { name, state } });
const [stop, start, restart] = ['stopped', 'started', 'restarted'].map((state) => service('app', state));

describeOnScratch('a playbook that comes back to a resource', () => {
  let cluster, node;
  const succeeded = (report) => (expect(errorsOf(report)).to.equal(''), report);
  const apply = (steps, flags?) => cluster.apply(steps, flags).then(succeeded);
  const modeOf = (path) => statSync(node.path(path)).mode & 0o777;
  beforeEach(async () => {
    const inventory = { secretVars: { token: { command: ['echo', 'Zq7x-s3cret'] } } };
    cluster = await scratchCluster(['one'], { isQuick: true, inventory });
    node = cluster.nodes.one;
    node.write('/usr/local/sbin/systemctl', SYSTEMCTL, 0o755);
    node.write('/usr/local/sbin/sleep', '#!/bin/sh\n[ "$1" = 0.5 ] || exec /bin/sleep "$@"\n', 0o755);
    const files = { '/srv/name': 'one', [CONF]: 'old', '/run/app': 'old', '/srv/db.conf': 'db' };
    for (const [path, content] of Object.entries(files)) node.write(path, content);
  });
  afterEach(() => cluster.stop());

  it('starts two units again when the second was stopped already', async () => {
    await apply([stop, service('db', 'stopped'), write('new'), service('db', 'started'), start]);
    expect([node.read('/run/app'), node.read('/run/db')]).to.eql(['new', 'db']);
  });

  it('starts a stopped unit after a handler that runs a command', async () => {
    node.write('/run/app', undefined);
    const tasks = [{ ...write('x', {}, '/srv/x'), notify: 'h' }, stop, write('new'), start];
    await apply({ plays: [{ hosts: 'all', tasks, handlers: [{ name: 'h', command: 'true' }] }] });
    expect(node.read('/run/app')).to.equal('new');
  });

  for (const force of [false, true]) {
    it(`brings back a file that was replaced by a link${force ? ', with --force' : ''}`, async () => {
      node.write('/srv/x', 'target');
      await apply([remove(CONF), { link: { path: CONF, target: '/srv/x' } }]);
      succeeded(await cluster.rollback(undefined, { force }));
      expect([node.read(CONF), node.read('/srv/x')]).to.eql(['old', 'target']);
    });
  }

  it('brings back a link that was replaced by a file', async () => {
    node.write('/srv/x', 'target');
    node.exec('ln -s x /srv/link');
    await apply([remove('/srv/link'), write('own', {}, '/srv/link')]);
    succeeded(await cluster.rollback());
    expect(node.exec('readlink /srv/link; cat /srv/x')).to.equal('x\ntarget');
  });

  it('brings back a file that was replaced by a folder', async () => {
    await apply([remove(CONF), { directory: CONF }]);
    succeeded(await cluster.rollback());
    expect(node.read(CONF)).to.equal('old');
  });

  for (const between of [[], [{ command: 'true' }]]) {
    it(`runs the old file after a failure behind the restart, with ${between.length} commands between`, async () => {
      const { nodes } = await cluster.apply([stop, ...between, write('new'), restart, { command: 'false' }]);
      expect([nodes[0].status, node.read(CONF), node.read('/run/app')]).to.eql(['rolled-back', 'old', 'old']);
    });
  }

  it('restarts a unit with the last version of its file', async () => {
    const guarded = { command: { cmd: 'true', creates: '/srv' } };
    const steps = [{ ...write('a\n'), notify: 'restart app' }, guarded, line('b')];
    await apply(steps);
    expect(node.read('/run/app')).to.equal('a\nb\n');
    expect((await apply(steps)).changed).to.equal(false);
  });

  it('takes a stop after a restart', async () => {
    await apply([stop, write('new'), restart, stop]);
    expect(node.read('/run/app')).to.equal(undefined);
  });

  it('sets a mode again after a step that has changed it', async () => {
    await apply([chmod('0600'), write('new', { mode: '0644' }), chmod('0600')]);
    expect(modeOf(CONF)).to.equal(0o600);
  });

  it('undoes two commands of one name in two plays', async () => {
    const touch = (path) => ({ name: 'migrate', command: { cmd: `touch ${path}`, undo: `rm ${path}` } });
    await apply({ plays: [...onAll(touch('/srv/x')), ...onAll(touch('/srv/y'))] });
    succeeded(await cluster.rollback());
    expect([node.read('/srv/x'), node.read('/srv/y')]).to.eql([undefined, undefined]);
  });

  it('takes "write, close, add a secret" a second time', async () => {
    const steps = [write('a\n', { mode: '0644' }), chmod('0600'), line('k={{ token }}')];
    await apply(steps);
    await apply(steps);
    expect([node.read(CONF), modeOf(CONF)]).to.eql(['a\nk=Zq7x-s3cret\n', 0o600]);
  });

  it('deletes nothing for an edit that it knows to fail', async () => {
    expect(errorsOf(await cluster.apply([remove(CONF), line('b')]))).to.include('does not exist');
    expect(node.read(CONF)).to.equal('old');
  });

  it('plans an edit of a file whose secret is skipped', async () => {
    const steps = [write('k={{ token }}\n', {}, '/srv/x'), chmod('0644'), line('b', '/srv/x')];
    const { nodes } = await apply(steps, { dryRun: true, skipSecrets: true });
    expect(nodes[0].unchecked).to.eql(['/srv/x', '/srv/x']);
  });

  it('takes a block again after a whole file', async () => {
    const block = (content) => ({ block: { path: CONF, content } });
    await apply([block('b'), write('n\n'), block('c')]);
    expect(node.read(CONF)).to.match(/^n\n#.*\nc\n#.*\n$/);
  });

  it('says that a unit is still stopped when the connection is lost between two transactions, and can go on', async () => {
    const steps = [stop, { command: 'true' }, write('new'), start];
    const shell = await node.openShell();
    const run = (...args) =>
      node.read('/run/app') ? shell.run(...args) : Promise.reject(new NodeError('the connection was lost'));
    node.openShell = async () => ({ ...shell, run });
    const report = await cluster.apply(steps);
    expect(errorsOf(report)).to.match(
      /^the connection was lost, so its phase is half done and a unit may still be stopped/,
    );
    expect(report.nodes[0].changes.map(({ action }) => action)).to.eql(['stop', 'run']);
    delete node.openShell;
    await apply(steps);
    expect(node.read('/run/app')).to.equal('new');
  });
});
