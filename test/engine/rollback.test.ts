import { readdirSync } from 'node:fs';
import { expect } from 'chai';
import { inspect } from '../../lib/engine/cluster/inspect.ts';
import { mergeHistories, readHistory } from '../../lib/engine/state/history.ts';
import { defineTask, file } from '../../lib/task-api.ts';
import { describeOnScratch, errorsOf, scratchCluster } from './support/scratch-cluster.ts';

const RUNS = '/var/lib/provision/runs';
const write = (content, path = '/srv/app.conf', more = {}) => ({ file: { path, content }, ...more });

describeOnScratch('a rollback', () => {
  let cluster, one, two;
  beforeEach(async () => {
    cluster = await scratchCluster(['one', 'two']);
    ({ one, two } = cluster.nodes);
  });
  afterEach(() => cluster.stop());

  const apply = async (steps, flags = {}) => {
    const report = await cluster.apply(steps, { hosts: ['one'], ...flags });
    expect(errorsOf(report)).to.equal('');
  };
  const lastFolder = () => `${RUNS}/${one.read(`${RUNS}.order`).trim().split('\n').at(-1).split(' ')[0]}`;
  const history = () =>
    inspect(cluster.site(), async (askAll) =>
      mergeHistories(new Map((await askAll(() => readHistory)).map(({ node, value }) => [node.name, value]))),
    );
  const at = (minutes) => ({ clock: () => new Date(Date.now() + minutes * 60_000) });

  it('without an id refuses while a history cannot be read, and with one goes on', async () => {
    await apply([write('1')], { hosts: ['one', 'two'] });
    await apply([write('2')], { hosts: ['two'] });
    const [, first] = await history();
    two.isReachable = false;
    expect(errorsOf(await cluster.rollback())).to.include('while the history of two cannot be read');
    expect(one.read('/srv/app.conf')).to.equal('1');
    await cluster.rollback(first.run);
    expect(one.read('/srv/app.conf')).to.equal(undefined);
  });

  describe('goes by the order on the nodes', () => {
    it('when a clock was ahead', async () => {
      await apply([write('1')], at(10));
      await apply([write('2')]);
      await apply([write('3')]);
      await cluster.rollback();
      expect(one.read('/srv/app.conf')).to.equal('2');
    });

    it('and by their uptimes when two runs share no node', async () => {
      await apply([write('1')], at(10));
      for (const node of [one, two]) node.write('/proc/uptime', '1060.00 0.00\n');
      await apply([write('1')], { hosts: ['two'] });
      await cluster.rollback();
      expect([one.read('/srv/app.conf'), two.read('/srv/app.conf')]).to.eql(['1', undefined]);
    });

    it('and asks for an id when, after a reboot, the clocks disagree', async () => {
      await apply([write('1')], at(10));
      one.exec(`touch -d '-1 minute' ${RUNS}/*/log`);
      one.reboot();
      await apply([write('1')], { hosts: ['two'] });
      expect(errorsOf(await cluster.rollback())).to.match(/cannot tell whether the run \S+ or \S+ was the last/);
      expect([one.read('/srv/app.conf'), two.read('/srv/app.conf')]).to.eql(['1', '1']);
    });
  });

  for (const [what, failing] of Object.entries({
    'undid itself': [write('2'), { command: 'false' }],
    'failed its validation': [write('2', undefined, { validate: 'false %s' })],
  })) {
    it(`says that a run which ${what} left nothing to undo`, async () => {
      await apply([write('1')]);
      expect((await cluster.apply(failing, { hosts: ['one'] })).ok).to.equal(false);
      expect(errorsOf(await cluster.rollback())).to.include('left nothing to undo');
      expect(one.read('/srv/app.conf')).to.equal('1');
    });
  }

  describe('names what was changed by hand, and needs --force:', () => {
    const block = (content) => ({ block: { path: '/srv/shared', content, create: true } });
    for (const [what, { steps, byHand, isExact = true }] of Object.entries({
      'a line that was added': { steps: [write('1\n')], byHand: 'echo mine >>/srv/app.conf' },
      'a mode': { steps: [write('1\n')], byHand: 'chmod 600 /srv/app.conf' },
      'a file that was made anew': {
        steps: [{ file: { path: '/srv/old', state: 'absent' } }],
        byHand: 'echo mine >/srv/old',
      },
      'a line inside a block': { steps: [block('ours')], byHand: "sed -i 's/^ours/mine/' /srv/shared" },
      'a line that a step had set': {
        steps: [{ line: { path: '/srv/old', regexp: '^port', line: 'port 2' } }],
        byHand: 'echo port 3 >/srv/old',
      },
      'a file that was moved behind a link': {
        steps: [write('1\n')],
        byHand: 'mv /srv/app.conf /run/moved && ln -s /run/moved /srv/app.conf',
        isExact: false,
      },
      'the target of a link': {
        steps: [{ link: { path: '/srv/link', target: 'old' } }],
        byHand: 'ln -sfT mine /srv/link',
      },
    })) {
      it(what, async () => {
        one.write('/srv/old', 'port 1\n');
        const listing = () => one.exec('cd /srv && stat -c "%N %a" * && grep -rs "" .');
        const before = listing();
        await apply(steps);
        one.exec(byHand);
        const edited = listing();
        for (const flags of [{ dryRun: true }, {}])
          expect(errorsOf(await cluster.rollback(undefined, flags))).to.match(
            /^\/srv\/\S+ was changed by hand.*--force/s,
          );
        expect(listing()).to.equal(edited);
        const forced = await cluster.rollback(undefined, { force: true });
        expect(forced.warnings[0].message).to.include('was changed by hand');
        if (isExact) expect(listing()).to.equal(before);
      });
    }

    it('a line that was added between two runs', async () => {
      await apply([write('a\n')]);
      one.exec('echo mine >>/srv/app.conf');
      await apply([{ line: { path: '/srv/app.conf', line: 'b' } }]);
      expect(errorsOf(await cluster.rollback((await history()).at(-1).run))).to.include('was changed by hand');
      expect(one.read('/srv/app.conf')).to.equal('a\nmine\nb\n');
    });

    const mode = { file: { path: '/srv/app.conf', mode: '0640' } };
    const line = { line: { path: '/srv/app.conf', line: 'b' } };
    for (const [what, steps] of Object.entries({
      'content, then a mode': [write('b\n'), mode],
      'a mode, then content': [mode, write('b\n')],
      'a line, then a mode': [line, mode],
      'a mode, then a line': [mode, line],
      'content, then a command that edits it': [write('b\n'), { command: 'echo c >>/srv/app.conf' }],
    })) {
      it(`but not the run's own work: ${what}`, async () => {
        one.write('/srv/app.conf', 'a\n', 0o600);
        await apply(steps);
        expect(errorsOf(await cluster.rollback())).to.equal('');
        expect(one.exec('stat -c %a /srv/app.conf; cat /srv/app.conf')).to.equal('600\na');
      });
    }

    it('but keeps, without asking, a line beside a block', async () => {
      await apply([block('first')]);
      await apply([block('second')]);
      one.exec('echo mine >>/srv/shared');
      expect(errorsOf(await cluster.rollback())).to.equal('');
      expect(one.read('/srv/shared')).to.match(/\nfirst\n.*\nmine\n$/);
    });
  });

  describe('refuses damage by name, with nothing changed:', () => {
    for (const [script, name] of [
      [': >old.0', 'old.0 is damaged'],
      ['rm old.0', 'old.0 is missing'],
      ['rm old.state', 'old.state is missing'],
      ['echo \'{"version":1,"resources":[],"pending":[],"actions":{}}\' >old.state', 'old.state is damaged'],
      [': >run.json', 'run.json is damaged'],
      ['sed -i \'s/"version": 1/"version": 9/\' run.json', 'a newer provision wrote'],
      ['rm manifest.json', 'manifest.json is missing'],
      ['echo nonsense >outcome', 'outcome is damaged'],
      ['rm -r "$PWD"', '.001 is missing'],
      ['sed -i \'s/"resources": \\[/&null,/\' ../../state.json', 'state.json is damaged'],
      ['rm ../../state.json', 'state.json is not as the run'],
    ]) {
      it(script, async () => {
        await apply([write('1'), write('other', '/srv/other')]);
        await apply([write('2')]);
        one.exec(`cd ${lastFolder()} && ${script}`);
        expect(errorsOf(await cluster.rollback(undefined, { force: true }))).to.include(name);
        expect([one.read('/srv/app.conf'), one.read('/srv/other')]).to.eql(['2', 'other']);
      });
    }

    it('an original, also when an apply would bring it back', async () => {
      const task = (resources) => defineTask({ name: 'app', summary: '', describe: () => ({ resources }) });
      one.write('/srv/app.conf', 'original');
      await cluster.task(task([file({ path: '/srv/app.conf', content: 'ours' })]));
      one.exec('for copy in /var/lib/provision/originals/*; do : >"$copy"; done');
      expect(errorsOf(await cluster.rollback())).to.match(/originals\/\S+ is damaged/);
      expect(errorsOf(await cluster.task(task([])))).to.include('the original of /srv/app.conf, is damaged');
      expect((await cluster.task(task([]), { force: true })).ok).to.equal(true);
      expect(one.read('/srv/app.conf')).to.equal('ours');
    });
  });

  it('takes back a run that has lost its outcome and its first mark', async () => {
    await apply([write('1')]);
    one.exec(`cd ${lastFolder()} && rm outcome new.state.begun`);
    await cluster.rollback();
    expect(one.read('/srv/app.conf')).to.equal(undefined);
  });

  it('restores the mode on record, whatever has become of the backup', async () => {
    await apply([write('1')]);
    await apply([write('2')]);
    one.exec('chmod -R 777 /var/lib/provision');
    await cluster.rollback();
    expect(one.exec('stat -c %a /srv/app.conf; cat /srv/app.conf')).to.equal('644\n1');
  });

  it('keeps the backups of 20 changes, however many switches and failures follow', async function () {
    this.timeout(120_000);
    await apply([write('1')]);
    for (let count = 0; count < 22; count++) {
      await apply([write(String(count), '/srv/switch')], { name: 'switch.yaml', isSwitch: true });
      await cluster.apply([{ command: 'false' }], { hosts: ['one'] });
    }
    expect(readdirSync(one.path(RUNS))).to.have.length(41);
    expect(errorsOf(await cluster.rollback((await history()).at(-1).run))).to.equal('');
    expect(one.read('/srv/app.conf')).to.equal(undefined);
  });

  it("does only that run's work, and leaves what others own or owe", async () => {
    const block = (marker, content) => ({ block: { path: '/srv/shared', marker, content, create: true } });
    const owing = {
      hosts: 'all',
      tasks: [{ ...block('a', 'a'), notify: 'note' }],
      handlers: [{ name: 'note', command: 'touch /srv/noted' }],
    };
    await apply({ plays: [owing] }, { name: 'a.yaml', noRestart: true });
    one.exec("sed -i 's/^a$/by hand/' /srv/shared");
    await apply([block('b', 'b')], { name: 'b.yaml' });
    one.exec("sed -i 's/^by hand$/by hand again/' /srv/shared");
    expect(errorsOf(await cluster.rollback())).to.equal('');
    expect(one.read('/srv/shared')).to.equal('# BEGIN provision a\nby hand again\n# END provision a\n');
    expect(one.read('/srv/noted')).to.equal(undefined);
  });

  it("runs the playbook's validate on what comes back", async () => {
    const checked = (content) => [write(content, undefined, { validate: 'grep -qxFf /srv/allowed %s' })];
    one.write('/srv/allowed', 'old\nnew\n');
    await apply(checked('old\n'));
    await apply(checked('new\n'));
    one.write('/srv/allowed', 'new\n');
    expect(errorsOf(await cluster.rollback())).to.include('validating /srv/app.conf failed');
    expect(one.read('/srv/app.conf')).to.equal('new\n');
    one.write('/srv/allowed', 'old\n');
    await cluster.rollback();
    expect(one.read('/srv/app.conf')).to.equal('old\n');
  });
});
