import { expect } from 'chai';
import { valuesOf } from '../../../tasks/proxy/index.ts';
import { problemsOf } from '../../support/describe.ts';
import { inventoryWith, PROXY, proxyOf } from './inventory.ts';

const URL = 'http://svc:pw123%40@proxy.test:3128';
const inventory = (proxy?) => inventoryWith({ http: undefined, https: undefined, fromSecret: 'secret.yaml', ...proxy });
const secret = (keys) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'proxy' }, ...keys });
const valuesFrom = (file, proxy?) =>
  valuesOf(proxyOf(inventory(proxy), { 'secret.yaml': file }), ({ source }) => source);
const PLAIN = `kind: Secret\nstringData:\n  HTTPS_PROXY: ${URL}\n`;

describe('proxy.fromSecret', () => {
  for (const [title, file] of Object.entries({
    stringData: secret({ stringData: { HTTPS_PROXY: URL } }),
    data: secret({ data: { HTTPS_PROXY: btoa(URL) } }),
    'data with the newline that echo adds': secret({ data: { HTTPS_PROXY: btoa(`${URL}\n`) } }),
    'a lower-case key': secret({ stringData: { https_proxy: URL } }),
    'stringData over data': secret({ data: { HTTPS_PROXY: btoa(PROXY) }, stringData: { HTTPS_PROXY: URL } }),
    'empty and foreign keys': `${PLAIN}  HTTP_PROXY: ""\n  NO_PROXY:\n  other: 1\ndata:\n`,
    JSON: JSON.stringify(secret({ stringData: { HTTPS_PROXY: URL } })),
    "PowerShell's UTF-16": Buffer.from(`\uFEFF${PLAIN.replaceAll('\n', '\r\n')}`, 'utf16le'),
  })) {
    it(`reads ${title}`, () => expect(valuesFrom(file)).to.include({ http: undefined, https: URL }));
  }

  it("adds the Secret's list to the inventory's and the cluster's", () => {
    const { noProxy, http } = valuesFrom(secret({ stringData: { NO_PROXY: 'a.test, *.b.test' } }), {
      http: PROXY,
      noProxy: 'c.test',
    });
    expect(http).to.equal(PROXY);
    expect(noProxy).to.include.members(['a.test', '.b.test', 'c.test', '.svc']);
  });

  for (const [title, file, problem, proxy] of [
    ['another kind', secret({ kind: 'SealedSecret' }), 'expected Secret'],
    ['a Secret without the keys', secret({ stringData: { url: URL } }), 'none of HTTP_PROXY'],
    ['plain text under data', secret({ data: { HTTP_PROXY: URL } }), 'Plain values go under "stringData"'],
    ['two spellings that differ', secret({ stringData: { HTTP_PROXY: URL, http_proxy: PROXY } }), 'differ'],
    ['a URL that the inventory sets too', PLAIN, 'sets this too', { https: PROXY }],
    ['broken YAML', `${PLAIN}  HTTP_PROXY: "${URL}\n`, 'secret.yaml:'],
    ['an empty file', '', 'secret.yaml'],
    ['a missing file', PLAIN, 'gone.yaml', { fromSecret: 'gone.yaml' }],
  ]) {
    it(`refuses ${title}, and shows no password`, () => {
      expect(problemsOf(inventory(proxy), { 'secret.yaml': file }).join())
        .to.include(problem)
        .and.not.include('pw123');
    });
  }
});
