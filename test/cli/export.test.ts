import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parseAllDocuments } from 'yaml';
import { makeAuthority } from '../support/pki.ts';
import { inventoryFile } from '../support/scratch.ts';
import { inventoryWith } from '../tasks/proxy/inventory.ts';
import { BASE } from '../tasks/router/support.ts';
import { offline } from './offline.ts';

async function exported(args, inventory) {
  const result = await offline(`export ${args} -i ${inventoryFile(inventory)}`);
  const documents = parseAllDocuments(result.stdout).map((document) => document.toJS());
  return { ...result, documents, byKind: (kind) => documents.filter((document) => document.kind === kind) };
}

describe('provision export', () => {
  let authority;
  before(() => (authority = makeAuthority('Corp CA')));

  it('prints the Secret and the CA bundle once for each namespace', async () => {
    const inventory = inventoryWith({}, { caCertificates: [authority.file] });
    for (const kind of ['proxy-secret', 'ca-bundle']) {
      const { documents } = await exported(`${kind} --name x --namespace a,b --namespace c --namespace a`, inventory);
      expect(documents.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`)).to.eql(['a/x', 'b/x', 'c/x']);
      for (const { data, stringData = data } of documents)
        expect(stringData['ca-bundle.crt']).to.equal(readFileSync(authority.file, 'utf8'));
    }
  });

  it("refers to the Secret's keys in both letter cases, and needs no password for that", async () => {
    const inventory = inventoryWith(
      { username: 'svc', password: { env: 'UNSET' } },
      { caCertificates: [authority.file] },
    );
    const [{ env }] = (await exported('proxy-env', inventory)).documents;
    const [{ metadata, stringData }] = (await exported('proxy-secret', inventoryWith())).documents;
    expect(env.map(({ name }) => name)).to.have.members(
      Object.keys(stringData).flatMap((key) => [key, key.toLowerCase()]),
    );
    for (const { name, valueFrom } of env)
      expect(valueFrom.secretKeyRef).to.eql({ name: metadata.name, key: name.toUpperCase(), optional: true });
    const { documents, stderr } = await exported('k0rdent', inventory);
    expect(documents).to.eql([{ proxy: { secretName: metadata.name } }]);
    expect(stderr).to.include('cannot be given the CAs');
  });

  it('puts the certificate into the Secret that both controllers are told of', async () => {
    const { bundle, certificate } = authority.issue('*.example.test');
    const inventory = { ...BASE, ingress: { certificate: bundle } };
    const [{ metadata, stringData }] = (await exported('default-certificate', inventory)).documents;
    expect(stringData['tls.crt']).to.equal(readFileSync(certificate, 'utf8'));
    const nginx = await exported('ingress-nginx', inventory);
    expect(nginx.documents[0].controller.extraArgs['default-ssl-certificate']).to.equal(
      `${metadata.namespace}/${metadata.name}`,
    );
    expect(nginx.stderr).to.include('retired');
    const { byKind, stdout } = await exported('envoy-gateway', inventory);
    expect(byKind('Gateway')[0].spec.listeners[1].tls.certificateRefs[0]).to.include(metadata);
    expect(byKind('ReferenceGrant')[0].metadata.namespace).to.equal(metadata.namespace);
    expect(stdout + nginx.stdout).to.not.include('PRIVATE KEY');
  });

  it("gives Envoy each frontend's port and PROXY protocol, and the headers in its own format", async () => {
    const loadBalancer = {
      frontends: { http: { targetPort: 21080 }, https: { targetPort: 21443, proxyProtocol: 'v2' } },
    };
    const requestHeaders = {
      Expect: '$http_expect',
      'X-Same': '$http_x_same',
      'X-Id': '5% ${http_x_old} $remote_addr',
    };
    const ingressNginx = { defaultCertificate: 'edge/wildcard', requestHeaders };
    const { byKind, stderr } = await exported('envoy-gateway --namespace edge', {
      ...BASE,
      loadBalancer,
      ingressNginx,
    });
    const [{ ports }] =
      byKind('EnvoyProxy')[0].spec.provider.kubernetes.envoyDaemonSet.patch.value.spec.template.spec.containers;
    expect(ports.map(({ hostPort, containerPort }) => `${hostPort}:${containerPort}`)).to.eql([
      '21080:10080',
      '21443:10443',
    ]);
    const policies = byKind('ClientTrafficPolicy').map(({ spec }) => spec);
    expect(policies.map(({ proxyProtocol }) => proxyProtocol)).to.eql([undefined, { optional: false }]);
    expect(policies[0].headers.earlyRequestHeaders.set).to.eql([
      { name: 'X-Id', value: '5%% %REQ(x-old)% %DOWNSTREAM_REMOTE_ADDRESS_WITHOUT_PORT%' },
    ]);
    expect(stderr).to.match(/requestHeaders.Expect: this header is left out/);
    expect(byKind('ReferenceGrant')).to.eql([]);
  });

  it('prints nothing when it lacks something, and says what', async () => {
    const withHeader = (value) => ({ ingress: { defaultCertificate: 'a/b', requestHeaders: { 'X-A': value } } });
    const [one, expired] = [authority.issue('a.test'), authority.issue('a.test', { isExpired: true })];
    for (const [args, sections, message] of [
      ['proxy-env', {}, 'sets no proxy'],
      ['k0rdent --namespace a', {}, '--namespace has no meaning for k0rdent'],
      ['proxy-secret --namespace a,', {}, 'would refuse --namespace ""'],
      ['ca-bundle', { caCertificates: [] }, 'no CA certificates'],
      ['default-certificate', {}, 'no certificate for the ingress controller'],
      ['default-certificate', { ingress: expired.given }, 'expired on 2021'],
      ['default-certificate', { ingress: { ...one.given, key: expired.given.key } }, 'does not match'],
      ['envoy-gateway', {}, 'no HTTPS without a certificate'],
      ['envoy-gateway --namespace a,b', {}, 'Name one namespace'],
      ['envoy-gateway', withHeader('$ssl_cipher'), '$ssl_cipher cannot be translated'],
      ['envoy-gateway', withHeader('café'), 'only ASCII'],
      ['ingress-nginx', { ingress: {}, ingressNginx: {} }, 'another name of "ingress"'],
    ]) {
      const { stdout, stderr, exitCode } = await exported(args, { ...BASE, ...sections });
      expect([stdout, exitCode], args).to.eql(['', 2]);
      expect(stderr).to.include(message);
    }
  });
});
