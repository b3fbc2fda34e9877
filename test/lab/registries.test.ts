// Real pulls, by containerd's daemon and by podman, from registries that demand logins and certificates.
import { expect } from 'chai';
import { describeWith } from './harness/index.ts';
import { itChecks, itPulls, setUpPulls } from './registries/pulls.ts';
import { image, layouts } from './rpm/images.ts';
import { RHEL } from './rpm/support.ts';
import { WORKING } from './versions/containerd.ts';
import { IMAGES } from './versions/images.ts';
import { boot, lab } from './versions/support.ts';

const NODE = 'w-1';

describe('registries [long]', () => {
  after(() => lab.reset([NODE, RHEL.node]));

  for (const [debian, version] of Object.entries({ 12: '1.6', 13: '1.7', 14: '2' }))
    describeWith([IMAGES[debian]], `with containerd ${version}`, () => describeContainerd(debian, version));
  describeWith([image, layouts], 'with podman', describePodman);
});

function describeContainerd(debian, version) {
  const folders = '/etc/containerd/conf.d /run/systemd/system/containerd.service.d';
  const configure = (script) =>
    lab.exec(
      NODE,
      `rm -rf ${folders} && mkdir -p ${folders}\n${script}
      systemctl daemon-reload; systemctl reset-failed containerd; systemctl restart containerd`,
    );
  const suite = setUpPulls({
    node: NODE,
    async boot() {
      await boot(debian, 'kubernetes', [NODE]);
      expect((await lab.exec(NODE, 'containerd --version')).stdout).to.match(new RegExp(` v?${version}\\.`));
      await configure(WORKING['a file of version 2']);
    },
    async pull(name) {
      await lab.exec(NODE, 'ctr -n k8s.io images ls -q | xargs -r ctr -n k8s.io images rm --sync');
      return lab.pull(NODE, name);
    },
  });

  itPulls(NODE, suite);
  if (version !== '1.7') itChecks(NODE, suite);
  // containerd 2.1 has its logins in hosts.toml.
  if (version === '2') return;

  for (const [title, script] of Object.entries(WORKING).slice(1)) {
    it(`logs in with ${title}, and gets that back as it was`, async () => {
      const read = async () =>
        (await lab.exec(NODE, "find /etc/containerd -type f -printf '%p %m\\n' -exec cat {} \\;")).stdout
          .split('\n')
          .sort();
      await configure(script);
      const original = await read();
      try {
        await suite.apply(suite.inOrder());
        await suite.expectPull();
        expect(await suite.apply(suite.inOrder(), 'plan')).to.include({ changed: false });
      } finally {
        await suite.apply(suite.inventoryOf({}));
      }
      expect(await read()).to.eql(original);
    });
  }
}

function describePodman() {
  const { node, run } = RHEL;
  const suite = setUpPulls({
    node,
    names: ['crio', 'podman'],
    boot: RHEL.reset,
    async pull(name) {
      // With no HOME, as in CRI-O's unit.
      const script = `podman rmi --all --force; env -i PATH="$PATH" podman pull --retry 0 ${name}`;
      const { exitCode, stderr } = await run(script, { reject: false });
      return { ok: exitCode === 0, message: stderr };
    },
  });

  itPulls(node, suite);

  it('keeps a registry blocked that another file blocks, and pulls from its mirrors', async () => {
    const other = '/etc/containers/registries.conf.d/10-site.conf';
    await run(`cat >${other}`, { input: '[[registry]]\nlocation = "registry.corp.test"\nblocked = true\n' });
    expect(JSON.stringify((await suite.apply(suite.inOrder())).warnings)).to.include(`replaces that in ${other}`);
    await suite.expectPull();
    expect((await suite.pull('registry.corp.test/lab/gone:1')).message).to.include('is blocked');
  });

  it('reloads a unit named crio when the mirrors change, and not for a login', async () => {
    await run('cat >/run/systemd/system/crio.service; systemctl daemon-reload; systemctl start crio', {
      input: `[Service]\nExecStart=/bin/sleep infinity\nExecReload=/bin/sh -c 'echo reloaded >>/run/crio-reloads'\n`,
    });
    await suite.apply(suite.inOrder({ password: 'another one' }));
    await suite.apply(suite.inventoryOf({}));
    expect((await run('cat /run/crio-reloads')).stdout).to.equal('reloaded');
  });
}
