import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { identityContent } from '../../../tasks/certificates/index.ts';
import { generateCertificate, oldestOf } from '../../../tasks/router/generated.ts';
import { routerSettingsOf } from '../../../tasks/router/index.ts';
import { warningsOf } from '../../../tasks/router/report.ts';
import { openssl } from '../../support/certificates.ts';
import { load, problemsOf, render } from '../../support/describe.ts';
import { makeAuthority } from '../../support/pki.ts';
import { BASE, CONFIG, inventoryOf, MAP } from './support.ts';

const passthrough = { termination: 'passthrough' };
const settingsOf = (...args) => routerSettingsOf(load(inventoryOf(...args)));

describe('routes', () => {
  for (const [route, complaint] of [
    [{ allow: ['192.0.2.300'] }, 'an address or a range'],
    [{ allow: [] }, 'routes[0].allow'],
    [{ allow: null }, 'routes[0].allow'],
    [{ alow: ['192.0.2.1'] }, 'Did you mean "allow"?'],
    [{ host: '*.example.test' }, 'wildcardPolicy: Subdomain'],
    [{ path: 'cart' }, 'a path such as /cart'],
    [{ servers: ['192.0.2.16'] }, 'has no port'],
    [{ servers: ['w-3:80'] }, 'no node is called "w-3"'],
    [{ servers: undefined, to: 'worker' }, '"to" with "targetPort"'],
    [{ servers: undefined, to: 'wroker', targetPort: 80 }, 'Did you mean "worker"?'],
    [{ hsts: 'max-age=1' }, 'HSTS needs TLS'],
    [{ tls: passthrough, path: '/x' }, 'not decrypted'],
    [{ tls: passthrough, rateLimit: { requestRate: 1 } }, 'not decrypted'],
    [{ tls: { ...passthrough, insecureEdgeTerminationPolicy: 'Allow' } }, 'Choose Redirect or None'],
    [{ tls: { termination: 'edge', destinationName: 'a.test' } }, 'only a reencrypt route'],
    [{ tls: { termination: 'edge', key: 'x' } }, 'needs both'],
    [{ requestHeaders: { 'Content-Length': '0' } }, 'frames the request'],
  ]) {
    it(`refuse ${JSON.stringify(route)}`, () => expect(problemsOf(inventoryOf([route])).join()).to.include(complaint));
  }

  it('need unique names and a router', () => {
    expect(problemsOf(inventoryOf([{}, { name: 'r0' }])).join()).to.include('"default/r0" is used twice');
    expect(problemsOf({ ...inventoryOf([{}]), routers: undefined }).join()).to.include('routers: []');
  });

  it("split a backend's weight among its servers", () => {
    const alternateBackends = [
      { servers: [1, 2, 3, 4].map((n) => `10.0.0.${n}:80`), weight: 10 },
      { servers: '10.0.1.1:80', weight: 0 },
    ];
    const [{ servers }] = settingsOf([{ servers: ['w-1:80', '192.0.2.17:80'], weight: 20, alternateBackends }]).routes;
    expect(servers.map(({ weight }) => weight)).to.eql([64, 64, 64, 64, 0, 256, 256]);
    expect(servers.at(-1).name).to.equal('w-2:80');
  });

  it('leave out a retired node', () => {
    const nodes = BASE.nodes.map((node) => (node.name === 'w-1' ? { ...node, state: 'absent' } : node));
    const [{ servers }] = settingsOf([{ servers: ['192.0.2.16:80', 'w-2:80'] }], {}, { nodes }).routes;
    expect(servers.map(({ name }) => name)).to.eql(['w-2:80']);
  });

  it('give /test/ to the route that names it, in either order', () => {
    for (const paths of [
      ['/test', '/test/'],
      ['/test/', '/test'],
    ]) {
      const map = render(inventoryOf(paths.map((path) => ({ name: `p${path.length}`, host: 'a.test', path }))))['lb-1'][
        MAP
      ];
      expect(map.trim().split('\n')).to.have.members([
        'public/http/a.test/test? http:public:default:p5',
        'public/http/a.test/test/ http:public:default:p6',
      ]);
    }
  });
});

