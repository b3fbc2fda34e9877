import { expect } from 'chai';
import { enableHostFiles, readContainerdConfig } from '../../tasks/registry-mirror/containerd-config.ts';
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

  for (const [title, config, edits] of [
    ['without a registry table', `version = 2\n# ${TABLE}`, 1],
    ['that names a folder', `version = 2\n${TABLE}\n  config_path = '/a:/b'`, 0],
    ['of containerd 2', 'version = 3', 0],
  ]) {
    it(`${edits ? 'extends' : 'keeps'} a config.toml ${title}`, () => {
      expect(enableHostFiles(readContainerdConfig(config)).resources).to.have.length(edits);
    });
  }

  for (const [title, config] of [
    ['of version 1', 'root = "/data"'],
    ['with an empty config_path', `version = 2\n${TABLE}\n  config_path = ""`],
    ['with old mirror tables', 'version = 2\n[plugins."io.containerd.grpc.v1.cri".registry.mirrors."docker.io"]'],
  ]) {
    it(`refuses a config.toml ${title}`, () => {
      expect(() => enableHostFiles(readContainerdConfig(config))).to.throw('does not let containerd read hosts.toml');
    });
  }
});
