import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { changesOf, provision, provisionJson, statusesOf, succeed } from '../support/cli.ts';
import { scratchFolder } from '../support/scratch.ts';
import { attachLab, labInventory } from './harness/index.ts';
import { balancerInventory, openRepository, setUpBalancers, withFirmware } from './support/nodes.ts';
import { bareInventory, playbook, standInForModprobe } from './support/playbooks.ts';
import { answersOf, BUSINESS, underLoad } from './support/traffic.ts';

const lab = attachLab();
const on = async (script, name = 'w-1') => (await lab.exec(name, script, { reject: false })).stdout;
const bootOf = (name) => on('cat /proc/sys/kernel/random/boot_id', name);

/** A kubectl that only notes its arguments. kubernetes.test.ts has the real one. */
function standInKubectl() {
  const folder = scratchFolder({ kubectl: '#!/bin/sh\necho "$1 $2" >>"${0%/*}/calls"\n', calls: '' });
  chmodSync(join(folder, 'kubectl'), 0o755);
  return {
    flags: ['--playbook', 'rolling-reboot.yaml', '--var', `kubectl=${folder}/kubectl`],
    calls: () => readFileSync(join(folder, 'calls'), 'utf8').match(/^(drain|wait|uncordon) .*/gm),
  };
}

describe('the shipped playbooks', () => {
  const one = bareInventory(lab, ['w-1']);

  it('kubernetes-prerequisites.yaml prepares a node once [long]', async () => {
    await lab.reset(['w-1']);
    await Promise.all([openRepository(lab, ['w-1']), standInForModprobe(lab, 'w-1')]);
    await on(
      "printf '# swap\\n/swapfile none swap sw 0 0\\ntmpfs /mnt tmpfs noauto 0 0\\n' >/etc/fstab; sysctl net.ipv4.ip_forward=0",
    );
    // The lab's repository has no conntrack, and the host's kernel need not have br_netfilter.
    const flags = ['apply', '--playbook', 'kubernetes-prerequisites.yaml', '--var', 'node_packages=socat'];
    flags.push('--var', 'kernel_settings={"net.ipv4.ip_forward": 1}');
    await succeed(flags, one);
    expect(await on('ls /run/modules; sysctl -n net.ipv4.ip_forward; command -v socat; cat /etc/fstab')).to.equal(
      'br_netfilter\noverlay\n1\n/usr/bin/socat\n# swap\ntmpfs /mnt tmpfs noauto 0 0',
    );
    expect((await succeed(flags, one)).changed).to.equal(false);
  });

  it('registry-mirror.yaml pulls an image that only the mirror can serve [long]', async () => {
    await lab.reset(['w-1']);
    const registryMirrors = { 'registry.corp.test': { url: 'https://mirror.corp.test:5443', ca: lab.mirrorCaFile } };
    const flags = ['apply', '--playbook', 'registry-mirror.yaml', '--var', `images=["${lab.image}"]`];
    await succeed(flags, { ...one, registryMirrors });
    expect(await on('ctr -n k8s.io images list -q')).to.include(lab.image);
    expect((await succeed(flags, { ...one, registryMirrors })).changed).to.equal(false);
  });

  describe("ca-rotation.yaml, from the mirror's CA to the corporate one [long]", () => {
    const [OLD, NEW] = ['https://mirror.corp.test:5443/v2/', 'https://www.corp.test/'];
    const proxy = { ...labInventory(lab).proxy, noProxy: ['mirror.corp.test'] };
    const trusting = (...caCertificates) => ({ ...one, proxy, caCertificates });
    const trust = ['apply', '--playbook', 'ca-rotation.yaml', '--var', `new_ca=${lab.caFile}`];
    const retire = (url) => [...trust, '--tags', 'retire', '--var', `urls=["${url}"]`];
    const reached = () =>
      on(
        `for url in ${OLD} ${NEW}; do (set -a; . /etc/provision/proxy.env; curl -s -o /dev/null $url && echo yes || echo no); done | xargs`,
      );
    before(async () => {
      await lab.reset(['w-1']);
      await succeed('apply', trusting(lab.mirrorCaFile));
    });

    it('refuses the second phase before the first', async () => {
      expect((await provisionJson(retire(NEW), trusting(lab.caFile))).nodes[0].remedy).to.include(
        'Run the first phase',
      );
      expect(await reached()).to.equal('yes no');
    });

    it('trusts both after the first phase', async () => {
      await succeed(trust, trusting(lab.mirrorCaFile, lab.caFile));
      expect(await reached()).to.equal('yes yes');
    });

    it('keeps the old CA while a server depends on it', async () => {
      expect((await provisionJson(retire(OLD), trusting(lab.caFile))).nodes[0].remedy).to.include(
        'still depends on the old CA',
      );
      expect(await reached()).to.equal('yes yes');
    });

    it('trusts only the new one after the second', async () => {
      await succeed(retire(NEW), trusting(lab.caFile));
      expect(await reached()).to.equal('no yes');
    });

    it('rotates back, where a plain apply has added the CA', async () => {
      await succeed('apply', trusting(lab.caFile, lab.mirrorCaFile));
      const back = (url) => retire(url).map((word) => word.replace(lab.caFile, lab.mirrorCaFile));
      const refused = await provisionJson(back(NEW), trusting(lab.mirrorCaFile));
      expect(refused.nodes[0].remedy).to.include('still depends on the old CA');
      expect(JSON.stringify(refused)).not.to.include('--hosts');
      await succeed(back(OLD), trusting(lab.mirrorCaFile));
      expect(await reached()).to.equal('yes no');
    });
  });
});

