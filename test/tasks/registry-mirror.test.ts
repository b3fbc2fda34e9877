import { expect } from 'chai';
import { editedBy } from '../../lib/resources/file-part.ts';
import { readContainerdConfig } from '../../tasks/registry-mirror/containerd-config.ts';
import { enableHostFiles } from '../../tasks/registry-mirror/enable.ts';
import { problemsOf, render } from '../support/describe.ts';
import { inventoryWith, proxyOf } from './proxy/inventory.ts';

const TABLE = '[plugins."io.containerd.grpc.v1.cri".registry]';
const mirroring = (registryMirrors) => inventoryWith({}, { registryMirrors });

describe('registryMirrors', () => {
  it("adds a mirror's host to NO_PROXY, unless it is not direct", () => {
    const { noProxy } = proxyOf(
      mirroring({ 'docker.io': 'https://near.test:5443', 'quay.io': { url: 'https://far.test', direct: false } }),
    );
    expect(noProxy).to.include('near.test').and.not.include('far.test');
  });

  it('writes into the folder that containerd already reads, and only on nodes that run pods', () => {
    const inventory = mirroring({ 'docker.io': 'https://near.test/' });
    inventory.nodes[0].roles = ['etcd'];
    const files = render(inventory, {
      facts: { 'w-1': { containerd: { hostsFolder: '/etc/hosts.d', isExtensible: false } } },
    });
    expect(files['w-1']['/etc/hosts.d/docker.io/hosts.toml']).to.include('[host."https://near.test"]');
    expect(Object.keys(files['cp-1']).join()).not.to.include('hosts.toml');
  });

  for (const [mirrors, problem] of [
    [{ '../etc': 'https://near.test' }, 'a registry such as docker.io'],
    [{ 'docker.io': 'near.test' }, 'a URL such as'],
    [{ 'docker.io': 'https://near.test:0' }, 'no valid host and port'],
    [{ 'docker.io': { url: 'https://near.test', ca: 'gone.pem' } }, 'cannot read'],
  ]) {
    it(`refuses ${JSON.stringify(mirrors)}`, () => expect(problemsOf(mirroring(mirrors)).join()).to.include(problem));
  }
});

