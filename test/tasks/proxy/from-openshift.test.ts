import { expect } from 'chai';
import { stringify } from 'yaml';
import { valuesOf } from '../../../tasks/proxy/index.ts';
import { problemsOf, warningsOf } from '../../support/describe.ts';
import { inventoryWith, PROXY, proxyOf } from './inventory.ts';

const URL = 'http://svc:pw123%40@proxy.test:3128';
const inventory = (proxy?, sections?) =>
  inventoryWith({ http: undefined, https: undefined, fromManifest: 'proxy.yaml', ...proxy }, sections);
const objectOf = (spec = {}, status?) => ({
  apiVersion: 'config.openshift.io/v1',
  kind: 'Proxy',
  metadata: { name: 'cluster' },
  spec: { httpProxy: PROXY, httpsProxy: URL, trustedCA: { name: '' }, ...spec },
  status,
});

describe("OpenShift's Proxy object as the source", () => {
  const object = objectOf(
    { noProxy: 'a.test', readinessEndpoints: ['https://www.test/'] },
    { noProxy: 'api-int.test,172.30.0.0/16' },
  );
  for (const [title, file] of Object.entries({
    'the object': object,
    'a List in JSON': JSON.stringify({ kind: 'List', items: [object] }),
    'the object after a ConfigMap': `kind: ConfigMap\n---\n${stringify(object)}`,
  })) {
    it(`reads ${title}, with the list that its status adds`, () => {
      const proxy = proxyOf(inventory(), { 'proxy.yaml': file });
      const values = valuesOf(proxy, ({ source }) => source);
      expect(values).to.include({ http: PROXY, https: URL });
      expect(values.noProxy).to.include.members(['a.test', 'api-int.test', '172.30.0.0/16', '.svc']);
      expect([valuesOf(proxy).https, proxy.testUrls]).to.eql([PROXY, ['https://www.test/']]);
    });
  }

  it('warns of trusted CAs while the inventory manages none', () => {
    const files = { 'proxy.yaml': objectOf({ trustedCA: { name: 'user-ca-bundle' } }) };
    expect(warningsOf(inventory(), files).join()).to.include('oc extract configmap/user-ca-bundle');
    expect(warningsOf(inventory({}, { caCertificates: [] }), files)).to.eql([]);
  });

  for (const [title, file, problem, proxy] of [
    ['a cluster without a proxy', objectOf({ httpProxy: '', httpsProxy: undefined }), 'write "proxy: false"'],
    ['two objects', { kind: 'ProxyList', items: [objectOf(), objectOf()] }, 'a second Proxy object'],
    ['a list for noProxy', objectOf({ noProxy: ['a.test'] }), 'spec.noProxy: expected text'],
    [
      'a URL that is no proxy',
      objectOf({ httpsProxy: `${URL}/proxy.pac` }),
      'proxy.fromManifest: expected a proxy URL',
    ],
    ['a login in a readiness endpoint', objectOf({ readinessEndpoints: [URL] }), 'without a login'],
    ['a URL that the inventory sets too', objectOf(), '"fromManifest" sets this too', { https: PROXY }],
    ['both names of the key', objectOf(), 'another name', { fromSecret: 'proxy.yaml' }],
  ]) {
    it(`refuses ${title as string}, and shows no password`, () => {
      expect(problemsOf(inventory(proxy), { 'proxy.yaml': file }).join())
        .to.include(problem)
        .and.not.include('pw123');
    });
  }
});
