// What a run says beside its changes, and when it keeps quiet.
import { expect } from 'chai';
import { defineTask, file } from '../../lib/task-api.ts';
import { makeCertificate } from '../support/certificates.ts';
import { describeOnScratch, errorsOf, scratchCluster } from './support/scratch-cluster.ts';

const messagesOf = (remarks) => remarks.map(({ nodes, message }) => `${nodes.join()}: ${message}`);

describeOnScratch('the remarks of a run', () => {
  let cluster;
  beforeEach(async () => (cluster = await scratchCluster(['a', 'b', 'c'], { isQuick: true })));
  afterEach(() => cluster.stop());
  const writing = (files, more = {}) =>
    defineTask({
      name: 'mine',
      summary: 'files',
      describe: () => ({ resources: Object.entries(files).map(([path, content]) => file({ path, content })), ...more }),
    });

  it('include those about a change only where their task changes the node', async () => {
    const task = writing(
      { '/srv/x': 'x' },
      { notes: ['always'], onChange: { notes: ['note'], warnings: ['warning'] } },
    );
    const first = await cluster.task(task, { hosts: ['a'] });
    expect(messagesOf([...first.notes, ...first.warnings])).to.eql(['a: always', 'a: note', 'a: warning']);
    const plan = await cluster.task(task, { dryRun: true });
    expect(messagesOf([...plan.notes, ...plan.warnings])).to.eql(['a,b,c: always', 'b,c: note', 'b,c: warning']);
  });

  it('name a CA that goes with its file, from a bundle, or in a rollback, and none that comes or moves', async () => {
    const [old, next] = ['Old CA', 'Next CA'].map((name) => makeCertificate(name).pem);
    const hosts = ['a'];
    const dropped = (report) =>
      messagesOf(report.notes).map((note) => note.replace(/ \(expires \d{4}-\d\d-\d\d\)/, ''));
    const after = async (files, flags = {}) => dropped(await cluster.task(writing(files), { hosts, ...flags }));
    const note = (name, path) => [`a: this drops the CA "CN=${name}" from ${path}`];

    expect(await after({ '/srv/old.pem': old })).to.eql([]);
    expect(await after({ '/srv/next.pem': next }, { dryRun: true })).to.eql(note('Old CA', '/srv/old.pem'));
    expect(await after({ '/srv/both.pem': next + old.replaceAll('\n', '\r\n') })).to.eql([]);
    expect(dropped(await cluster.rollback(undefined, { hosts, dryRun: true }))).to.include.members(
      note('Next CA', '/srv/both.pem'),
    );
    expect(await after({ '/srv/both.pem': next })).to.eql(note('Old CA', '/srv/both.pem'));
  });

  it('advise to go on without failed nodes only if others are left, and never widen the selection', async () => {
    const advice = async (failing, hosts) => {
      const step = { assert: { that: `node.name not in ${JSON.stringify(failing)} or facts.hostname == ''` } };
      const report = await cluster.apply([step, { file: { path: '/srv/x', content: 'x' } }], { hosts });
      expect(errorsOf(report)).to.include('assertion');
      return report.stopped.remedy;
    };
    expect(await advice(['a'], ['a', 'b', 'c'])).to.match(/without: --hosts '!a'$/);
    expect(await advice(['a'], ['a', 'b'])).to.include("add '!a' to --hosts");
    expect(await advice(['a', 'b'], ['a', 'b'])).to.equal('Fix the cause and run again.');
  });
});
