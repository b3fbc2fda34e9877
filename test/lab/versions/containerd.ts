import { expect } from 'chai';
import { provisionJson, succeed } from '../../support/cli.ts';
import { bareInventory } from '../support/playbooks.ts';
import { failureOf, filesOf, logged, proxyInventory } from '../support/proxy.ts';
import { boot, lab } from './support.ts';

const NODE = 'w-1';
const CONFIG = '/etc/containerd/config.toml';
const CRI = 'plugins."io.containerd.grpc.v1.cri"';
const IMAGES = 'plugins."io.containerd.cri.v1.images"';
// overlayfs cannot write to a node's disk.
const V2 = `version = 2\n[${CRI}.containerd]\n  snapshotter = "native"\n`;
// containerd 2 unpacks the lab's image all the same, and would need more settings for another snapshotter.
const V3 = 'version = 3\n';

// With neither proxy nor CA, only the mirror can serve the image.
const mirroring = (registryMirrors) => bareInventory(lab, [NODE], { registryMirrors });
const mirror = { url: 'https://mirror.corp.test:5443', ca: lab.mirrorCaFile };
const mirrored = mirroring({ 'registry.corp.test': mirror });

const put = (text, path = CONFIG) => `cat >${path} <<'END'\n${text}END\n`;
const read = async () => (await lab.exec(NODE, `cat ${CONFIG} 2>&1; true`)).stdout;
const importing = (text) =>
  `${put(`imports = ["/etc/containerd/conf.d/*.toml"]\n${V2}`)}${put(text, '/etc/containerd/conf.d/a.toml')}`;

/** Each script leaves a configuration on which the mirror must come to work. */
export const WORKING = {
  'a file of version 2': put(V2),
  'the whole default configuration': `containerd config default | sed 's/snapshotter = "overlayfs"/snapshotter = "native"/' >${CONFIG}`,
  'a dump of itself': `${put(V2)}dump=$(containerd config dump) && echo "$dump" >${CONFIG}`,
  'a file of version 1': put('[plugins.cri.containerd]\n  snapshotter = "native"\n'),
  'a registry table without the key': put(`${V2}[${CRI}.registry]\n[${CRI}.registry.headers]\n  X-Lab = ["yes"]\n`),
  'dotted keys': put(
    `version = 2\n[${CRI}]\n  containerd.snapshotter = "native"\n  registry.headers.X-Lab = ["yes"]\n`,
  ),
  'a folder of its own in a dotted key': put(
    `version = 2\n[${CRI}]\n  containerd.snapshotter = "native"\n  registry.config_path = "/etc/containerd/hosts"\n`,
  ),
  'an import about another plugin': importing(
    'version = 2\n[plugins."io.containerd.gc.v1.scheduler"]\n  pause_threshold = 0.0\n',
  ),
  'an import that names a folder': importing(`${V2}[${CRI}.registry]\n  config_path = "/etc/containerd/hosts"\n`),
  'another file than config.toml': `${put(V2, '/etc/containerd/other.toml')}
    printf '[Service]\\nExecStart=\\nExecStart=/usr/bin/containerd -c /etc/containerd/other.toml\\n' >/run/systemd/system/containerd.service.d/lab.conf`,
};
const WORKING_FROM_2 = {
  'no file': `rm ${CONFIG}`,
  'a file of version 3': put(V3),
  'the list that 2.2 has by default': put(
    `${V3}[${IMAGES}.registry]\n  config_path = '/etc/containerd/certs.d:/etc/docker/certs.d'\n`,
  ),
  'an import about the CRI plugin': importing(V2),
};

export function describeMirrors(debian, version) {
  const isSecond = version.startsWith('2');
  const forgetImage = () => lab.exec(NODE, 'ctr -n k8s.io images ls -q | xargs -r ctr -n k8s.io images rm --sync');
  async function configure(script) {
    await forgetImage();
    const folders = '/etc/containerd/conf.d /run/systemd/system/containerd.service.d';
    await lab.exec(NODE, `rm -rf ${folders} && mkdir -p ${folders}\n${script}`);
    await lab.exec(NODE, 'systemctl daemon-reload; systemctl reset-failed containerd; systemctl restart containerd');
  }
  async function expectRefusal(script, ...words) {
    await configure(script);
    const before = filesOf(NODE);
    const failure = failureOf(await provisionJson('apply', mirrored));
    for (const part of words) expect(failure).to.include(part);
    expect(filesOf(NODE)).to.eql(before);
  }

  before(async () => {
    await boot(debian, 'kubernetes', [NODE]);
    expect((await lab.exec(NODE, 'containerd --version')).stdout).to.match(new RegExp(` v?${version}\\.`));
  });

  for (const [title, script] of Object.entries({ ...WORKING, ...(isSecond && WORKING_FROM_2) })) {
    it(`pulls from the mirror with ${title}, and gets that back as it was`, async () => {
      await configure(script);
      const original = await read();
      expect((await lab.pull(NODE)).ok).to.equal(false);
      try {
        await succeed('apply', mirrored);
        expect(await lab.pull(NODE)).to.eql({ ok: true, message: '' });
        expect((await succeed('plan', mirrored)).changed).to.equal(false);
      } finally {
        await lab.exec(NODE, 'systemctl reset-failed containerd');
        await succeed('apply', mirroring({}));
      }
      expect(await read()).to.equal(original);
    });
  }

  it('names an import that would override the folder', () =>
    expectRefusal(
      importing(isSecond ? `${V2}[${CRI}.registry]\n  config_path = ""\n` : V2),
      '/etc/containerd/conf.d/a.toml overrides',
      'Set config_path = "/etc/containerd/certs.d"',
    ));

  it('names the old tables, beside which containerd would start without CRI', () =>
    expectRefusal(
      put(`${V2}[${CRI}.registry.mirrors."docker.io"]\n  endpoint = ["https://a.test"]\n`),
      'old "mirrors"',
    ));

  it('has registry-mirror.yaml pull through the daemon, and so through its mirror or its proxy', async () => {
    const pull = (image) => ['apply', '--playbook', 'registry-mirror.yaml', '--var', `images=["${image}"]`];
    await configure(put(V2));
    await succeed(pull(lab.image), mirroring({ _default: mirror }));
    expect((await lab.exec(NODE, 'ctr -n k8s.io images ls -q')).stdout).to.include(lab.image);
    const missing = `registry.corp.test/${'long/'.repeat(45)}gone:1`;
    const failure = failureOf(await provisionJson(pull(missing), mirrored));
    expect(failure, failure).to.include(`failed to pull and unpack image "${missing}"`);

    await configure('systemctl reset-failed containerd');
    const proxied = proxyInventory([NODE], { registryMirrors: {} });
    await succeed('apply', proxied);
    const since = lab.proxyLog().length;
    await succeed(pull(lab.image), proxied);
    expect(await logged('registry.corp.test/v2/', since)).to.include({ client: lab.node(NODE).address });
  });
}

export function describeNoMirrors() {
  it('is too old for mirrors, says so, and changes nothing', async () => {
    await boot(11, 'kubernetes', [NODE]);
    const before = filesOf(NODE);
    expect(failureOf(await provisionJson('apply', mirrored))).to.include(
      'the node has containerd 1.4.13, and a registry mirror needs 1.5 or later',
    );
    expect(filesOf(NODE)).to.eql(before);
  });
}
