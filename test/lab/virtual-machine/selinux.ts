import { expect } from 'chai';
import { changesOf, succeed } from '../../support/cli.ts';
import { labInventory, waitFor } from '../harness/index.ts';
import { startVm } from '../harness/vm/index.ts';
import { balancerInventory, spare } from '../support/nodes.ts';
import { BUSINESS, get, underLoad } from '../support/traffic.ts';
import { holdersOf } from '../support/vips.ts';
import { alone, lab, on, reboot, SLOWLY } from './support.ts';

const [VM, PEER] = ['lb-3', 'lb-1'];
const inventory = balancerInventory(lab, {
  cluster: { name: 'lab' },
  nodes: [spare(lab, VM), ...[PEER, 'cp-1', 'w-1'].map((name) => spare(lab, name))],
  // An emulated machine can fall silent for longer than the usual three adverts.
  vrrpIps: [{ ip: BUSINESS, purpose: 'business', advertMilliseconds: 1000 }],
  loadBalancer: { frontends: { web: { port: 8480, targetPort: 80, to: 'worker' } } },
});
const URL = `http://${BUSINESS}:8480/`;
// It wrote the same files, and no module.
const AS_EARLIER_RELEASE = 'semodule --remove provision-keepalived && systemctl reload keepalived';
const LOAD_MODULE = 'run load the SELinux module provision-keepalived';

const onVm = (script) => on(script, VM);
const provision = (line) => succeed(line, inventory);
const apply = () => provision('apply --hosts balancers');
// In a unit, as the programs that write these files are, since a file's label depends on who made it.
const write = (value, path) => onVm(`systemd-run --quiet --service-type=oneshot sh -c 'echo ${value} >${path}'`);

async function holders() {
  const own = await onVm(`ip -o address show dev eth0 to ${BUSINESS}`);
  return [...(own ? [VM] : []), ...(await holdersOf(BUSINESS, [PEER]))].join();
}

const awaitHolder = (name) => waitFor(`${name} alone to hold the VIP`, async () => (await holders()) === name);

async function moveToVm() {
  if ((await holders()) === VM) return;
  await provision(`traffic drain ${PEER}`);
  await provision(`traffic resume ${PEER}`);
  await awaitHolder(VM);
}

async function start(selinux) {
  await lab.reset(undefined, { withPackages: true });
  await startVm(VM, { selinux });
}

async function showDenials() {
  console.log(
    await onVm("dmesg | grep -E 'avc:.*:(keepalived|haproxy)_t' | tail; journalctl -n 20 -u haproxy -u keepalived"),
  );
}

function afterFailure(work) {
  afterEach(async function () {
    if (this.currentTest.state === 'failed') await work();
  });
}

export function describeEnforcing() {
  before(async () => {
    await start('enforcing');
    await apply().catch(async (error) => {
      await showDenials();
      throw error;
    });
  });
  afterFailure(showDenials);

  it('it serves the VIP with both programs confined, and a second apply changes nothing', async () => {
    await moveToVm();
    expect((await get(URL)).body).to.equal('w-1:80');
    const domains = await onVm('getenforce; ps -o label= -C haproxy,keepalived | cut -d : -f 3 | sort -u');
    expect(domains.split('\n')).to.eql(['Enforcing', 'haproxy_t', 'keepalived_t']);
    expect((await apply()).changed).to.equal(false);
  });

  it('the holder is upgraded from an earlier release, and both programs reload, without losing a request', async () => {
    await onVm(AS_EARLIER_RELEASE);
    const changed = { ...inventory, loadBalancer: { ...inventory.loadBalancer, maxconn: 900 } };
    const { result, failures } = await underLoad(URL, () => succeed(`apply --hosts ${VM}`, changed));
    expect(changesOf(result, VM)).to.include.members([LOAD_MODULE, 'reload keepalived', 'reload haproxy']);
    expect(failures).to.eql([]);
  });

  it('Keepalived follows a hold, and the mark that HAProxy is down', async () => {
    // Without a peer, the VIP shows at once whether this node would take it.
    await on('systemctl stop keepalived', PEER);
    for (const path of [`/etc/keepalived/provision-hold-${BUSINESS}`, '/run/provision-haproxy-down']) {
      await write(1, path);
      await awaitHolder('');
      await write(0, path);
      await awaitHolder(VM);
    }
    await on('systemctl start keepalived', PEER);
  });

  it('a drain hands the VIP over, and outlasts a reboot', async () => {
    await provision(`traffic drain ${VM}`);
    expect(await holders()).to.equal(PEER);
    await on('systemctl stop keepalived', PEER);
    await reboot(VM);
    await waitFor(
      'Keepalived to keep out',
      () => onVm('journalctl -b -u keepalived | grep -i "entering FAULT"'),
      SLOWLY,
    );
    expect(await holders()).to.equal('');
    await provision(`traffic resume ${VM}`);
    await awaitHolder(VM);
    await on('systemctl start keepalived', PEER);
  });

  it('a drain that went unseen under an earlier release is kept by the upgrade, and takes effect', async () => {
    await onVm(AS_EARLIER_RELEASE);
    await moveToVm();
    await write(1, '/etc/keepalived/provision-drained');
    expect(await holders()).to.equal(VM);
    expect(changesOf(await apply(), VM)).to.include(LOAD_MODULE);
    expect(await holders()).to.equal(PEER);
    expect(await onVm('cat /etc/keepalived/provision-drained')).to.equal('1');
  });

  it("ca-rotation.yaml tries its URLs with the runtime's proxy", async () => {
    const trusting = alone(
      { proxy: { ...labInventory(lab).proxy, scope: 'runtime' }, caCertificates: [lab.caFile] },
      VM,
    );
    const rotate = ['apply', '--playbook', 'ca-rotation.yaml', '--var', `new_ca=${lab.caFile}`];
    await succeed('task proxy', trusting);
    await succeed(rotate, trusting);
    await succeed([...rotate, '--tags', 'retire', '--var', 'urls=["https://www.corp.test/"]'], trusting);
  });
}

export function describeReadOnlyUsr() {
  const READ_ONLY = 'mount --bind /usr /usr && mount -o remount,bind,ro /usr';
  afterFailure(showDenials);

  it('as on Flatcar, where SELinux is permissive and its policy is fixed, it holds the VIP', async () => {
    await start('permissive');
    await onVm(
      `${READ_ONLY} && mount --bind /var/lib/selinux /var/lib/selinux && mount -o remount,bind,ro /var/lib/selinux`,
    );
    await apply();
    await moveToVm();
    expect((await get(URL)).body).to.equal('w-1:80');
  });

  it('as on CoreOS, where the policy can be changed and is enforced, it holds the VIP too', async () => {
    await onVm('umount /var/lib/selinux');
    await apply();
    await onVm('setenforce 1 && systemctl restart haproxy keepalived');
    await awaitHolder(PEER);
    await moveToVm();
    expect((await get(URL)).body).to.equal('w-1:80');
  });
}
