import { expect } from 'chai';
import { provisionJson, succeed } from '../../support/cli.ts';
import { startVm } from '../harness/vm/index.ts';
import { playbook } from '../support/playbooks.ts';
import { alone, on, reboot, WORKER } from './support.ts';

const PREREQUISITES = 'apply --playbook kubernetes-prerequisites.yaml';
// One swap file is in fstab. The other has a unit, as zram and a partition that systemd finds by itself do.
const ADD_SWAP = `set -e
  for file in /listed /unlisted; do fallocate -l 16M $file; chmod 600 $file; mkswap -q $file; done
  echo '/listed none swap sw 0 0' >>/etc/fstab
  printf '[Swap]\\nWhat=/unlisted\\n[Install]\\nWantedBy=swap.target\\n' >/etc/systemd/system/unlisted.swap
  systemctl --quiet enable unlisted.swap
  swapon /listed /unlisted`;

const apply = (steps) => provisionJson(['apply', ...playbook(steps)], alone());
const loaded = () => on("grep -oE '^(br_netfilter|overlay|dummy) ' /proc/modules | sort | xargs");
const values = (keys) => on(`sysctl -n ${keys} | xargs`);

export function describeKernel() {
  before(() => startVm(WORKER));

  it('kubernetes-prerequisites.yaml and other settings hold now, and after a reboot', async () => {
    const settings = playbook([
      { sysctl: { name: 'vm.swappiness', value: '7' } },
      { sysctl: { name: 'kernel.printk', value: '3 4 1 3' } },
    ]);
    const expectPrepared = async () => {
      expect(await loaded()).to.equal('br_netfilter overlay');
      const keys = 'net.ipv4.ip_forward net.bridge.bridge-nf-call-iptables vm.swappiness kernel.printk';
      expect(await values(keys)).to.equal('1 1 7 3 4 1 3');
      expect(await on('swapon --show')).to.equal('');
    };
    await on(ADD_SWAP);
    await succeed(PREREQUISITES, alone());
    await succeed(['apply', ...settings], alone());
    await expectPrepared();
    await reboot();
    await expectPrepared();
    expect((await succeed(PREREQUISITES, alone())).changed).to.equal(false);
    expect((await succeed(['apply', ...settings], alone())).changed).to.equal(false);
  });

  it('a rollback unloads the modules, but for one that is in use by now', async () => {
    await on('mkdir -p /run/o/{a,b,c} && mount -t overlay -o lowerdir=/run/o/a:/run/o/b overlay /run/o/c');
    const { runs } = await succeed('history', alone());
    await succeed(['rollback', runs.at(-1).run], alone());
    expect(await loaded()).to.equal('overlay');
    expect(await values('net.ipv4.ip_forward vm.swappiness')).to.equal('0 60');
    expect(await on('ls /etc/modules-load.d /etc/sysctl.d')).to.not.include('provision');
    expect(await on('cat /etc/fstab')).to.include('/listed');
  });

  it('a value that the kernel refuses undoes the run', async () => {
    const report = await apply([{ modprobe: 'dummy' }, { sysctl: { name: 'vm.swappiness', value: '999' } }]);
    expect(report.nodes[0].error).to.include('vm.swappiness');
    expect(await values('vm.swappiness')).to.equal('60');
    expect(await on('ls /etc/sysctl.d')).to.not.include('provision');
  });

  it('a module is unloaded on request', async () => {
    await on('modprobe dummy');
    expect((await apply([{ modprobe: { name: 'dummy', state: 'absent' } }])).exitCode).to.equal(0);
    expect(await loaded()).to.equal('overlay');
  });

  for (const { title, line = '', step = 'dummy', expected = line } of [
    { title: 'that does not exist', step: 'no_such_module', expected: 'has no module' },
    { title: 'that would not be loaded at boot', line: 'blacklist dummy' },
    { title: 'whose loading is switched off', line: 'install dummy /bin/true' },
    { title: 'that is built in, and should go', step: { name: 'ext4', state: 'absent' }, expected: 'built into' },
  ]) {
    it(`the plan refuses a module ${title}`, async () => {
      await on(`echo '${line}' >/etc/modprobe.d/hardening.conf`);
      const report = await provisionJson(['plan', ...playbook([{ modprobe: step }])], alone());
      expect(report.nodes[0].error).to.include(expected);
    });
  }

  it('a module is loaded once an earlier step has taken it off the blacklist', async () => {
    await on("echo 'blacklist dummy' >/etc/modprobe.d/hardening.conf");
    const steps = [
      { line: { path: '/etc/modprobe.d/hardening.conf', line: 'blacklist dummy', state: 'absent' } },
      { modprobe: 'dummy' },
    ];
    await succeed(['apply', ...playbook(steps)], alone());
    expect(await loaded()).to.equal('dummy overlay');
  });

  it('a rollback takes back a limit in bytes, whose old value the kernel refuses', async () => {
    expect((await apply([{ sysctl: { name: 'vm.dirty_bytes', value: '100000000' } }])).exitCode).to.equal(0);
    await succeed('rollback', alone());
    expect(await values('vm.dirty_bytes vm.dirty_ratio')).to.equal('0 20');
  });
}
