import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { judgeMirror } from '../../tasks/registry-mirror/checks.ts';
import { readContainerdConfig } from '../../tasks/registry-mirror/containerd-config.ts';
import { readContainersConfig } from '../../tasks/registry-mirror/containers-config.ts';
import { problemsOf, render, warningsOf } from '../support/describe.ts';
import { makeAuthority } from '../support/pki.ts';

const CERTS = '/etc/containerd/certs.d';
const CONFIG = '/etc/containerd/config.toml';
const DROP_IN = '/etc/containers/registries.conf.d/90-provision.conf';
const AUTH = '/root/.config/containers/auth.json';
const worker = { name: 'w-1', address: '192.0.2.16', roles: ['worker'] };
const login = { username: 'puller', password: { env: 'UNSET_PASSWORD' } };
const mirroring = (registryMirrors, registryRuntimes?) => ({ nodes: [worker], registryMirrors, registryRuntimes });
const filesFor = (inventory, facts = {}) => render(inventory, { facts: { 'w-1': facts } })['w-1'];
const parts = (all: Record<string, string>) =>
  Object.entries(all)
    .map(([kind, body]) => `\n@@ ${kind}\n${body}`)
    .join('');

describe('mirrors with logins and client certificates', () => {
  const secured = {
    'docker.io': ['https://a.test', { url: 'https://b.test', ...login }],
    'quay.io': 'https://b.test/v2/q',
  };
  let client, other;
  before(() => {
    const authority = makeAuthority('Pullers');
    [client, other] = [authority.issue('one'), authority.issue('two')];
  });

  it('leave one mirror without them as it was released', () => {
    expect(filesFor(mirroring({ 'docker.io': 'https://a.test/v2/hub' }))).to.eql({
      [`${CERTS}/docker.io/hosts.toml`]:
        '# Managed by provision.\n[host."https://a.test/v2/hub"]\n  capabilities = ["pull", "resolve"]\n  override_path = true\n',
    });
  });

  it("hold for the host's other entries, and for no other host or port", () => {
    const files = filesFor(mirroring({ ...secured, 'ghcr.io': 'https://b.test:444' }, ['containerd', 'podman']));
    const headersIn = (registry) =>
      files[`${CERTS}/${registry}/hosts.toml`].match(/[^"]*(?="\.header\])/g)?.filter(Boolean);
    expect(['docker.io', 'quay.io', 'ghcr.io'].map(headersIn)).to.eql([
      ['https://b.test'],
      ['https://b.test/v2/q'],
      undefined,
    ]);
    expect(JSON.parse(files[AUTH]).auths).to.have.keys('b.test');
    expect(files[AUTH], 'a placeholder, by which --skip-secrets knows the file').to.include('"SECRET.');
  });

  it('reach the runtimes that are named, for the cluster or for a node', () => {
    const nodes = [
      worker,
      { ...worker, name: 'w-2', address: '192.0.2.17', registryRuntimes: [] },
      { name: 'lb-1', address: '192.0.2.11' },
      { name: 'build', address: '192.0.2.12', registryRuntimes: 'podman' },
    ];
    const files = render({ ...mirroring({ 'docker.io': 'https://a.test' }, 'CRI-O'), nodes });
    expect(nodes.map(({ name }) => Object.keys(files[name]))).to.eql([[DROP_IN], [], [], [DROP_IN]]);
  });

  it("take a key from a file, a secret or the certificate's own file", () => {
    const { certificate, key, bundle } = client;
    const withCr = readFileSync(bundle, 'utf8').replaceAll('\n', '\r');
    for (const given of [{ certificate, key }, client.given, { certificate: bundle }, { certificate: withCr }]) {
      const files = filesFor(mirroring({ 'docker.io': { url: 'https://a.test', client: given } }, 'podman'));
      expect(files['/etc/containers/certs.d/a.test/provision-client.cert']).to.equal(readFileSync(certificate, 'utf8'));
      expect(files['/etc/containers/certs.d/a.test/provision-client.key']).to.match(/^SECRET\.\S+\n$/);
    }
  });

  const at = (url, more) => ({ url, ...more });
  for (const [problem, entries] of [
    ['needs both "username" and "password"', () => at('https://a.test', { username: 'u' })],
    ['needs both "username" and "password"', () => at('https://a.test', { password: 'p' })],
    ['a user name without ":"', () => at('https://a.test', { ...login, username: 'u:p' })],
    ['is used twice', () => ['https://a.test', 'https://a.test/']],
    [
      'a.test has another login',
      () => [at('https://a.test', login), at('https://a.test/v2/b', { ...login, username: 'b' })],
    ],
    [
      'a.test has another client certificate',
      () => [at('https://a.test', { client: client.given }), at('https://a.test/v2/b', { client: other.given })],
    ],
    ['has no TLS', () => at('http://a.test', { client: client.given })],
    ['does not match', () => at('https://a.test', { client: { certificate: client.certificate, key: other.key } })],
    ['needs both "certificate" and "key"', () => at('https://a.test', { client: { certificate: client.certificate } })],
    ['registryMirrors', () => []],
  ] as const) {
    it(`are refused with "${problem}"`, () =>
      expect(problemsOf(mirroring({ 'docker.io': entries() })).join()).to.include(problem));
  }

  it('warn of a login without TLS', () => {
    expect(warningsOf(mirroring({ 'docker.io': at('http://a.test', login) })).join()).to.include('unencrypted');
  });

  describe('in containerd before 2.1', () => {
    const TABLE = 'plugins."io.containerd.grpc.v1.cri".registry';
    const containerdWith = (file, more = {}) => ({
      containerd: readContainerdConfig(
        parts({
          version: 'containerd github.com/containerd/containerd v1.7.24',
          [`file ${CONFIG}`]: `version = 2\n${file}`,
          effective: `version = 2\n[${TABLE}]\nconfig_path = "${CERTS}"`,
          ...more,
        }),
      ),
    });

    it('go into the file whose settings count, once for each host', () => {
      const files = filesFor(mirroring(secured), containerdWith(''));
      expect(files[CONFIG].match(/^\[.*/gm)).to.eql([`[${TABLE}.configs."b.test".auth]`]);
      expect(files[`${CERTS}/docker.io/hosts.toml`]).not.to.include('Authorization');
      const imported = containerdWith('', { 'import /etc/containerd/a.toml': `version = 2\n[${TABLE}]` });
      expect(filesFor(mirroring(secured), imported))
        .to.include.keys('/etc/containerd/a.toml')
        .and.not.include.keys(CONFIG);
    });

    it("are refused beside someone else's for that host, and not beside their own", () => {
      const own = filesFor(mirroring(secured), containerdWith(''))[CONFIG];
      expect(filesFor(mirroring(secured), containerdWith(own))[CONFIG]).to.equal(own);
      const foreign = containerdWith(`[${TABLE}.configs."b.test"]\nauth.username = "x"`);
      expect(() => filesFor(mirroring(secured), foreign)).to.throw('already has a login for b.test');
    });
  });

  describe('in CRI-O and Podman', () => {
    it('name a mirror as an image is named', () => {
      const mirrors = ['https://nexus', 'http://a.test:81/v2/hub', 'https://registry-1.docker.io'];
      const text = filesFor(mirroring({ 'docker.io': mirrors, 'b.test': 'https://b.test' }, 'crio'))[DROP_IN];
      expect(text.match(/(?<=^location = ").*(?=")/gm)).to.eql(['docker.io', 'nexus:443', 'a.test:81/hub']);
    });

    it('pass over what those cannot express, and say so', () => {
      const mirrors = {
        _default: 'https://a.test',
        'docker.io': ['https://[2001:db8::1]', 'https://a.test/api/docker/v2'],
      };
      expect(warningsOf(mirroring(mirrors, 'podman'))).to.have.length(3);
      expect(filesFor(mirroring(mirrors, 'podman'))).to.eql({});
      expect(warningsOf(mirroring(mirrors))).to.eql([]);
    });

    it('are refused where CRI-O reads its logins from another file', () => {
      const setting = (...files) => ({
        containers: readContainersConfig(
          parts({
            'home /root': '',
            ...Object.fromEntries(
              files.map((file, index) => [`crio /etc/crio/${index}`, `[crio.image]\nglobal_auth_file = "${file}"`]),
            ),
          }),
        ),
      });
      expect(() => filesFor(mirroring(secured, 'crio'), setting('/a.json'))).to.throw(
        'only from /a.json, as /etc/crio/0',
      );
      for (const facts of [setting('/a.json', ''), setting(AUTH)])
        expect(filesFor(mirroring(secured, 'crio'), facts)).to.include.keys(AUTH);
      expect(filesFor(mirroring(secured, 'podman'), setting('/a.json'))).to.include.keys(AUTH);
    });
  });

  for (const [output, given, expected] of [
    ['no-curl', {}, 'skipped'],
    ['0 401 bearer', {}, 'ok'],
    ['0 401 basic', {}, 'skipped'],
    ['0 403 bearer', { login }, 'failed'],
    ['0 400 ', {}, 'failed'],
    ['0 503 ', { login }, 'failed'],
  ] as const) {
    it(`are judged ${expected} by check for "${output}"`, () =>
      expect(judgeMirror({ url: 'https://a.test/v2/hub', ...given }, output)).to.include({
        check: 'mirror https://a.test',
        status: expected,
      }));
  }
});