describe("containerd's configuration", () => {
  const FOLDER = '"/etc/containerd/certs.d"';
  const OWN = `config_path = ${FOLDER} # provision registry-mirror`;
  const IMAGES = "[plugins.'io.containerd.cri.v1.images'";
  const inBlock = (text) => `# BEGIN provision registry-mirror\n${text}\n# END provision registry-mirror\n`;
  const first = (folders, more = '') => ({
    version: '1.7.24',
    effective: `version = 2\n${TABLE}\nconfig_path = "${folders}"\n${TABLE.replace(']', '.mirrors]')}\n${more}`,
  });
  const second = (folders, isLocal = false) => ({
    version: '2.2.0',
    effective: `version = 3\n${IMAGES}]\nuse_local_image_pull = ${isLocal}\n${IMAGES}.registry]\nconfig_path = '${folders}'`,
  });

  /** Reads what the node's script would print. */
  function read(file, { version, effective, error, imported } = {}) {
    const parts = {
      version: version ? `containerd github.com/containerd/containerd/v2 v${version} 1c4457e` : '',
      [`${file === undefined ? 'missing' : 'file'} /etc/containerd/config.toml`]: file ?? '',
      effective,
      error,
      'import /etc/containerd/a.toml': imported,
    };
    const given = Object.entries(parts).filter(([, body]) => body !== undefined);
    return readContainerdConfig(given.map(([kind, body]) => `\n@@ ${kind}\n${body}`).join(''));
  }
  const resourcesFor = (file, found, mirrors = []) => enableHostFiles(read(file, found), mirrors).resources;

  for (const [title, file, found, after] of [
    ['a table', `version = 2\n# ${TABLE}\n`, first, (file) => file + inBlock(`${TABLE}\n  config_path = ${FOLDER}`)],
    [
      'a table in version 1',
      'root = "/a"\n',
      first,
      (file) => file + inBlock(`[plugins.cri.registry]\n  config_path = ${FOLDER}`),
    ],
    [
      'a key to a table',
      `version = 2\n${TABLE} # mine\n[debug]\n`,
      first,
      (file) => file.replace('mine', `mine\n  ${OWN}`),
    ],
    [
      'a dotted key beside others',
      'version = 2\n[plugins."io.containerd.grpc.v1.cri"]\n registry.headers.a = ["b"]\n',
      first,
      (file) => file.replace(' registry.', ` registry.${OWN}\n$&`),
    ],
    [
      "a value, and leaves another plugin's",
      `version = 3\n${IMAGES}.registry]\n  config_path = ''\n[plugins.other]\nconfig_path = ''\n`,
      second,
      (file) => file.replace("config_path = ''", OWN),
    ],
    [
      'a whole file, where containerd runs without one',
      undefined,
      second,
      () => inBlock(`version = 3\n[plugins."io.containerd.cri.v1.images".registry]\n  config_path = ${FOLDER}`),
    ],
  ]) {
    it(`gets ${title}, and keeps that edit`, () => {
      const [edit] = resourcesFor(file, found(''));
      const { content } = editedBy(edit, { content: file ?? '', mode: 0o644 });
      expect(String(content)).to.equal(after(file));
      const [again] = resourcesFor(String(content), found('/etc/containerd/certs.d'));
      expect(again.id).to.equal(edit.id);
      expect(editedBy(again, { content, mode: 0o644 }).content).to.eql(content);
    });
  }

  it('is left alone where containerd reads a folder, or a list that it understands', () => {
    for (const found of [first('/a'), first('/a:/b'), second('/a'), second('/a:/b', true)])
      expect(read('version = 2', found).hostsFolder).to.equal('/a');
  });

  it('gets one folder in place of the default list', () => {
    expect(resourcesFor('version = 3', second('/etc/containerd/certs.d:/etc/docker/certs.d'))).to.have.length(1);
  });

  it('is judged by its file before containerd is installed, and not written before either is there', () => {
    expect(read(`version = 2\n${TABLE}\nconfig_path = "/a"`).hostsFolder).to.equal('/a');
    expect(resourcesFor('version = 3')).to.have.length(1);
    expect(enableHostFiles(read(undefined), []).warnings[0]).to.include('Apply again');
  });

  for (const [cause, file, found, mirrors] of [
    ['finds no hosts.toml files with config_path = "/a:/b"', 'version = 3', second('/a:/b')],
    ['old "mirrors" or "tls" tables', 'version = 2', first('', TABLE.replace(']', '.configs."a.test".tls]'))],
    [
      'a.toml overrides',
      'version = 2',
      { ...first(''), imported: 'version = 2\n[plugins."io.containerd.grpc.v1.cri".cni]' },
    ],
    ['ignores the config_path', `version = 2\n${TABLE}\n${OWN}`, second('')],
    [
      'no line of its own',
      'version = 2\n[plugins."io.containerd.grpc.v1.cri"]\nregistry = { config_path = "" }',
      first(''),
    ],
    ['no line of its own', `version = 2\n${TABLE}\nconfig_path = ""\n[plugins.other]\nconfig_path = ""`, first('')],
    [
      "turns off containerd's CRI plugin",
      'disabled_plugins = ["cri"]',
      { version: '1.7.24', effective: 'version = 2' },
    ],
    ['cannot load /etc/containerd/config.toml: no such key', 'x', { version: '1.7.24', error: 'no such key' }],
    ['_default needs 1.6.17', 'version = 2', { ...first(''), version: '1.6.9' }, [{ registry: '_default', url: '' }]],
  ]) {
    it(`is refused with "${cause}"`, () => expect(() => resourcesFor(file, found, mirrors)).to.throw(cause));
  }
});
