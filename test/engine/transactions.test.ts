import { spawnSync } from 'node:child_process';
import { expect } from 'chai';
import { ask, probe } from '../../lib/remote/probe.ts';
import { waitFor } from '../lab/harness/wait-for.ts';
import { describeOnScratch, errorsOf, scratchCluster } from './support/scratch-cluster.ts';
import { isRoot } from './support/scratch-node.ts';

const write = (content, more = {}) => ({ file: { path: '/srv/app.conf', content, ...more } });
// Only root has other users to give files to.
const describeAsRoot = isRoot ? describe : describe.skip;
const NOBODY = 65534;

describeOnScratch('a transaction', () => {
  let cluster, node;
  beforeEach(async () => {
    cluster = await scratchCluster(['one'], { leaseSeconds: 2 });
    node = cluster.nodes.one;
    node.write('/srv/app.conf', 'old');
  });
  afterEach(() => cluster.stop());

  describe('that gets SIGTERM', () => {
    for (const [whom, kill] of Object.entries({
      'its shell alone': 'kill $shell',
      'all its processes': 'kill -TERM -$shell; kill 0',
    })) {
      it(`in ${whom} ends the step, and undoes itself`, async () => {
        const script = `read -r _ _ _ shell _ </proc/$PPID/stat\n${kill}\nsleep 600`;
        const report = await cluster.apply([write('new'), { command: script }]);
        expect(report.nodes[0].status).to.equal('rolled-back');
        expect(errorsOf(report)).to.include('stopped by a signal');
        expect(node.exec('cat /srv/app.conf; echo; head -n 1 /var/lib/provision/runs/*/outcome')).to.equal(
          'old\nrolled-back',
        );
      });
    }
  });

  it('shows the error of a failing undo beside its own', async () => {
    const report = await cluster.apply([
      { command: { cmd: 'echo first; false', undo: 'echo second; false' }, name: 'try' },
    ]);
    expect(report.nodes[0].status).to.equal('failed');
    expect(report.nodes[0].error.message).to.equal(
      '"try" failed, and the node could not be brought back to how it was: undoing "try" failed',
    );
    expect(report.nodes[0].error.output).to.match(/first.*second/s);
  });

  it('still owes its handler and keeps the original after an undo that failed', async () => {
    const handlers = [{ name: 'restart', command: '[ -e /srv/mended ] && touch /srv/restarted' }];
    const playbook = { plays: [{ hosts: 'all', tasks: [{ ...write('new'), notify: 'restart' }], handlers }] };
    expect((await cluster.apply(playbook)).nodes[0].status).to.equal('failed');
    expect(node.exec('cat /var/lib/provision/originals/*')).to.equal('old');
    node.write('/srv/mended', '');
    await cluster.apply({ plays: [{ hosts: 'all', tasks: [{ directory: '/srv' }] }] });
    expect(node.read('/srv/restarted')).to.equal('');
  });

  it('removes the copy that was being validated when the node died', async () => {
    // Kills the shells above it, up to the node's own, so that none can tidy up.
    const die = `above=$PPID
      while read -r pid name _ above _ </proc/$above/stat && [ "$name" = '(sh)' -o "$name" = '(timeout)' ]; do
        shells="$pid $shells"
      done
      kill -KILL $shells`;
    node.write('/run/die', die);
    await cluster.apply([write('new', { validate: 'sh /run/die %s' })]);
    expect(node.exec('cd /srv && grep -r . . | sort')).to.equal('./.provision-staged/app.conf:new\n./app.conf:old');
    expect(errorsOf(await cluster.apply([write('newer')]))).to.equal('');
    expect(node.exec('ls -A /srv')).to.equal('app.conf');
  });

  it('flushes each new folder and each removal before it reports them', async () => {
    node.write('/usr/local/sbin/sync', '#!/bin/sh\necho "$*" >>/run/flushed\n', 0o755);
    const flushedBy = async (run) => {
      node.write('/run/flushed', '');
      expect(errorsOf(await run())).to.equal('');
      return node
        .read('/run/flushed')
        .split('\n')
        .filter((line) => line.startsWith('-- /srv'));
    };
    expect(await flushedBy(() => cluster.apply([write('new', { path: '/srv/a/b/file' })]))).to.eql([
      '-- /srv/',
      '-- /srv/a/',
      '-- /srv/a/b/.provision-draft',
      '-- /srv/a/b',
    ]);
    expect(await flushedBy(() => cluster.apply([{ directory: '/srv/c/d' }], { name: 'other.yaml' }))).to.eql([
      '-- /srv/c/d /srv/c /srv /',
    ]);
    expect(await flushedBy(() => cluster.rollback())).to.eql(['-- /srv /']);
    const [first] = node.exec('ls /var/lib/provision/runs').split('.');
    expect(await flushedBy(() => cluster.rollback(first))).to.eql(['-- /srv/']);
    expect(await flushedBy(() => cluster.apply([{ file: { path: '/srv/app.conf', state: 'absent' } }]))).to.eql([
      '-- /srv/',
    ]);
  });

  it('flushes what a handler wrote before it forgets the handler, and its outcome before it reports', async () => {
    node.write('/usr/local/sbin/sync', '#!/bin/sh\necho "$*" >>/run/events\n', 0o755);
    const handlers = [{ name: 'build', shell: 'echo built >>/run/events' }];
    await cluster.apply({ plays: [{ hosts: 'all', tasks: [{ ...write('new'), notify: 'build' }], handlers }] });
    expect(node.read('/run/events')).to.match(
      /^built\n--file-system .*\n.*provision\/\.provision-draft\n.*\noutcome \.\n$/m,
    );
  });

  describe("when the state's disk fills", () => {
    const isTrue = (report) => {
      const { status, changes } = report.nodes[0];
      const content = node.read('/srv/app.conf');
      expect(content, `${status}: ${errorsOf(report)}`).to.equal(status === 'changed' ? 'new' : 'managed');
      expect(changes.length > 0).to.equal(status === 'changed');
      if (status !== 'changed') expect(errorsOf(report)).to.match(/disk is full|has space/);
      return status;
    };

    for (const [what, limit] of Object.entries({
      blocks: (room) => `size=${4 * room}k`,
      inodes: (room) => `nr_inodes=${room}`,
    })) {
      it(`reports the truth at every level of free ${what}`, async function () {
        this.timeout(120_000);
        node.exec('mount -n -t tmpfs state /var/lib');
        await cluster.apply([write('managed')]);
        node.exec('cp -a /var/lib/provision /run/saved');
        const used = Number(
          node.exec(`df -B4096 --output=${what === 'blocks' ? 'used' : 'iused'} /var/lib | tail -n 1`),
        );
        const statuses = [];
        for (let room = used; statuses.at(-1) !== 'changed'; room++) {
          node.exec(
            `rm -r /var/lib/provision && cp -a /run/saved /var/lib/provision && mount -n -o remount,${limit(room)} state /var/lib`,
          );
          statuses.push(
            isTrue(await cluster.apply([write('new'), { line: { path: '/srv/other', line: 'x', create: true } }])),
          );
        }
        expect(statuses).to.include('failed');
      });
    }

    it('undoes itself when something else fills it in the middle', async () => {
      node.exec('mount -n -t tmpfs -o size=1m state /var/lib');
      await cluster.apply([write('managed')]);
      const fill = { command: 'cat /dev/zero >/var/lib/filler || true', notify: 'note' };
      const play = { hosts: 'all', tasks: [write('new'), fill], handlers: [{ name: 'note', command: 'true' }] };
      expect(isTrue(await cluster.apply({ plays: [play] }))).to.equal('rolled-back');
    });
  });

  it('edits a file that is a mount in place, and takes that back', async () => {
    node.write('/srv/real', 'old');
    node.exec('mount -n --bind /srv/real /srv/app.conf');
    expect((await cluster.apply([write('new'), { command: 'false' }])).nodes[0].status).to.equal('rolled-back');
    expect(node.read('/srv/real')).to.equal('old');
    expect(errorsOf(await cluster.apply([write('new', { mode: '0600' })]))).to.equal('');
    expect(node.exec('stat -c %a /srv/real; cat /srv/real')).to.equal('600\nnew');
    await cluster.rollback();
    expect(node.exec('stat -c %a /srv/real; cat /srv/real; echo; ls -A /srv')).to.equal('644\nold\napp.conf\nreal');
  });

  describeAsRoot('with an ACL and extended attributes', () => {
    const attributes = () =>
      node.exec('getfacl -cnpE /srv/app.conf; getfattr --absolute-names -d -m trusted /srv/app.conf');
    let before;
    beforeEach(function () {
      if (spawnSync('sh', ['-c', 'command -v setfacl && command -v setfattr']).status !== 0) this.skip();
      node.write('/srv/app.conf', 'old\n');
      node.exec(
        `chmod 600 /srv/app.conf && setfacl -m u:${NOBODY}:r /srv/app.conf && setfattr -n trusted.note -v kept /srv/app.conf`,
      );
      before = attributes();
      expect(before).to.include(`user:${NOBODY}:r--\ngroup::---`).and.include('kept');
    });

    for (const [what, steps] of Object.entries({
      'new content': [write('new')],
      'a new line': [{ line: { path: '/srv/app.conf', line: 'new' } }],
      'a removal': [{ file: { path: '/srv/app.conf', state: 'absent' } }],
    })) {
      it(`keeps them through ${what}, its undo and its rollback`, async () => {
        await cluster.apply([...steps, { command: 'false' }]);
        if (what !== 'a removal') expect(attributes()).to.equal(before);
        expect(errorsOf(await cluster.apply(steps))).to.equal('');
        if (what !== 'a removal') expect(attributes()).to.equal(before);
        const [first] = node.exec('ls /var/lib/provision/runs').split('.');
        expect(errorsOf(await cluster.rollback(first))).to.equal('');
        expect([node.read('/srv/app.conf'), attributes()]).to.eql(['old\n', before]);
      });
    }

    it("gives a file none from its folder's default", async () => {
      node.exec(`setfacl -b /srv/app.conf && setfacl -d -m u:${NOBODY}:rw /srv`);
      before = attributes();
      await cluster.apply([write('new')]);
      expect(attributes()).to.equal(before);
    });
  });

  describeAsRoot("and a user's link", () => {
    beforeEach(() => {
      node.write('/srv/root/secret', 'only for root', 0o600);
      node.exec(`install -d -o ${NOBODY} /srv/home /srv/home/own`);
    });
    const linkTo = (target) => node.exec(`ln -s ${target} /srv/home/link && chown -h ${NOBODY} /srv/home/link`);
    const listing = () => node.exec('cd /srv/root && stat -c "%n %u %a" . * && cat secret');

    for (const [what, target, step] of [
      ['to a file', '/srv/root/secret', { file: { path: '/srv/home/link', content: 'x', owner: 'nobody' } }],
      ['to a folder on the way', '../root', { line: { path: '/srv/home/link/secret', line: 'x' } }],
      ['to a file that is not there yet', '/srv/root/new', { file: { path: '/srv/home/link', content: 'x' } }],
      ['whose owner is to change', '/srv/root', { directory: { path: '/srv/home/link', owner: 'nobody' } }],
      ['above a removal', '/srv/root', { file: { path: '/srv/home/link/secret', state: 'absent' } }],
      ['above a new link', '/srv/root', { link: { path: '/srv/home/link/new', target: 'x' } }],
      ["behind one of root's", '/srv/root/secret', { file: { path: '/srv/first', content: 'x' } }],
    ] as const) {
      it(`${what} is refused, and shows nothing of root's`, async () => {
        linkTo(target);
        node.exec('ln -s home/link /srv/first');
        const before = listing();
        const report = await cluster.apply([step]);
        expect(errorsOf(report)).to.match(
          /^\/srv\/home\/link is a link of nobody to \/srv\/root\S*, which belongs to root/,
        );
        expect(JSON.stringify(report)).not.to.include('only for root');
        expect(listing()).to.equal(before);
      });
    }

    it('that is made after the plan is refused too', async () => {
      const approve = async () => (linkTo('/srv/root'), true);
      const report = await cluster.apply([write('x', { path: '/srv/home/link/new' })], { approve });
      expect(errorsOf(report)).to.include('is a link of nobody');
      expect(node.read('/srv/root/new')).to.equal(undefined);
    });

    it('to what that user owns is followed', async () => {
      linkTo('own');
      expect(errorsOf(await cluster.apply([write('x', { path: '/srv/home/link/new' })]))).to.equal('');
      expect(node.read('/srv/home/own/new')).to.equal('x');
    });
  });

  describe('has its files validated', () => {
    const checked = (validate, more = {}) => ({ ...write('new', more), validate });

    it('under their own names, beside the live files and the coming ones, and leaves nothing behind', async () => {
      node.write('/srv/live.conf', 'live');
      const check =
        'cd "$(dirname %s)" && case $PWD in /srv/*) [ "$(cat app.conf live.conf coming.conf)" = newlivecoming ] ;; *) false ;; esac';
      expect(errorsOf(await cluster.apply([checked(check), write('coming', { path: '/srv/coming.conf' })]))).to.equal(
        '',
      );
      expect(node.exec('ls -A /srv')).to.equal('app.conf\ncoming.conf\nlive.conf');
    });

    it('with what is coming in the folders below', async () => {
      node.write('/srv/conf.d/a', 'old');
      node.write('/srv/conf.d/b', 'live');
      const coming = ['conf.d/a', 'new.d/a', '..a'].map((name) => write('coming', { path: `/srv/${name}` }));
      const check = 'cd "$(dirname %s)" && [ "$(cat conf.d/* new.d/a ..a)" = cominglivecomingcoming ]';
      expect(errorsOf(await cluster.apply([checked(check), ...coming]))).to.equal('');
    });

    it('also in a folder that does not exist yet, and names the real path on failure', async () => {
      const report = await cluster.apply([checked('ls %s; false', { path: '/srv/a/b/new.conf' })]);
      expect(report.nodes[0].error.output).to.equal('/srv/a/b/new.conf');
      expect(node.exec('ls -A /srv')).to.equal('app.conf');
    });

    (isRoot ? it : it.skip)('as their future owner, who can follow one to the next', async () => {
      const ownership = { owner: 'nobody', mode: '0600' };
      const check = `setpriv --reuid ${NOBODY} sh -c 'stat -c %U:%a "$0" | grep -x nobody:600 && grep -x part "$(cat "$0")"' %s`;
      const steps = [
        checked(check, { ...ownership, content: '/srv/part' }),
        write('part', { ...ownership, path: '/srv/part' }),
      ];
      expect(errorsOf(await cluster.apply(steps))).to.equal('');
    });
  });

  for (const step of [
    { file: { path: '/srv/loop/a', content: '' } },
    { file: { path: '/srv/loop/a', state: 'absent' } },
    { directory: '/srv/loop/a' },
  ]) {
    it(`does not take a path that cannot be read for an absent one: ${JSON.stringify(step)}`, async () => {
      node.exec('ln -s loop /srv/loop');
      expect(errorsOf(await cluster.apply([step]))).to.match(
        /^reading the node failed\n.*\/srv\/loop\/a.*: Too many levels/,
      );
    });
  }

  describe('is not kept waiting by a probe that hangs', () => {
    it('since the node ends it, with all that it started, and goes on answering', async () => {
      const shell = await node.openShell();
      const hanging = probe('sleep 600 & echo $! >/run/sleeper; wait', String);
      const error = await ask(shell, hanging, 1).catch((failure) => failure);
      expect(error.message).to.equal('reading the node did not end within 1 s');
      expect(error.output).to.include('sleep 600');
      await waitFor(
        'the probe to end',
        () => node.exec('! grep -s "^State:.*sleeping" /proc/$(cat /run/sleeper)/status') === '',
      );
      expect(await ask(shell, probe('echo alive', String))).to.equal('alive\n');
    });

    it('since the lock of a dead controller is freed even if the probe cannot be ended', async () => {
      const shell = await node.openShell();
      await shell.run('exec 9>>/run/provision.lock; flock 9', { takesLock: true });
      // As on a dead network mount, where `timeout` itself waits for ever.
      shell.run('kill -STOP $PPID; echo $PPID >/run/stopped', { timeoutSeconds: 1 }).catch(() => {});
      const stopped = await waitFor('the probe', () => Number(node.read('/run/stopped')));
      node.dropShells();
      try {
        await waitFor('the lock', () => node.exec('flock -n /run/provision.lock echo free'));
      } finally {
        process.kill(stopped, 'SIGKILL');
      }
      expect(errorsOf(await cluster.apply([write('new')]))).to.equal('');
    });
  });
});
