import { expect } from 'chai';
import { provision, succeed } from '../support/cli.ts';
import { attachLab } from './harness/index.ts';
import { bareInventory } from './support/playbooks.ts';

const lab = attachLab();
const one = bareInventory(lab, ['w-1']);
const two = bareInventory(lab, ['w-1', 'w-2']);

describe('exec and facts', () => {
  before(() => lab.reset(['w-1', 'w-2']));

  it('group equal outputs, and pass arguments as they were typed', async () => {
    const { stdout, exitCode } = await provision(
      ['exec', '--hosts', 'workers', '--', 'printf', '%s\\n', '$HOME; a'],
      two,
    );
    expect({ stdout, exitCode }).to.eql({ stdout: 'w-1, w-2\n  $HOME; a', exitCode: 0 });
  });

  it('run one word as a script, as root, and fail when it does', async () => {
    const { stdout, exitCode } = await provision(
      ['exec', '--json', '--', 'id -u; hostname >&2; [ $(hostname) = w-1 ]'],
      two,
    );
    expect(exitCode).to.equal(1);
    expect(JSON.parse(stdout).nodes).to.eql([
      { name: 'w-1', exitCode: 0, stdout: '0\n', stderr: 'w-1' },
      { name: 'w-2', exitCode: 1, stdout: '0\n', stderr: 'w-2' },
    ]);
  });

  it('end a command at its timeout [long]', async () => {
    expect((await provision('exec --timeout 1s -- sleep 30', one)).stdout).to.equal('w-1 (ended after 1 s)');
  });

  it('show what templates see', async () => {
    const [{ facts }] = (await succeed('facts', one)).nodes;
    expect(facts).to.include({
      hostname: 'w-1',
      package_manager: 'apt',
      kernel: (await lab.exec('w-1', 'uname -r')).stdout,
    });
    expect(facts.os).to.include({ id: 'debian', family: 'debian', version: String(lab.debian) });
    expect(facts.addresses).to.include('192.0.2.16');
  });
});