describe('reboots', () => {
  const one = bareInventory(lab, ['w-1']);
  before(() => lab.reset(['w-1', 'cp-1']));

  it('are planned as irreversible, and done between their hooks, only where required', async () => {
    const { flags, calls } = standInKubectl();
    flags.push('--var', 'only_if_required=true');
    const boot = await bootOf('w-1');
    expect((await succeed(['apply', ...flags], one)).changed).to.equal(false);
    await on('touch /run/reboot-required');
    expect((await provision(['plan', ...flags], one)).stdout).to.match(/reboot the node .*cannot be rolled back/);
    expect(await bootOf('w-1')).to.equal(boot);
    const report = await withFirmware(lab, ['w-1'], () => succeed(['apply', ...flags], one));
    expect(changesOf(report, 'w-1')).to.eql(['reboot the node']);
    expect(await bootOf('w-1')).not.to.equal(boot);
    expect(calls()).to.eql(['drain w-1', 'wait --for=condition=Ready', 'uncordon w-1']);
  });

  it('do not happen when the before hook fails, and the after hook cleans up', async () => {
    const boot = await bootOf('w-1');
    const step = {
      reboot: { before: 'echo no budget; false', after: 'touch /run/after', delegate_to: 'control-plane' },
    };
    const inventory = bareInventory(lab, ['w-1', 'cp-1']);
    const [node] = (await provisionJson(['apply', '--hosts', 'w-1', ...playbook([step])], inventory)).nodes;
    expect(node).to.include({ status: 'failed', error: '"the before hook" failed on cp-1', output: 'no budget' });
    expect([await bootOf('w-1'), await on('ls /run/after', 'cp-1')]).to.eql([boot, '/run/after']);
  });

  it('let later steps go on over the new connection [long]', async () => {
    const steps = [{ reboot: { hooks: false } }, { file: { path: '/run/later', content: 'x' } }];
    await withFirmware(lab, ['w-1'], () => succeed(['apply', ...playbook(steps)], one));
    expect(await on('cat /run/later')).to.equal('x');
  });

  it('fail a node that does not come back, and reboot no other [long]', async () => {
    await lab.reset(['w-1', 'w-2']);
    const flags = playbook([{ reboot: { before: 'true', after: 'true', reboot_timeout: 3 } }]);
    const report = await provisionJson(['apply', ...flags], bareInventory(lab, ['w-1', 'w-2']));
    expect(statusesOf(report)).to.eql({ 'w-1': 'failed', 'w-2': 'not-reached' });
    expect(report.nodes[0].error).to.include('it was not back within 3 s');
    expect(report.nodes[0].remedy).to.include('Not done: the after hook');
  });

  describe('of a cluster under load [long]', () => {
    const inventory = balancerInventory(lab);
    const url = `http://${BUSINESS}/`;
    before(() => setUpBalancers(lab));

    it('lose no request while the workers reboot one after the other', async () => {
      const { flags, calls } = standInKubectl();
      const reboot = () =>
        withFirmware(lab, ['w-1', 'w-2'], () => succeed(['apply', '--hosts', 'workers', ...flags], inventory));
      const { failures, sent } = await underLoad(url, reboot, { longLived: 0 });
      console.log(`        ${failures.length} of ${sent} requests failed`);
      expect(failures).to.eql([]);
      expect(calls().filter((call) => !call.startsWith('wait'))).to.eql([
        'drain w-1',
        'uncordon w-1',
        'drain w-2',
        'uncordon w-2',
      ]);
      expect(await answersOf(url)).to.eql(['w-1:80', 'w-2:80']);
    });

    it('keep the VIP served while both balancers reboot', async () => {
      const names = ['lb-1', 'lb-2'];
      const boots = await Promise.all(names.map(bootOf));
      const reboot = () =>
        withFirmware(lab, names, () =>
          succeed(['apply', '--hosts', 'balancers', ...standInKubectl().flags], inventory),
        );
      const { failures, sent, longestGapMs } = await underLoad(url, reboot, { longLived: 0 });
      console.log(
        `        ${failures.length} of ${sent} requests failed; the longest gap was ${Math.round(longestGapMs)} ms`,
      );
      expect(longestGapMs).to.be.below(2000);
      for (const [index, name] of names.entries()) expect(await bootOf(name)).not.to.equal(boots[index]);
    });

    it("keep an operator's drain, and spare the last healthy server", async () => {
      const flags = playbook([{ reboot: { hooks: false } }]);
      await succeed('traffic drain w-1', inventory);
      const [refused] = (await provisionJson(['apply', '--hosts', 'w-2', ...flags], inventory)).nodes;
      expect(refused.output).to.include('w-2 is the last healthy server');
      await withFirmware(lab, ['w-1'], () => succeed(['apply', '--hosts', 'w-1', ...flags], inventory));
      expect(await answersOf(url)).to.eql(['w-2:80']);
    });

    it("are refused where they would take the control planes' quorum", async () => {
      await on('systemctl stop backend', 'cp-3');
      const { nodes } = await provisionJson(['plan', '--hosts', 'cp-1', ...standInKubectl().flags], inventory);
      expect(nodes[0].error).to.include('"reboot the node" would take the quorum');
    });
  });
});
