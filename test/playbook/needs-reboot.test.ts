// dnf and zypper are asked for real in test/lab/rpm. These are the systems that the lab lacks, and Debian.
import { expect } from 'chai';
import { shellScript } from '../../lib/remote/quote.ts';
import { shellWith, standIns } from '../resources/support.ts';
import { scratchFolder } from '../support/scratch.ts';

const DEBIAN = { 'apt-get': '', 'dpkg-query': '' };
const bootedIn = (seconds) => ({ 'proc/stat': `cpu 1\nbtime ${Math.floor(Date.now() / 1000) + seconds}\n` });
const KERNEL = { 'boot/vmlinuz-6.1.0': '' };
const OSTREE = { 'run/ostree-booted': '' };
const flatcar = (state) => ({ update_engine_client: `echo CURRENT_OP=UPDATE_STATUS_${state}` });

function ask(programs, files = {}) {
  const root = scratchFolder(files);
  const inRoot = (script) => script.replaceAll(/(?<= )\/(?=run|boot|proc)/g, `${root}/`);
  const shell = shellWith(standIns(programs, ['find', 'sed', 'tail']), inRoot);
  return shell.run(shellScript('lib/playbook/modules/shell/needs-reboot.sh'));
}

describe('a reboot', () => {
  for (const [title, status, programs, files] of [
    ["Debian's marker", 0, DEBIAN, { 'run/reboot-required': '' }],
    ['a kernel that Debian installed without a marker', 0, DEBIAN, { ...KERNEL, ...bootedIn(-86_400) }],
    ['a kernel from before the boot', 1, DEBIAN, { ...KERNEL, ...bootedIn(86_400) }],
    ['an update that Flatcar has applied', 0, flatcar('UPDATED_NEED_REBOOT')],
    ['an idle Flatcar', 1, flatcar('IDLE')],
    ['a pending deployment of CoreOS', 0, { 'rpm-ostree': 'exit 77', dnf: '' }, OSTREE],
    ['a CoreOS without one', 1, { 'rpm-ostree': '', dnf: 'exit 1' }, OSTREE],
    ["yum's hint", 0, { yum: '', 'needs-restarting': 'echo Reboot is required to ensure that; exit 1' }],
  ] as const) {
    it(`is ${status === 0 ? 'due' : 'not due'} with ${title}`, async () => {
      expect(await ask(programs, files)).to.include({ status });
    });
  }

  for (const [title, programs, remedy] of [
    ['yum without its tools', { yum: '' }, 'yum-utils'],
    ['an update engine that is off', { update_engine_client: 'exit 1' }, 'update-engine.service'],
    ['a zypper without the command', { zypper: 'exit 2' }, 'update the package zypper'],
    ['an unknown system', {}, 'only_if'],
  ] as const) {
    it(`cannot be told with ${title}`, async () => {
      const { status, stdout } = await ask(programs);
      expect(status).to.equal(2);
      expect(String(stdout)).to.include(remedy);
    });
  }
});
