import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { changesOf, provision, provisionJson, statusesOf, succeed } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { attachLab, labInventory, waitFor } from './harness/index.ts';
import { mainPids, spare } from './support/nodes.ts';
import { pauseAt } from './support/pause.ts';

const lab = attachLab();
const CONTROL_PLANES = ['cp-1', 'cp-2', 'cp-3'];
let changes = 0;

/** Each call gives another proxy setting for containerd alone, and so a restart on every node. */
function nextChange() {
  const { cluster, ssh, nodes, proxy } = labInventory(lab);
  const consumers = { crio: false, docker: false, k3s: false, rke2: false, k0s: false };
  return {
    cluster,
    ssh,
    nodes: nodes.filter((node) => !node.roles.includes('balancer')),
    proxy: { ...proxy, scope: 'runtime', consumers, noProxy: `change-${++changes}.test` },
  };
}
const containerds = async (names) =>
  (await Promise.all(names.map((name) => mainPids(lab, name, ['containerd'])))).flat();
const wavesOf = ({ phases }) => phases[0].waves.map((wave) => wave.map(({ node }) => node).join());

describe('rollouts', () => {
  before(() => lab.reset());

  it('restarts a canary, then control planes one at a time beside the other workers, and logs every event', async () => {
    await lab.powerOn('w-3');
    const inventory = nextChange();
    inventory.nodes.push(spare(lab, 'w-3'));
    expect(wavesOf(await succeed('plan', inventory))).to.eql(['w-1', 'cp-1,w-2', 'cp-2,w-3', 'cp-3']);
    const log = `${scratchFolder()}/events.jsonl`;
    await succeed(`apply --batch 2 --concurrency 3 --log ${log}`, inventory);
    const events = readFileSync(log, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(events.filter(({ changesNodes }) => changesNodes).map(({ nodes }) => nodes.join())).to.eql([
      'w-1',
      'cp-1,w-2,w-3',
      'cp-2',
      'cp-3',
    ]);
    expect(events.at(-1)).to.include({ type: 'report', ok: true });
  });

  it('waits for an API server that was ready before, and only then changes the next node', async () => {
    await lab.exec(
      'cp-1',
      `printf '[Service]\\nExecStartPost=systemctl stop backend\\n' >/etc/systemd/system/containerd.service.d/api.conf && systemctl daemon-reload`,
    );
    const before = await containerds(CONTROL_PLANES);
    const run = succeed('apply --hosts control-planes', nextChange());
    await waitFor('the gate', () =>
      lab.exec(
        'cp-1',
        'tail -n 1 "$(ls -d /var/lib/provision/runs/* | tail -n 1)/log" | grep await_gate && ! systemctl is-active backend',
      ),
    );
    expect((await containerds(CONTROL_PLANES)).slice(1)).to.eql(before.slice(1));
    await lab.exec(
      'cp-1',
      'rm /etc/systemd/system/containerd.service.d/api.conf && systemctl daemon-reload && systemctl start backend',
    );
    await run;
    expect((await containerds(CONTROL_PLANES)).filter((pid) => before.includes(pid))).to.eql([]);
  });

  it('needs --force for a restart that would take the quorum, also when the sick peer is not selected', async () => {
    await lab.exec('cp-3', 'systemctl stop backend');
    const inventory = nextChange();
    const refused = await provisionJson('apply --hosts cp-1', inventory);
    expect(refused).to.include({ exitCode: 1, changed: false });
    expect(refused.nodes[0].error).to.equal(
      '"restart containerd" would take the quorum of the control planes: cp-3 is not healthy',
    );
    await lab.exec('cp-1', 'mv /usr/bin/curl /usr/bin/curl.off');
    const withoutCurl = await provisionJson('plan --hosts cp-1', inventory);
    await lab.exec('cp-1', 'mv /usr/bin/curl.off /usr/bin/curl');
    expect(withoutCurl.nodes[0].error).to.equal(refused.nodes[0].error);
    expect(changesOf(await succeed('apply --hosts cp-3', inventory), 'cp-3')).to.include('restart containerd');
    expect(changesOf(await succeed('apply --hosts cp-1 --force', inventory), 'cp-1')).to.include('restart containerd');
    await lab.exec('cp-3', 'systemctl start backend');
  });

  it('stops before the next wave when a peer fails during the run', async () => {
    const pause = await pauseAt(lab, 'cp-1', 'restart containerd');
    const run = provisionJson('apply --hosts control-planes', nextChange());
    await pause.reached(run);
    await lab.exec('cp-3', 'systemctl stop backend');
    await pause.resume();
    expect(statusesOf(await run)).to.eql({ 'cp-1': 'changed', 'cp-2': 'failed', 'cp-3': 'not-reached' });
    await lab.exec('cp-3', 'systemctl start backend');
  });

  it('rolls back a node whose unit does not come up, and goes on only within --max-failures', async () => {
    await succeed('apply --hosts workers', nextChange());
    const inventory = nextChange();
    const refusal = `[Service]\\nExecStartPre=/bin/sh -c "! grep -q ${inventory.proxy.noProxy} /etc/provision/proxy.env"\\n`;
    await lab.exec(
      'w-1',
      `printf '${refusal}' >/etc/systemd/system/containerd.service.d/picky.conf && systemctl daemon-reload`,
    );
    const settings = () => lab.exec('w-1', 'systemctl is-active containerd && cat /etc/provision/proxy.env');
    const before = await settings();
    expect(statusesOf(await provisionJson('apply --hosts workers', inventory))).to.eql({
      'w-1': 'rolled-back',
      'w-2': 'not-reached',
    });
    expect(await settings()).to.eql(before);
    const report = await provisionJson('apply --hosts workers --max-failures 1', inventory);
    expect(report.exitCode).to.equal(1);
    expect(statusesOf(report)).to.eql({ 'w-1': 'rolled-back', 'w-2': 'changed' });
  });

  it('is not blocked by a dead worker, and reports it', async () => {
    const inventory = nextChange();
    inventory.nodes.find(({ name }) => name === 'w-1').ssh = { port: 9 };
    const report = await provisionJson('apply --hosts workers', inventory);
    expect(report.exitCode).to.equal(1);
    expect(statusesOf(report)).to.eql({ 'w-1': 'unreachable', 'w-2': 'changed' });
  });

  it('leaves a restart pending with --no-restart, shows it, and does it later', async () => {
    const inventory = nextChange();
    const before = await containerds(['w-2']);
    expect((await provision('apply --hosts w-2 --no-restart', inventory)).stderr).to.include(
      '"restart containerd" is left pending',
    );
    expect(await containerds(['w-2'])).to.eql(before);
    expect((await provisionJson('status --hosts w-2', inventory)).pending).to.eql([
      { action: 'restart containerd', nodes: ['w-2'] },
    ]);
    expect((await provisionJson('plan --hosts w-2 --exit-code', inventory)).exitCode).to.equal(3);
    expect(changesOf(await succeed('apply --hosts w-2', inventory), 'w-2')).to.eql(['restart containerd']);
    expect(await containerds(['w-2'])).not.to.eql(before);
    expect((await provisionJson('status --hosts w-2', inventory)).pending).to.eql([]);
  });

  describe('at Ctrl-C', () => {
    async function interruptChange() {
      const pause = await pauseAt(lab, 'w-1', 'restart containerd');
      const inventory = nextChange();
      const run = provision('apply --hosts workers', inventory);
      let said = '';
      run.stderr.on('data', (chunk) => (said += chunk));
      await pause.reached(run);
      run.kill('SIGINT');
      await waitFor('the notice', () => said.includes('waiting for the changes in flight'));
      return { run, pause, inventory };
    }

    it('finishes the change in flight, starts no other, and prints where things stand', async () => {
      const { run, pause } = await interruptChange();
      await pause.resume();
      const { exitCode, stdout } = await run;
      expect(exitCode).to.equal(130);
      expect(stdout).to.match(/changed +w-1 .*\n +not-reached +w-2/);
    });

    it('leaves at once the second time, and the node finishes by itself', async () => {
      const { run, pause, inventory } = await interruptChange();
      run.kill('SIGINT');
      expect((await run).exitCode).to.equal(130);
      await pause.resume();
      expect(statusesOf(await succeed('apply --hosts workers', inventory))).to.eql({
        'w-1': 'unchanged',
        'w-2': 'changed',
      });
    });
  });
});
