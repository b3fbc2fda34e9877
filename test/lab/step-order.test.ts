import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { provisionJson, succeed } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { attachLab } from './harness/index.ts';
import { awaitIdle } from './support/pause.ts';
import { bareInventory, playbook } from './support/playbooks.ts';

const lab = attachLab();
const inventory = bareInventory(lab, ['w-1']);
const read = async (path) => (await lab.exec('w-1', `cat ${path}`, { reject: false })).stdout;
const file = (path, more = {}) => ({ file: { path, content: 'x' }, ...more });

describe('steps that depend on earlier ones', () => {
  before(() => lab.reset(['w-1']));

  it('run a handler once, after the last step that notified it and before the next', async () => {
    const handlers = [{ name: 'list', command: { cmd: 'echo /etc/order-* >>/run/seen' } }];
    const tasks = [
      file('/etc/order-1', { notify: 'list' }),
      { command: { cmd: 'touch /etc/order-2', creates: '/etc/order-2' }, notify: 'list' },
      { command: { cmd: 'touch /etc/order-3', creates: '/etc/order-3' } },
    ];
    await succeed(['apply', ...playbook([{ hosts: 'all', handlers, tasks }])], inventory);
    expect(await read('/run/seen')).to.equal('/etc/order-1 /etc/order-2');
  });

  it('judge a guard by what the earlier steps have left', async () => {
    await lab.exec('w-1', 'touch /run/old');
    const steps = playbook([
      { command: { cmd: 'mv /run/old /run/new', creates: '/run/new' } },
      { command: { cmd: 'echo needless >>/run/guarded', unless: 'test -e /run/new' } },
      { command: { cmd: 'echo needed >>/run/guarded', unless: 'test -e /run/old' } },
    ]);
    await succeed(['apply', ...steps], inventory);
    expect(await read('/run/guarded')).to.equal('needed');
  });

  it('are part of a saved plan, even while it is unknown whether they will run', async () => {
    const saved = join(scratchFolder(), 'plan.json');
    const [flag, path] = playbook([
      { command: { cmd: 'rm /run/flag', removes: '/run/flag' } },
      { command: { cmd: 'echo reviewed >/run/sealed', unless: 'test -e /run/flag' } },
    ]);
    await lab.exec('w-1', 'touch /run/flag');
    await succeed(['plan', flag, path, '--out', saved], inventory);
    writeFileSync(path, readFileSync(path, 'utf8').replace('reviewed', 'swapped'));
    const { stopped } = await provisionJson(['apply', '--plan', saved], inventory);
    expect(stopped.message).to.include('the plan is out of date');
    expect(await read('/run/sealed')).to.equal('');
  });

  it('fail on a guard that hangs, and leave the node free [long]', async () => {
    const steps = playbook([{ command: { cmd: 'true', unless: 'sleep 600' } }]);
    expect((await provisionJson(['apply', ...steps], inventory)).nodes[0].error).to.include('did not end within 30 s');
    await awaitIdle(lab, 'w-1');
  });
});
