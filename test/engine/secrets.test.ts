import { expect } from 'chai';
import { inspect } from '../../lib/engine/cluster/inspect.ts';
import { readHistory } from '../../lib/engine/state/history.ts';
import { defineTask, file, probe } from '../../lib/task-api.ts';
import { describeOnScratch, errorsOf, scratchCluster } from './support/scratch-cluster.ts';

const SECRET = 'Zq7x-s3cret';

describeOnScratch('a secret', () => {
  let cluster, node;
  beforeEach(async () => {
    // From a command, so that only a run which needs it knows it.
    cluster = await scratchCluster(['one'], { inventory: { secretVars: { token: { command: ['echo', SECRET] } } } });
    node = cluster.nodes.one;
    node.write('/srv/app.conf', 'port 1\n', 0o600);
  });
  afterEach(() => cluster.stop());

  /** All that a run gives out. */
  async function said(run) {
    const texts = [];
    const note = (text) => texts.push(text);
    note(await run({ emit: note, approve: async (plan) => note(plan) > 0 }));
    return JSON.stringify(texts);
  }
  const secretLine = { line: { path: '/srv/app.conf', line: 'token {{ token }}' } };
  const neighbour = { line: { path: '/srv/app.conf', line: 'port 2' }, validate: 'cat %s; false' };

  for (const [where, steps, sign] of [
    ['the failing validation of a neighbouring step', [secretLine, neighbour], 'validating /srv/app.conf failed'],
    ['fail_msg', [{ assert: { that: 'false', fail_msg: 'not {{ token }}' } }], 'not ********'],
    ['a path', [{ file: { path: '/srv/{{ token }}', content: 'x' } }], '/srv/********'],
    ['the path of a missing file', [{ line: { path: '/srv/{{ token }}', line: 'x' } }], '/srv/******** does not exist'],
    ['a path, encoded', [{ directory: '/srv/{{ token | b64encode }}' }], '/srv/********'],
    ['the output of a later command', [secretLine, { command: 'cat /srv/app.conf; false' }], 'token ********'],
  ] as const) {
    it(`in ${where} is masked`, async () => {
      const text = await said((flags) => cluster.apply(steps, flags));
      expect(text).to.include(sign).and.not.include(SECRET).and.not.include(btoa(SECRET));
    });
  }

  it('stays hidden in later runs, which are not given it', async () => {
    await cluster.apply([secretLine, { file: { path: '/srv/{{ token }}', content: 'x' } }]);
    const history = await inspect(cluster.site(), (askAll) => askAll(() => readHistory));
    const rollback = await said((flags) => cluster.rollback(undefined, { ...flags, dryRun: true }));
    const other = await said((flags) => cluster.apply([neighbour], { ...flags, name: 'other.yaml' }));
    expect([rollback, other].join()).to.include('remove').and.include('validating');
    expect([JSON.stringify(history), rollback, other].join()).not.to.include(SECRET);
  });

  it('stays hidden when a validation or a handler quotes what a rollback brings back', async () => {
    const handlers = [{ name: 'quote', command: '[ ! -e /srv/picky-handler ] || { cat /srv/app.conf; false; }' }];
    const validate = '[ ! -e /srv/picky-check ] || ! cat %s';
    for (const content of ['password {{ token }}\nport 1\n', 'plain']) {
      const tasks = [{ file: { path: '/srv/app.conf', content }, validate, notify: 'quote' }];
      expect(errorsOf(await cluster.apply({ plays: [{ hosts: 'all', tasks, handlers }] }))).to.equal('');
    }
    for (const picky of ['/srv/picky-handler', '/srv/picky-check']) {
      node.write(picky, '');
      expect(await said((flags) => cluster.rollback(undefined, flags)))
        .to.include('failed')
        .and.not.include(SECRET);
    }
  });

  it('is no longer masked once it has been replaced', async () => {
    const step = (content) => [{ file: { path: '/srv/grafana/app.conf', content } }];
    await cluster.apply(step('1'), { inventory: { secretVars: { token: 'grafana' } } });
    expect((await cluster.apply(step('2'))).nodes[0].changes[0].resource).to.equal('/srv/grafana/app.conf');
  });

  it('that the inventory holds is masked in what any command reads', async () => {
    node.write('/srv/token', `${SECRET} for docker://image@sha256`);
    const request = cluster.site({ inventory: { secretVars: { token: SECRET } } });
    const [{ value }] = await inspect(request, (askAll) => askAll(() => probe('cat /srv/token', String)));
    expect(value).to.equal('******** for docker://image@sha256');
  });

  describe('on a retired node', () => {
    const task = (content) =>
      defineTask({
        name: 'own',
        summary: '',
        describe: () => ({ resources: [file({ path: '/srv/own', content, sensitive: true })] }),
      });
    const retire = (run) => run({ inventory: { nodes: [{ ...cluster.listed[0], state: 'absent' }] } });
    beforeEach(async () => {
      node.write('/srv/own', 'original');
      for (const content of [SECRET, `${SECRET} again`]) await cluster.task(task(content));
      await cluster.apply([
        secretLine,
        { command: 'true {{ token }}' },
        { file: { path: '/srv/plain', content: 'stays' } },
      ]);
    });

    it('is left in no file and no backup, and the history stays', async () => {
      const clean = (flags) => cluster.task(task(''), { ...flags, isAll: true });
      expect(errorsOf(await retire(clean))).to.equal('');
      expect(node.exec(`grep -rl ${SECRET} /var/lib /srv /run; true`)).to.equal('');
      expect(['own', 'app.conf', 'plain'].map((name) => node.read(`/srv/${name}`))).to.eql([
        'original',
        'port 1\n',
        'stays',
      ]);
      expect(await retire(clean)).to.include({ ok: true, changed: false });
      expect(errorsOf(await cluster.rollback())).to.include('it deleted its backups when it was retired');
    });

    it('is warned of while a task that owns something takes no part', async () => {
      const { warnings } = await retire((flags) => cluster.apply([{ command: 'true' }], flags));
      expect(warnings[0].message).to.include('it keeps its backups, and what own installed');
    });
  });
});
