import { expect } from 'chai';
import { statusesOf, succeed } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { attachLab, labInventory } from './harness/index.ts';
import { playbook } from './support/playbooks.ts';

const lab = attachLab();
const inventory = labInventory(lab);

describe('nodes split with --shard', () => {
  before(() => lab.reset(['w-1', 'w-2', 'cp-1']));

  it('have each worker set up by one of the runners that work at once, and no other node', async () => {
    const reports = await Promise.all(['1/2', '2/2'].map((shard) => succeed(`apply --shard ${shard}`, inventory)));
    expect(reports.map(statusesOf)).to.eql([{ 'w-1': 'changed' }, { 'w-2': 'changed' }]);
    const pulls = await Promise.all(['w-1', 'w-2', 'cp-1'].map((name) => lab.pull(name)));
    expect(pulls.map(({ ok }) => ok)).to.eql([true, true, false]);
  });

  it('warns that a rollback reaches one shard, and undoes both from the earlier run [long]', async () => {
    const { warnings } = await succeed('rollback --dry-run --hosts workers', inventory);
    expect(JSON.stringify(warnings)).to.match(/that run was shard [12]\/2 alone/);
    const { runs } = await succeed('history --hosts workers', inventory);
    const report = await succeed(`rollback ${runs.at(-1).run} --hosts workers`, inventory);
    expect(statusesOf(report)).to.eql({ 'w-1': 'changed', 'w-2': 'changed' });
    for (const name of ['w-1', 'w-2']) expect(await lab.pull(name)).to.include({ ok: false });
  });

  it('keeps the shard in a saved plan [long]', async () => {
    const saved = `${scratchFolder()}/plan.json`;
    await succeed(`plan --shard 2/2 --out ${saved}`, inventory);
    expect(statusesOf(await succeed(`apply --plan ${saved}`, inventory))).to.eql({ 'w-2': 'changed' });
    expect((await succeed('history --hosts w-2', inventory)).runs[0]).to.include({ shard: '2/2' });
  });

  it('have their runners wait for each other in a rollout group with a fixed width', async () => {
    const note = 'date +%s%N >>/run/outage';
    const plays = [{ hosts: 'all', tasks: [{ command: { cmd: `${note}; sleep 0.5; ${note}`, disruptive: true } }] }];
    const flags = playbook({ plays, rollout: [{ name: 'storage', hosts: 'worker', width: 1 }] });
    await Promise.all(['1/2', '2/2'].map((shard) => succeed(['apply', '--shard', shard, ...flags], inventory)));
    const notes = await Promise.all(['w-1', 'w-2'].map((name) => lab.exec(name, 'cat /run/outage')));
    const times = notes
      .map(({ stdout }) => stdout)
      .toSorted()
      .join('\n')
      .split('\n');
    expect(times).to.have.length(4).and.eql(times.toSorted());
  });
});
