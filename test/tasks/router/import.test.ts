import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parse, stringify } from 'yaml';
import { provision } from '../../support/cli.ts';
import { makeAuthority } from '../../support/pki.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { BASE, statusesOf } from './support.ts';

const PREFIX = 'haproxy.router.openshift.io/';
const routeOf = (name, spec = {}, annotations = {}, metadata = {}) => ({
  apiVersion: 'route.openshift.io/v1',
  kind: 'Route',
  metadata: {
    name,
    namespace: 'retail',
    annotations: Object.fromEntries(
      Object.entries(annotations).map(([key, value]) => [key.includes('/') ? key : PREFIX + key, value]),
    ),
    ...metadata,
  },
  spec: { host: `${name}.example.test`, to: { kind: 'Service', name: 'shop' }, ...spec },
});
const ENDPOINTS = {
  kind: 'Endpoints',
  metadata: { name: 'shop', namespace: 'retail' },
  subsets: [
    {
      addresses: [{ ip: '10.0.0.1' }],
      notReadyAddresses: [{ ip: '10.0.0.2' }],
      ports: [
        { name: 'web', port: 8080 },
        { name: 'tls', port: 8443 },
      ],
    },
  ],
};
const SLICE = {
  kind: 'EndpointSlice',
  metadata: { name: 'canary-x7', namespace: 'retail', labels: { 'kubernetes.io/service-name': 'canary' } },
  endpoints: [{ addresses: ['10.0.1.1'] }, { addresses: ['10.0.1.2'], conditions: { ready: false } }],
  ports: [{ name: 'tls', port: 9443 }],
};

async function imported(objects, ...flags) {
  const folder = scratchFolder({ file: objects.map((object) => stringify(object)).join('---\n') });
  const { stdout, stderr, exitCode } = await provision(['import', `${folder}/file`, ...flags]);
  return { ...parse(stdout), yaml: stdout, notes: stderr, exitCode };
}

describe('importing Route manifests', () => {
  it('carries over the spec, the annotations and the ready endpoints', async () => {
    const spec = {
      path: '/cart',
      port: { targetPort: 'tls' },
      alternateBackends: [{ name: 'canary', weight: 5 }],
      tls: { termination: 'Edge', insecureEdgeTerminationPolicy: 'Redirect' },
    };
    const annotations = {
      balance: 'leastconn',
      timeout: '90000',
      'timeout-tunnel': '2h',
      'router.openshift.io/cookie_name': 'cart',
      'router.openshift.io/haproxy.health.check.interval': '500ms',
      'pod-concurrent-connections': '9',
      hsts_header: 'max-age=60;preload',
      ip_whitelist: '192.0.2.1  198.51.100.0/24',
      'rate-limit-connections': 'true',
      'rate-limit-connections.concurrent-tcp': '1',
      'rate-limit-connections.rate-tcp': '2',
      'rate-limit-connections.rate-http': '3',
      'rewrite-target': '/',
      'example.test/owner': 'x',
    };
    const { routes, notes, yaml } = await imported([
      routeOf('shop', spec, annotations, { labels: { tier: 'web' } }),
      ENDPOINTS,
      SLICE,
    ]);
    expect(routes).to.eql([
      {
        name: 'shop',
        namespace: 'retail',
        labels: { tier: 'web' },
        host: 'shop.example.test',
        path: '/cart',
        servers: ['10.0.0.1:8443'],
        weight: 100,
        alternateBackends: [{ servers: ['10.0.1.1:9443'], weight: 5 }],
        tls: { termination: 'edge', insecureEdgeTerminationPolicy: 'Redirect' },
        balance: 'leastconn',
        cookie: { name: 'cart' },
        timeout: '90s',
        tunnelTimeout: '2h',
        checkInterval: '500ms',
        serverMaxconn: 9,
        hsts: 'max-age=60;preload',
        allow: ['192.0.2.1', '198.51.100.0/24'],
        rateLimit: { concurrentConnections: 1, connectionRate: 2, requestRate: 3 },
      },
    ]);
    expect(notes.match(/^warning.*/gm).join()).to.match(/^[^,]*rewrite-target: not carried over$/);
    expect(statusesOf(stringify(BASE) + yaml)[0].admitted).to.equal(true);
  });

  it('puts the routes of a List oldest first, and says which have no servers', async () => {
    const born = (year) => ({ creationTimestamp: `${year}-01-01T00:00:00Z` });
    const items = [
      routeOf('new', { host: undefined }),
      routeOf('young', { wildcardPolicy: 'Subdomain' }, {}, born(2024)),
      routeOf('old', {}, { disable_cookies: 'True' }, born(2020)),
    ];
    const { routes, notes, yaml } = await imported([{ kind: 'List', items }]);
    expect(routes.map(({ name, cookie }) => [name, cookie])).to.eql([
      ['old', false],
      ['young', undefined],
      ['new', undefined],
    ]);
    expect(notes).to.include('no ready endpoint');
    expect(statusesOf(stringify(BASE) + yaml).map(({ admitted }) => admitted)).to.eql([true, true, true]);
  });

  it('prints a private key only on request', async () => {
    const { certificate, key } = makeAuthority('CA').issue('shop.example.test');
    const tls = { termination: 'edge', certificate: readFileSync(certificate, 'utf8'), key: readFileSync(key, 'utf8') };
    expect((await imported([routeOf('shop', { tls })])).routes[0].tls).to.eql({
      ...tls,
      key: { env: 'RETAIL_SHOP_KEY' },
    });
    expect((await imported([routeOf('shop', { tls })], '--keep-secrets')).routes[0].tls).to.eql(tls);
  });

  it('refuses a typo in an allow list', async () => {
    const { notes, exitCode } = await imported([routeOf('shop', {}, { ip_allowlist: '192.0.2.1 192.0.2.0/33' })]);
    expect(exitCode).to.equal(2);
    expect(notes).to.include('"192.0.2.0/33" is no address');
  });
});
