import { expect } from 'chai';
import { defineTask, file, restart } from '../../lib/task-api.ts';
import { describeOnScratch, errorsOf, scratchCluster } from './support/scratch-cluster.ts';

// test/lab/virtual-machine/docker.ts has the real Docker. This covers the ways in which a run can come to restart it.
const SYSTEMCTL = `#!/bin/sh
case $* in
  is-system-running) echo running ;;
  '--quiet is-active'*) ;;
  *MainPID*) echo ActiveState=active ;;
  is-active*) for word; do case $word in -* | is-active) ;; *) echo active ;; esac; done ;;
  *Names,Requires*) printf 'docker.service\\ndocker.socket\\n\\n%s\\n\\n' "$(cat /srv/binds-to 2>/dev/null)" ;;
  *--value*) echo active ;;
  *show*) for word; do case $word in docker* | containerd*) printf 'ActiveState=active\\nLoadState=loaded\\n\\n' ;; esac; done ;;
  '--quiet restart'* | '--quiet stop'*) echo "$*" >>/srv/calls ;;
esac
`;
const write = (notify) => ({ file: { path: '/srv/settings', content: 'new' }, notify });
const service = (state, name = 'docker') => ({ service: { name, state } });

describeOnScratch("the guard on Docker's containers", () => {
  let cluster;
  let node;
  beforeEach(async () => {
    cluster = await scratchCluster(['one']);
    node = cluster.nodes.one;
    node.write('/usr/local/sbin/systemctl', SYSTEMCTL);
    node.write('/usr/local/sbin/docker', '#!/bin/sh\ncat /srv/info\n', 0o755);
    node.write('/run/systemd/system/docker.service', '[Service]\n');
    node.write('/run/docker.pid', '1');
    node.write('/srv/info', 'false 1 1\n');
  });
  afterEach(() => cluster.stop());

  const STOPPING = {
    'a handler': [write('restart docker')],
    'a handler of its socket': [write('restart docker.socket')],
    'a restart': [service('restarted', 'docker.service')],
    'a stop': [service('stopped')],
    'a stop and a start': [service('stopped'), write(undefined), service('started')],
  };
  for (const [title, steps] of Object.entries(STOPPING)) {
    it(`refuses ${title}`, async () => {
      expect(errorsOf(await cluster.apply(steps))).to.include('would stop 2 running containers');
      expect([node.read('/srv/calls'), node.read('/srv/settings')]).to.eql([undefined, undefined]);
    });
  }

  it("refuses a task's restart, and again when it is pending, until it is forced", async () => {
    const resources = [file({ path: '/srv/settings', content: 'new', notify: [restart('docker')] })];
    const task = defineTask({ name: 'own', summary: '', describe: () => ({ resources }) });
    expect(errorsOf(await cluster.task(task))).to.include('--no-restart');
    expect(errorsOf(await cluster.task(task, { noRestart: true }))).to.equal('');
    expect(errorsOf(await cluster.task(task))).to.include('"restart docker" would stop');
    expect(node.read('/srv/calls')).to.equal(undefined);
    expect(errorsOf(await cluster.task(task, { force: true }))).to.equal('');
    expect(node.read('/srv/calls')).to.include('restart docker');
  });

  it('refuses a rollback that would restart it', async () => {
    await cluster.apply([write('restart docker')], { force: true });
    expect(errorsOf(await cluster.rollback())).to.include('would stop 2 running containers');
  });

  it('refuses a restart of containerd only where Docker is bound to it', async () => {
    expect(errorsOf(await cluster.apply([service('restarted', 'containerd')]))).to.equal('');
    node.write('/srv/binds-to', 'containerd.service');
    expect(errorsOf(await cluster.apply([service('restarted', 'containerd')]))).to.include('takes Docker down too');
  });

  it('does not take silence for safety', async () => {
    node.write('/srv/info', '');
    expect(errorsOf(await cluster.apply([service('restarted')]))).to.include('may stop every container');
  });

  it('allows a reload, and a restart with live restore or without containers', async () => {
    expect(errorsOf(await cluster.apply([service('reloaded')]))).to.equal('');
    for (const info of ['true 2 0\n', 'false 0 0\n']) {
      node.write('/srv/info', info);
      expect(errorsOf(await cluster.apply([service('restarted')]))).to.equal('');
    }
  });
});
