import { expect } from 'chai';
import { describeOnScratch, errorsOf, scratchCluster } from '../engine/support/scratch-cluster.ts';

const file = (path, content) => ({ file: { path, content } });
const line = (regexp, text) => ({ line: { path: '/srv/shared', regexp, line: text, create: true } });
const folder = { directory: { path: '/srv/both', mode: '0700' } };

describeOnScratch('two playbooks on one node', () => {
  let cluster;
  const applyA = (flags = {}) =>
    cluster.apply([file('/srv/a', 'a'), line('^a=', 'a=1'), folder], { name: 'a.yaml', ...flags });
  const applyB = (steps, flags = {}) => cluster.apply(steps, { name: 'b.yaml', ...flags });
  before(async () => {
    cluster = await scratchCluster(['one']);
    expect(errorsOf(await applyA())).to.equal('');
  });
  after(() => cluster.stop());

  it("leave each other's work alone, as does site.yaml, and deleting a step removes nothing", async () => {
    expect(errorsOf(await applyB([file('/srv/b', 'b'), line('^b=', 'b=1'), folder]))).to.equal('');
    expect(errorsOf(await applyB([file('/srv/c', 'c')]))).to.equal('');
    expect(errorsOf(await cluster.run(cluster.site()))).to.equal('');
    expect(await applyA()).to.include({ ok: true, changed: false });
    expect(cluster.nodes.one.exec('cd /srv && cat a b c shared')).to.equal('abca=1\nb=1');
  });

  for (const [title, step] of Object.entries({
    'other content': file('/srv/a', 'b'),
    'a removal': { file: { path: '/srv/a', state: 'absent' } },
    'a line in its file': { line: { path: '/srv/a', line: 'x' } },
    'the file around its line': file('/srv/shared', ''),
    'another pattern for its line': line('^(a)=', 'a=2'),
    'another mode': { directory: { path: '/srv/both', mode: '0755' } },
  })) {
    it(`are refused ${title}`, async () => {
      expect(errorsOf(await applyB([step]))).to.include('playbook b.yaml would undo what playbook a.yaml did');
      expect(await applyA({ dryRun: true })).to.include({ ok: true, changed: false });
    });
  }

  it('hand a file over with --adopt', async () => {
    expect(errorsOf(await applyB([file('/srv/a', 'b')], { adopt: true }))).to.equal('');
    expect(errorsOf(await applyA())).to.include('playbook a.yaml would undo what playbook b.yaml did to /srv/a');
  });
});
