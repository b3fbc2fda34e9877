import { expect } from 'chai';
import { changesOf, provisionJson, succeed } from '../../support/cli.ts';
import { startVm } from '../harness/vm/index.ts';
import { playbook } from '../support/playbooks.ts';
import { alone, lab, on, WORKER } from './support.ts';

const START = `set -e
  mkdir -p /etc/docker
  echo '{ "bridge": "none", "iptables": false, "ip6tables": false }' >/etc/docker/daemon.json
  systemctl start docker
  tar -cC /usr/bin busybox | docker import - busybox
  docker run --detach --name app --network none --stop-signal KILL busybox /busybox sleep 1d`;
const LIVE_RESTORE = `sed -i 's/{/{ "live-restore": true,/' /etc/docker/daemon.json && systemctl reload docker
  until [ "$(docker info --format '{{.LiveRestoreEnabled}}')" = true ]; do sleep 0.2; done`;

const withProxy = (...noProxy) => alone({ proxy: { https: lab.proxyUrl, scope: 'runtime', noProxy } });
const container = () => on("pgrep -f '^/busybox sleep' || true");
const daemon = () => on('systemctl show -P MainPID docker');

export function describeDocker() {
  before(async () => {
    await startVm(WORKER);
    await on(START);
  });

  it('without live restore, a change of the proxy is refused, and --no-restart leaves the restart pending', async () => {
    const before = await container();
    const [refused] = (await provisionJson('apply', withProxy())).nodes;
    expect(refused.error).to.equal(
      `"restart docker" would stop 1 running container, since Docker's live restore is off`,
    );
    await succeed('apply --no-restart', withProxy());
    expect((await provisionJson('apply', withProxy())).nodes[0].error).to.equal(refused.error);
    expect(await container())
      .to.equal(before)
      .and.not.equal('');
  });

  it('--force restarts it, which does stop the container', async () => {
    expect(changesOf(await succeed('apply --force', withProxy()), WORKER)).to.include('restart docker');
    expect(await container()).to.equal('');
  });

  it('a restart of containerd is refused only where the unit is bound to it, as older packages of Docker have it', async () => {
    const restart = playbook([{ service: { name: 'containerd', state: 'restarted' } }]);
    await on('docker start app');
    const before = await container();
    await succeed(['apply', ...restart], alone());
    expect(await container())
      .to.equal(before)
      .and.not.equal('');
    await on(`printf '[Unit]\\nBindsTo=containerd.service\\n' >/etc/systemd/system/docker.service.d/bound.conf
      systemctl daemon-reload`);
    expect((await provisionJson(['apply', ...restart], alone())).nodes[0].error).to.include('takes Docker down too');
  });

  it('once live restore is turned on as the refusal says, the container outlives the restart', async () => {
    const [before, daemonBefore] = [await container(), await daemon()];
    await on(LIVE_RESTORE);
    await succeed('apply', withProxy('.new.test'));
    expect(await daemon()).to.not.equal(daemonBefore);
    expect(await container())
      .to.equal(before)
      .and.not.equal('');
    expect(await on("docker info --format '{{.NoProxy}}'")).to.include('.new.test');
  });
}
