import { expect } from 'chai';
import { shellScript } from '../../../lib/remote/quote.ts';
import { changesOf, succeed } from '../../support/cli.ts';
import { waitFor } from '../harness/index.ts';
import { playbook } from '../support/playbooks.ts';
import { lab, packages, RHEL, type SYSTEMS } from './support.ts';

export function dueReboots(system: (typeof SYSTEMS)[number]) {
  const { run, node } = system;
  const ask = () => run('sh', { input: shellScript('lib/playbook/modules/shell/needs-reboot.sh'), reject: false });
  const install = (name) => succeed(['apply', ...packages(name)], system.inventory());
  before(async () => {
    await system.reset();
    await succeed('apply', system.inventory());
  });

  it('is not seen after an ordinary install, nor while one runs', async () => {
    await run(`systemd-run --unit slow ${system.install} slow`);
    await waitFor('the install', () => run('[ -e /run/slow-started ]'));
    const meanwhile = await ask();
    await run('touch /run/slow-may-end');
    expect(meanwhile.exitCode, meanwhile.stdout).to.equal(1);
    await waitFor('its end', () => run('! systemctl is-active slow'));
    expect(await ask()).to.include({ exitCode: 1 });
  });

  it('is seen after the install of a core package, without the network, until the node has booted', async () => {
    await install('linux-firmware');
    const since = lab.proxyLog().length;
    expect(await ask()).to.include({ exitCode: 0 });
    const steps = [{ copy: { dest: '/run/due', content: 'x' }, when: 'facts.reboot_required' }];
    const flags = playbook([...steps, { reboot: { only_if_required: true, drain: false, hooks: false } }]);
    const planned = async () => changesOf(await succeed(['plan', ...flags], system.inventory()), node);
    expect(await planned()).to.eql(['create /run/due', 'reboot the node']);
    expect(lab.proxyLog().slice(since)).to.eql([]);
    await lab.powerOff(node);
    await lab.powerOn(node);
    expect(await planned()).to.eql([]);
  });

  if (system !== RHEL) return;

  it('cannot be told without the plugin, or with a broken dnf, though both exit 1', async () => {
    await run('find /usr/lib/python3 -name "needs_restarting*" -delete');
    expect(await ask()).to.include({ exitCode: 2 });
    expect((await ask()).stdout).to.include('Install the package dnf-plugins-core');
    await run('echo nonsense >/etc/dnf/dnf.conf');
    expect(await ask()).to.include({ exitCode: 2 });
    expect((await ask()).stdout).to.include('/etc/dnf/dnf.conf');
  });
}