describe('routers', () => {
  for (const [router, complaint, more] of [
    [{ vips: ['192.0.2.99'] }, 'not under vrrpIps'],
    [{ nodes: 'lb-1' }, 'lb-2 may hold one of these VIPs'],
    [{ httpsPort: 6443 }, 'already that of the frontend "api"'],
    [{ httpPort: 443 }, 'are the same'],
    [{ metrics: { port: 80 } }, 'the metrics port 80'],
    [{ metrics: { listen: 'all' } }, 'needs a password'],
    [{ routeSelector: 'a: b' }, 'no label requirement'],
    [{ forceSubdomain: true }, 'no subdomain to force'],
    [{ subdomain: '${nmae}.test' }, 'a template such as'],
    [{ ciphers: 'moden' }, 'modern, intermediate, old'],
    [{ mutualTls: { auth: 'required' } }, 'need a CA'],
    [{ threads: 2 }, 'loadBalancer.threads is 4', { loadBalancer: { threads: 4 } }],
    [{}, 'no balancer would run', { loadBalancer: false }],
    [{}, 'no place in a whole HAProxy configuration', { loadBalancer: { config: 'global' } }],
    [{}, 'the router "a" already has 0.0.0.0:80', { routers: [{ name: 'a' }, { name: 'b' }] }],
  ]) {
    it(`refuse ${JSON.stringify(complaint)}`, () =>
      expect(problemsOf(inventoryOf([], router, more)).join()).to.include(complaint));
  }

  it('replace the frontends whose every address they take', () => {
    const config = render(inventoryOf([], { vips: undefined }))['lb-1'][CONFIG];
    expect(config.match(/bind 0\.0\.0\.0:(80|443)$/gm)).to.have.length(2);
    expect(config).to.include('listen api\n').and.not.include('listen http\n');
  });

  it('share a backend only among routes that nothing tells apart', () => {
    const limited = { rateLimit: { requestRate: 1 } };
    const routes = [
      {},
      {},
      { allow: '192.0.2.1' },
      { cookie: false },
      { servers: 'w-2:80' },
      limited,
      limited,
      { allow: '192.0.2.1' },
    ];
    const map = render(inventoryOf(routes, { shareBackends: true }))['lb-1'][MAP];
    expect(map.match(/\d$/gm).join('')).to.equal('00234562');
  });

  it('reuse connections to their servers, unless more than 1,000 backends have the same server', () => {
    const configWith = (count, serverOf) => {
      const routes = Array.from({ length: count }, (_, index) => ({ servers: [serverOf(index)] }));
      return render(inventoryOf(routes, { shareBackends: false }))['lb-1'][CONFIG];
    };
    expect(configWith(1001, (index) => `w-1:${8000 + index}`)).not.to.include('http-reuse never');
    expect(configWith(1000, () => 'w-1:80')).not.to.include('http-reuse never');
    expect(configWith(1001, () => 'w-1:80')).to.include('http-reuse never');
  });

  it('leave no trace with `routers: []`, and refuse to be forgotten', () => {
    expect(render({ ...BASE, routers: [] })).to.eql(render(BASE));
    expect(() => render(BASE, { facts: { 'lb-1': { 'routers-installed': true } } })).to.throw('routers: []');
  });
});

describe("routers' certificates", () => {
  const authority = makeAuthority('CA');
  const good = authority.issue('r0.example.test');
  const edge = (given) => [{ tls: { termination: 'edge', ...given } }];
  const contentWith = (key) => identityContent(settingsOf(edge(good.given)).routes[0].identity, () => String(key));

  it('are refused with the wrong key, an encrypted key, or none', () => {
    expect(contentWith(readFileSync(good.bundle))).to.equal(readFileSync(good.bundle, 'utf8'));
    expect(() => contentWith(readFileSync(authority.issue('other').key))).to.throw(
      'routes[0].tls: the key does not match',
    );
    for (const form of [[], ['-traditional']])
      expect(() =>
        contentWith(openssl(['pkey', '-in', good.key, '-aes128', '-passout', 'pass:abcd', ...form])),
      ).to.throw('the key is encrypted');
    expect(() => contentWith('tls.key')).to.throw('no private key');
  });

  it('have a key that is inline or a plain path checked with the inventory', () => {
    const { certificate } = good;
    const other = authority.issue('other').key;
    expect(problemsOf(inventoryOf(edge({ certificate, key: good.key })))).to.eql([]);
    for (const key of [other, readFileSync(other, 'utf8')])
      expect(problemsOf(inventoryOf(edge({ certificate, key }))).join()).to.include('does not match');
  });

  it('are refused when expired, but not by commands that install nothing', () => {
    const inventory = inventoryOf(edge(authority.issue('r0.example.test', { isExpired: true }).given));
    expect(problemsOf(inventory)).to.eql([]);
    expect(() => render(inventory)).to.throw('expired on 2021-01-01');
  });

  it("must cover their route's host, and a default one should", () => {
    expect(problemsOf(inventoryOf([{ ...edge(good.given)[0], host: 'b.test' }])).join()).to.include(
      'does not cover b.test',
    );
    const wildcard = [{ ...edge(good.given)[0], wildcardPolicy: 'Subdomain' }];
    expect(problemsOf(inventoryOf(wildcard, { allowWildcards: true })).join()).to.include(
      'does not cover *.example.test',
    );
    expect(warningsOf(settingsOf([...edge({}), ...edge({})], { defaultCertificate: good.bundle }))).to.eql([
      'the default certificate of the router public does not cover r1.example.test, the host of default/r1',
    ]);
  });

  it('take a revocation list as PEM or DER, and nothing else', () => {
    const pem = authority.revoke(authority.issue('gone'));
    const withList = (crl) => inventoryOf([], { mutualTls: { auth: 'required', ca: authority.file, crl } });
    const files = {
      'list.der': openssl(['crl', '-in', pem, '-outform', 'der']),
      'ca.der': new X509Certificate(readFileSync(authority.file)).raw,
    };
    expect(render(withList('list.der'), { files })).to.eql(render(withList(pem)));
    for (const wrong of [authority.file, 'ca.der'])
      expect(problemsOf(withList(wrong), files).join()).to.include('no certificate revocation list');
  });

  it('are generated as valid X.509, and chosen alike from any order', () => {
    const [one, two] = [generateCertificate(['*.apps.test']), generateCertificate([])];
    const certificate = new X509Certificate(one);
    expect(certificate.verify(certificate.publicKey)).to.equal(true);
    expect(certificate.checkHost('a.apps.test')).to.equal('*.apps.test');
    expect(oldestOf(['', one, two])).to.equal(oldestOf([two, one]));
  });
});
