import { expect } from 'chai';
import { describeOnScratch, errorsOf, scratchCluster } from '../engine/support/scratch-cluster.ts';
import { statusesOf } from '../support/cli.ts';

const file = (path, more = {}) => ({ file: { path, content: 'x' }, ...more });

describeOnScratch('steps that depend on earlier ones', () => {
  let cluster, node;
  beforeEach(async () => {
    cluster = await scratchCluster(['one', 'two']);
    node = cluster.nodes.one;
  });
  afterEach(() => cluster.stop());
  const applyToOne = async (content) => errorsOf(await cluster.apply(content, { hosts: ['one'] }));

  it('run a handler once, after the last step that notified it and before the next', async () => {
    const handlers = [{ name: 'list', command: { cmd: 'echo /srv/order-* >>/run/seen' } }];
    const tasks = [
      file('/srv/order-1', { notify: 'list' }),
      { command: { cmd: 'touch /srv/order-2', creates: '/srv/order-2' }, notify: 'list' },
      { command: { cmd: 'touch /srv/order-3', creates: '/srv/order-3' } },
    ];
    expect(await applyToOne({ plays: [{ hosts: 'all', handlers, tasks }] })).to.equal('');
    expect(node.read('/run/seen')).to.equal('/srv/order-1 /srv/order-2\n');
  });

  it('judge a guard by what the earlier steps have left', async () => {
    node.write('/run/old', '');
    const steps = [
      { command: { cmd: 'mv /run/old /run/new', creates: '/run/new' } },
      { command: { cmd: 'echo needless >>/run/guarded', unless: 'test -e /run/new' } },
      { command: { cmd: 'echo needed >>/run/guarded', unless: 'test -e /run/old' } },
    ];
    expect(await applyToOne(steps)).to.equal('');
    expect(node.read('/run/guarded')).to.equal('needed\n');
  });

  it('take one batch through the whole play before the next', async () => {
    const note = (word) => ({ command: `echo {{ node.name }} ${word} >>/mnt/notes` });
    const tasks = [note('first'), file('/srv/between'), note('last')];
    expect(errorsOf(await cluster.apply({ plays: [{ hosts: 'all', serial: 1, tasks }] }))).to.equal('');
    expect(node.exec('cat /mnt/notes').split('\n')).to.eql(['one first', 'one last', 'two first', 'two last']);
  });

  it('reach no later batch after a failure', async () => {
    const report = await cluster.apply({ plays: [{ hosts: 'all', serial: '50%', tasks: [{ command: 'false' }] }] });
    expect(statusesOf(report)).to.eql({ one: 'rolled-back', two: 'not-reached' });
  });

  it("run a command's undo while the script that it needs is still there", async () => {
    const script = { file: { path: '/srv/setup.sh', content: 'echo "$1" >/srv/set-up' } };
    const command = { command: { cmd: 'sh /srv/setup.sh on', undo: 'sh /srv/setup.sh off' } };
    expect(await applyToOne([script, command])).to.equal('');
    expect(errorsOf(await cluster.rollback())).to.equal('');
    expect([node.read('/srv/set-up'), node.read('/srv/setup.sh')]).to.eql(['off\n', undefined]);
  });
});
