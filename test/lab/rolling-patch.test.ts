import { expect } from 'chai';
import { provision, provisionJson, statusesOf, succeed } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { KUBECTL_ENV, kubectl, kubernetes, removeCluster } from './harness/cluster/index.ts';
import { attachLab, describeWith, labInventory, waitFor } from './harness/index.ts';
import { describeFigures, setUpCluster, underKubectl } from './support/kubernetes.ts';
import { withFirmware } from './support/nodes.ts';
import { install, offer, offerRebuilt, versionsOn } from './support/packages.ts';
import { playbook } from './support/playbooks.ts';

const lab = attachLab();
const inventory = labInventory(lab);
const all = inventory.nodes.map(({ name }) => name);
const env = KUBECTL_ENV;
const PATCH = ['--playbook', 'rolling-patch.yaml', '--var', 'drain_timeout=1'];

const onAll = (read) => Promise.all(all.map(read));
const boots = () => onAll(async (name) => (await lab.exec(name, 'cat /proc/sys/kernel/random/boot_id')).stdout);
const versions = async () => (await onAll((name) => versionsOn(lab, name, ['sample', 'kubelet']))).map(String);
const cordoned = async () => (await kubectl('get nodes --field-selector spec.unschedulable=true -o name')).stdout;

describeWith([kubernetes], 'rolling-patch.yaml on a real cluster [long]', function () {
  this.timeout(600_000);
  before(async () => {
    await setUpCluster(lab, inventory);
    await install(lab, all, ['sample=1.0', 'kubelet=1.0']);
    await offerRebuilt(lab, ['lb-1', 'lb-2'], ['haproxy', 'keepalived']);
    await offer(lab, all, ['sample=2.0', 'kubelet=2.0']);
    await offer(lab, ['cp-2', 'w-1'], ['sample=2.0'], 'touch /run/reboot-required');
  });
  after(removeCluster);

  const tomorrow = () => new Date(Date.now() + 36 * 3600_000).toUTCString().slice(0, 3).toLowerCase();
  for (const [what, rule] of Object.entries({
    gate: () => ({ delegateTo: 'localhost', gate: 'kubectl get configmap go-ahead' }),
    window: () => ({ window: { days: [tomorrow()] } }),
  })) {
    it(`changes nothing at a closed ${what}`, async () => {
      const flags = playbook({
        rollout: [{ name: 'guarded', hosts: 'all', width: '100%', ...rule() }],
        plays: [{ import_playbook: 'rolling-patch.yaml' }],
      });
      const report = await provisionJson(['apply', ...flags], inventory, { env });
      expect(JSON.stringify(report)).to.include(`the ${what} of \\"guarded\\" is closed`);
      expect([report.exitCode, await versions(), await cordoned()]).to.eql([1, all.map(() => '1.0,1.0'), '']);
    });
  }

  it('loses no write, visits each node once, and reboots only those that need it', async () => {
    await kubectl(`create deployment web --image ${lab.image} --replicas 2`);
    const before = await boots();
    const patch = () => withFirmware(lab, all, () => succeed(['apply', ...PATCH], inventory, { env }));
    const seen = await underKubectl(lab, patch);
    console.log(`        ${describeFigures(seen)}`);
    expect(seen.lost).to.eql([]);
    // A request that is under way when the VIP moves, or when etcd's leader does, gets an error.
    expect(seen.failures.length, seen.failures.join('\n')).to.be.at.most(seen.reconnectsMs.length + 1);
    expect(seen.fewestEtcdMembers).to.be.above(1);

    const visits = seen.result.phases.flatMap(({ waves }) => waves.flat().map(({ node }) => node));
    expect(visits).to.have.members(all);
    expect((await boots()).flatMap((boot, index) => (boot === before[index] ? [] : all[index]))).to.eql([
      'cp-2',
      'w-1',
    ]);
    expect([await versions(), await cordoned()]).to.eql([all.map(() => '2.0,1.0'), '']);
    expect((await kubectl('get pods -l app=web -o jsonpath={..nodeName}')).stdout).to.equal('w-1 w-1');
    expect(await succeed(['apply', ...PATCH], inventory, { env })).to.include({ changed: false });
  });

  it('has a later run of another playbook uncordon the node, when the controller was killed after the drain', async () => {
    await offer(lab, ['w-2'], ['kubelet=3.0'], 'touch /run/began; until [ -e /run/may-end ]; do sleep 0.1; done');
    const args = ['apply', ...PATCH, '--hosts', 'w-2', '--var', 'upgrade_kubernetes=true'];
    const home = scratchFolder();
    const run = provision(args, inventory, { env: { ...env, HOME: home } });
    await waitFor('the upgrade to begin', () => lab.exec('w-2', 'test -e /run/began'), { timeout: 60_000 });
    run.kill('SIGKILL');
    await run;
    await lab.exec('w-2', 'touch /run/may-end');
    expect(await cordoned()).to.equal('node/w-2');

    const report = await succeed('apply --hosts w-2', inventory, { env: { ...env, HOME: home } });
    expect(statusesOf(report)).to.eql({ 'w-2': 'changed' });
    expect([await cordoned(), await versionsOn(lab, 'w-2', ['kubelet'])]).to.eql(['', ['3.0']]);
    expect(await succeed('plan --hosts w-2', inventory, { env })).to.include({ changed: false });
  });

  it('has it do the same for rolling-reboot.yaml, when the controller was killed during the reboot', async () => {
    const options = { env: { ...env, HOME: scratchFolder() } };
    const args = 'apply --playbook rolling-reboot.yaml --hosts w-2 --var drain_timeout=1';
    const run = provision(args, inventory, options);
    const isOff = () =>
      lab.exec('w-2', 'true').then(
        () => false,
        () => true,
      );
    await waitFor('w-2 to go down', isOff, { timeout: 60_000 });
    run.kill('SIGKILL');
    await run;
    const isBack = async () => {
      await lab.powerOn('w-2');
      return (await provisionJson('plan --hosts w-2', inventory, options)).changed;
    };
    await waitFor('a plan with the pending hook', isBack, { timeout: 60_000 });
    expect(await cordoned()).to.equal('node/w-2');
    await succeed('apply --hosts w-2', inventory, options);
    expect(await cordoned()).to.equal('');
  });
});
