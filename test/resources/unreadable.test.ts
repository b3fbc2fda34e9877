import { expect } from 'chai';
import { system } from '../../lib/playbook/template/facts.ts';
import { ask } from '../../lib/remote/probe.ts';
import { kernelModule } from '../../lib/resources/kernel-module.ts';
import { runningUnits } from '../../lib/resources/service.ts';
import { user } from '../../lib/resources/user.ts';
import { failureOf, shellWith, standIns } from './support.ts';

const withPrograms = (scripts) => shellWith(standIns(scripts, ['tr', 'uname', 'nproc']));

describe('a program that fails', () => {
  const removal = user({ name: 'deploy', absent: true }).look(undefined);

  it('does not make a user absent', async () => {
    expect(await ask(withPrograms({ getent: 'exit 2' }), removal)).to.equal(undefined);
    for (const scripts of [{}, { getent: 'exit 1' }, { getent: 'echo deploy:x:1:1:::', id: 'exit 1' }])
      expect(await failureOf(ask(withPrograms(scripts), removal))).to.match(
        /accounts cannot be read.*getent passwd deploy/,
      );
  });

  it('does not make a unit stopped, or a node free of a kubelet', async () => {
    for (const probe of [runningUnits(['haproxy']), system.probe]) {
      expect(await failureOf(ask(withPrograms({ systemctl: 'exit 3' }), probe))).to.equal('no failure');
      for (const scripts of [{}, { systemctl: 'exit 1' }])
        expect(await failureOf(ask(withPrograms(scripts), probe))).to.include('a running systemd');
    }
  });

  it('does not make a kernel module unknown', async () => {
    const look = kernelModule({ name: 'no_such_module' })[1].look(undefined);
    expect((await ask(withPrograms({}), look)).unmet.message).to.include('modprobe is missing');
    expect((await ask(withPrograms({ modprobe: 'exit 1' }), look)).unmet.message).to.include('has no module');
  });
});
