import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parse, parseAllDocuments } from 'yaml';
import { provision, provisionJson, succeed } from '../../support/cli.ts';
import { inventoryFile } from '../../support/scratch.ts';
import { kubectl } from '../harness/cluster/index.ts';
import { authority, lab } from '../router/support.ts';
import { BUSINESS } from '../support/traffic.ts';
import { create, defineKind, read, SITE } from './support.ts';

const inventory = {
  ...SITE,
  proxy: { ...SITE.proxy, username: 'svc', password: 'a#b' },
  loadBalancer: { frontends: { https: { targetPort: 21443, proxyProtocol: true } } },
  ingress: { defaultCertificate: 'kube-system/wildcard', ...authority.issue('*.example.test').given },
};

async function printed(args, source: object | string = inventory) {
  const { stdout, stderr, exitCode } = await provision(`export ${args}`, source);
  expect(exitCode, stderr).to.equal(0);
  return stdout;
}

const applyExport = async (args) => kubectl('apply -f -', { input: await printed(args) });

export function describeManifests() {
  it('takes the Secret and the CA bundle in several namespaces', async () => {
    await applyExport('proxy-secret --namespace default,kube-system');
    await applyExport('ca-bundle --namespace default,kube-system');
    for (const namespace of ['default', 'kube-system']) {
      expect(atob((await read(`-n ${namespace} secret proxy-settings`)).data.HTTPS_PROXY)).to.include('svc:a%23b@');
      const { data } = await read(`-n ${namespace} configmap ca-bundle`);
      expect(data['ca-bundle.crt']).to.equal(readFileSync(lab.caFile, 'utf8'));
    }
  });

  it("takes the variables in a pod, and as a patch that replaces a container's own value", async () => {
    const containers = [{ name: 'app', image: lab.image, ...parse(await printed('proxy-env')) }];
    await create({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'app' }, spec: { containers } });
    await kubectl(`create deployment web --image ${lab.image} --replicas 0`);
    await kubectl('set env deployment/web HTTP_PROXY=http://old.test OTHER=kept');
    await kubectl(['patch', 'deployment', 'web', '--patch', await printed('proxy-env --container tiny')]);
    const [{ env }] = (await read('deployment web')).spec.template.spec.containers;
    expect(env).to.have.deep.members([...containers[0].env, { name: 'OTHER', value: 'kept' }]);
  });

  it('takes the default certificate as a TLS Secret', async () => {
    await applyExport('default-certificate');
    const { type, data } = await read('-n kube-system secret wildcard');
    const fits = new X509Certificate(atob(data['tls.crt'])).checkPrivateKey(createPrivateKey(atob(data['tls.key'])));
    expect([type, fits]).to.eql(['kubernetes.io/tls', true]);
  });

  it("takes the patch for Envoy's DaemonSet, which Envoy Gateway's own schema does not look into", async () => {
    const labels = { app: 'envoy' };
    const containers = [{ name: 'envoy', image: lab.image, ports: [{ name: 'metrics', containerPort: 19001 }] }];
    const spec = { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: { containers } } };
    await create({ apiVersion: 'apps/v1', kind: 'DaemonSet', metadata: { name: 'envoy' }, spec });
    const { kubernetes } = parseAllDocuments(await printed('envoy-gateway'))[0].toJS().spec.provider;
    await kubectl(['patch', 'daemonset', 'envoy', '--patch', JSON.stringify(kubernetes.envoyDaemonSet.patch.value)]);
    const [{ ports }] = (await read('daemonset envoy')).spec.template.spec.containers;
    expect(ports.map(({ hostPort }) => hostPort)).to.have.members([80, 21443, undefined]);
  });

  it('gives back a Proxy object that is the source of the same settings', async () => {
    await defineKind('config.openshift.io', 'Proxy', 'proxies', 'Cluster');
    await kubectl('create namespace openshift-config');
    await applyExport('openshift-proxy');
    const { stdout: saved } = await kubectl('get proxy cluster -o yaml');
    const file = inventoryFile({ ...inventory, proxy: { fromManifest: 'proxy.yaml' } }, { 'proxy.yaml': saved });
    expect(await printed('openshift-proxy', file)).to.equal(await printed('openshift-proxy'));
  });
}

export function describeEndpoints() {
  const withExternal = (externalEndpoint) => ({ ...SITE, cluster: { ...SITE.cluster, externalEndpoint } });

  it('is tried by `check`, which allows that the nodes do not reach it', async () => {
    for (const [endpoint, status] of Object.entries({ '192.0.2.11:6443': 'ok', '192.0.2.11:7443': 'skipped' })) {
      const { checks } = await provisionJson('check --hosts w-1', withExternal(endpoint));
      expect(checks.find(({ check }) => check === `load balancer ${endpoint}`)).to.include({ status });
    }
  });

  it('may be on a business VIP, and `maintenance on` then warns', async () => {
    await lab.exec('cp-1', `echo '${BUSINESS} k8s.example.test' >>/etc/hosts`);
    for (const [endpoint, warns] of Object.entries({
      [BUSINESS]: true,
      'k8s.example.test': true,
      '192.0.2.11': false,
    })) {
      const { warnings } = await succeed('maintenance on --dry-run', withExternal(endpoint));
      expect(JSON.stringify(warnings).includes('is on a business VIP'), endpoint).to.equal(warns);
    }
  });
}
