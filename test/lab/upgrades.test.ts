import { expect } from 'chai';
import { provisionJson, statusesOf, succeed } from '../support/cli.ts';
import { attachLab } from './harness/index.ts';
import { balancerInventory, mainPids, openRepository, setUpBalancers } from './support/nodes.ts';
import { install, offer, offerRebuilt, versionsOn, withdraw } from './support/packages.ts';
import { bareInventory, playbook } from './support/playbooks.ts';
import { BUSINESS, underLoad } from './support/traffic.ts';

const lab = attachLab();
const summariesOf = ({ nodes: [{ changes }] }) => changes.map(({ summary }) => summary);
const wavesOf = ({ phases }) => phases.flatMap(({ waves }) => waves.map((wave) => wave.map(({ node }) => node)));

describe('versions of packages [long]', () => {
  const workers = ['w-1', 'w-2'];
  const names = ['sample', 'held', 'kubelet'];
  const inventory = bareInventory(lab, workers);
  const run = (command, values) => provisionJson([command, ...playbook([{ package: values }])], inventory);
  const versions = () => versionsOn(lab, 'w-2', names);
  before(async () => {
    await lab.reset(workers);
    await openRepository(lab, workers);
    await install(lab, workers, ['sample=1.0', 'held=1.0', 'kubelet=1.0']);
    await offer(lab, workers, ['sample=2.0', 'held=2.0', 'kubelet=2.0', 'other=1.0']);
    for (const name of workers) await lab.exec(name, 'apt-mark hold held; apt-get -q update');
  });

  it('are planned with both versions, in waves, and without what is held or excluded', async () => {
    const plan = await run('plan', { name: '*', state: 'latest', exclude: 'kube*' });
    expect([summariesOf(plan), wavesOf(plan)]).to.eql([['sample 1.0 to 2.0'], [['w-1'], ['w-2']]]);
    expect(await versions()).to.eql(['1.0', '1.0', '1.0']);
  });

  it('go up once, also if a held package is named, and back in a rollback', async () => {
    const upgrade = { name: ['sample', 'held', 'other'], state: 'latest', only_upgrade: true };
    expect(summariesOf(await run('apply', upgrade))).to.eql(['sample 1.0 to 2.0']);
    expect(await versionsOn(lab, 'w-2', [...names, 'other'])).to.eql(['2.0', '1.0', '1.0', '']);
    expect(await run('apply', upgrade)).to.include({ ok: true, changed: false });
    expect(summariesOf(await succeed('rollback', inventory))).to.eql(['sample 2.0 to 1.0']);
    expect(await versions()).to.eql(['1.0', '1.0', '1.0']);
  });

  it('follow `version` in both directions, but not over a hold', async () => {
    for (const [version, found] of [
      ['2.*', '2.0'],
      ['1.0', '1.0'],
    ]) {
      expect(await run('apply', { name: 'sample', version })).to.include({ ok: true, changed: true });
      expect(await versions()).to.eql([found, '1.0', '1.0']);
    }
    expect((await run('apply', { name: 'held', version: '2.0' })).nodes[0].remedy).to.include('apt-mark unhold');
    expect(await versions()).to.eql(['1.0', '1.0', '1.0']);
  });

  it('stop at the canary when a script of the new version fails, and go back there', async () => {
    await offer(lab, workers, ['sample=3.0'], 'exit 1');
    const report = await run('apply', { name: 'sample', state: 'latest' });
    expect(statusesOf(report)).to.eql({ 'w-1': 'rolled-back', 'w-2': 'not-reached' });
    expect((await lab.exec('w-1', "dpkg-query -W -f '${Version} ${Status}' sample")).stdout).to.equal(
      '1.0 install ok installed',
    );
    await withdraw(lab, workers, 'sample=3.0');
  });

  it('say so when no repository has the old version', async () => {
    await withdraw(lab, workers, 'sample=1.0');
    const report = await run('apply', { name: 'sample', state: 'latest' });
    expect(summariesOf(report)).to.eql(['sample 1.0 to 2.0; no way back to sample=1.0']);
    expect(JSON.stringify(await succeed('rollback', inventory))).to.include('no repository has sample=1.0');
    expect(await versions()).to.eql(['2.0', '1.0', '1.0']);
  });

  it('do not count as undone when a broken version has to stay', async () => {
    await withdraw(lab, workers, 'sample=2.0');
    await offer(lab, workers, ['sample=3.0'], 'exit 1');
    const report = await run('apply', { name: 'sample', state: 'latest' });
    expect(statusesOf(report)).to.eql({ 'w-1': 'failed', 'w-2': 'not-reached' });
    expect(JSON.stringify(report.nodes[0])).to.include('sample is left half installed');
  });
});

describe('an upgrade of HAProxy and Keepalived [long]', function () {
  this.timeout(300_000);
  const balancers = ['lb-1', 'lb-2'];
  const packages = ['haproxy', 'keepalived'];
  const inventory = balancerInventory(lab);
  const patch = ['--playbook', 'rolling-patch.yaml', '--hosts', 'balancers'];
  // The link of a program that was replaced ends in "(deleted)".
  const running = async (name) =>
    (await lab.exec(name, `readlink /proc/{${(await mainPids(lab, name, packages)).join()}}/exe`)).stdout;
  const rebuilt = async () =>
    (await Promise.all(balancers.map((name) => versionsOn(lab, name, packages))))
      .flat()
      .filter((version) => version.endsWith('+lab'));
  before(async () => {
    await setUpBalancers(lab);
    await offerRebuilt(lab, balancers, packages);
  });

  for (const [title, args, count] of [
    ['on both balancers', ['apply', ...patch, '--var', `packages=${packages.join()}`], 4],
    ['in its rollback', ['rollback', ...patch], 0],
  ] as const) {
    it(`loses no request ${title}`, async () => {
      const seen = await underLoad(`http://${BUSINESS}/`, () => succeed([...args], inventory), { longLived: 0 });
      console.log(`        ${seen.sent} requests, the longest gap ${Math.round(seen.longestGapMs)} ms`);
      expect(seen.failures).to.eql([]);
      expect(await rebuilt()).to.have.length(count);
      for (const name of balancers) expect(await running(name)).to.equal('/usr/sbin/haproxy\n/usr/sbin/keepalived');
      await succeed('status', inventory);
    });
  }
});
