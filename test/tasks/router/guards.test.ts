import { expect } from 'chai';
import { InputError } from '../../../lib/errors.ts';
import { backendsOf } from '../../../tasks/router/backends.ts';
import { cipherOptions } from '../../../tasks/router/ciphers.ts';
import { clientCertificateLines } from '../../../tasks/router/headers.ts';
import { dnsRecords, routerSettingsOf } from '../../../tasks/router/index.ts';
import { routeMap } from '../../../tasks/router/route-map.ts';
import { load } from '../../support/describe.ts';
import { BASE, inventoryOf } from './support.ts';

const EDGE = { tls: { termination: 'edge' } };
const PASSTHROUGH = { tls: { termination: 'passthrough' } };
const WILDCARD = { host: 'www.example.test', wildcardPolicy: 'Subdomain' };
const GUARD = { allow: ['10.0.0.0/8'] };

/** Looks a request up as the frontends do: the longest prefix for its host, then for its domain. */
function httpsLookUp(routes) {
  const [shard] = routerSettingsOf(load(inventoryOf(routes, { allowWildcards: true }))).shards;
  expect(shard.admitted).to.have.length(routes.length);
  const entries = routeMap(shard, backendsOf(shard, {}))
    .trim()
    .split('\n')
    .map((line) => line.split(' '))
    .toSorted(([a], [b]) => b.length - a.length);
  const find = (url) => entries.find(([key]) => `public/https/${url}?`.startsWith(key))?.[1];
  return (url) => (find(url) ?? find(url.replace(/^[^.]*/, '*')))?.replace(/.*:/, '');
}

function problemsOf(inventory) {
  try {
    load(inventory);
    return [];
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error.problems.map(({ message, remedy }) => `${message}. ${remedy}`);
  }
}

describe('a guarded route without TLS, over HTTPS', () => {
  it('is not reached through a wildcard, while an unguarded one is', () => {
    const lookUp = httpsLookUp([{ ...WILDCARD, ...EDGE }, GUARD, { rateLimit: { requestRate: 1 } }, {}]);
    expect([1, 2, 3].map((index) => lookUp(`r${index}.example.test/x`))).to.deep.equal(['refuse', 'refuse', 'r0']);
  });

  it('is not reached through a shorter path, and hides no TLS route of its own path or below, in any order', () => {
    const routes = [
      { name: 'root', ...EDGE },
      { name: 'admin', path: '/admin', ...GUARD },
      { name: 'open', path: '/admin/open', ...EDGE },
      { name: 'plain', path: '/both', ...GUARD },
      { name: 'both', path: '/both/', ...EDGE },
    ].map((route) => ({ ...route, host: 'a.example.test' }));
    const paths = { admin: 'refuse', 'admin/x': 'refuse', admins: 'root', 'admin/open': 'open', 'both/x': 'both' };
    for (const lookUp of [routes, routes.toReversed()].map(httpsLookUp))
      for (const [path, target] of Object.entries(paths))
        expect(lookUp(`a.example.test/${path}`), path).to.equal(target);
  });

  it('leaves a host that is passed through alone', () => {
    const guarded = { host: 'a.example.test', path: '/admin', ...GUARD };
    for (const other of [{ host: 'a.example.test' }, WILDCARD])
      expect(httpsLookUp([{ ...other, ...PASSTHROUGH }, guarded])('a.example.test/admin')).to.equal('passed-through');
  });
});

describe('the lists of a frontend that a router displaces', () => {
  const withList = (key) => ({ loadBalancer: { frontends: { https: { [key]: ['10.0.0.0/8'] } } } });

  for (const key of ['allow', 'deny']) {
    it(`are not dropped silently: ${key}`, () => {
      expect(problemsOf(inventoryOf([{}], {}, withList(key))).join()).to.match(
        /"public" takes over port 443 on 192.0.2.250, and does not apply this list. Give each of its routes an "allow"/,
      );
      expect(problemsOf(inventoryOf([GUARD], { vips: undefined }, withList(key))).join()).to.include('delete this one');
    });
  }

  it('may stay for other addresses once each route has its own, or on another port', () => {
    expect(problemsOf(inventoryOf([GUARD], {}, withList('allow')))).to.deep.equal([]);
    expect(problemsOf(inventoryOf([{}], { httpsPort: 8443 }, withList('allow')))).to.deep.equal([]);
    expect(JSON.stringify(load(inventoryOf([GUARD], {}, withList('deny'))).warnings)).to.include('does not apply');
  });
});

describe('binds in raw sections', () => {
  const raw = (line, frontends = {}) => ({ loadBalancer: { frontends, raw: { sections: `listen own\n  ${line}\n` } } });

  it('may not repeat those of a frontend', () => {
    for (const bind of ['*:80', ':80 # web', '0.0.0.0:80', ':81,:80', 'ipv4@:79-81', '"*:80" accept-proxy'])
      expect(problemsOf({ ...BASE, ...raw(`bind ${bind}`) }).join(), bind).to.match(
        /^0.0.0.0:80 is bound here and by the frontend "http".*frontends.http to false/,
      );
  });

  it('may not repeat those of a router or its metrics', () => {
    const cases = [
      ['*:80', { vips: undefined }],
      ['192.0.2.250:80', {}],
      ['127.0.0.1:1936', {}],
    ];
    for (const [bind, router] of cases)
      expect(
        problemsOf(inventoryOf([{}], router, raw(`bind ${bind as string}`, { http: false }))).join(),
        bind,
      ).to.include('is bound here and by the router "public"');
  });

  it('may have the same port on another address', () => {
    const binds = ['192.0.2.251:80', ':::80', 'quic4@:443', ':80 interface eth1', '/run/own.sock', ':8080'];
    for (const line of [...binds.map((bind) => `bind ${bind}`), '# bind :80', '.if 0\n  bind :80\n  .endif'])
      expect(problemsOf(inventoryOf([{}], {}, raw(line))), line).to.deep.equal([]);
    expect(problemsOf(inventoryOf([{}], {}, raw('bind *:80', { http: false })))).to.deep.equal([]);
  });
});

describe('a router', () => {
  it('denies requests without a client certificate only where one is required', () => {
    const denials = (auth) =>
      clientCertificateLines({ mutualTls: { auth } }).filter((line) => String(line).startsWith('http-request deny'));
    expect(denials('required')).to.deep.equal(['http-request deny deny_status 403 unless { ssl_c_used }']);
    expect(denials('optional')).to.deep.equal([]);
  });

  it('takes a cipher profile in any case', () => {
    for (const name of ['Modern', 'INTERMEDIATE', 'Old'])
      expect(cipherOptions(name)).to.equal(cipherOptions(name.toLowerCase()));
  });

  it('without VIPs gets no DNS record for a VIP on which another has its ports', () => {
    const addresses = (other) => {
      const routers = [{ name: 'public' }, { name: 'other', routeSelector: 'inner', ...other }];
      return dnsRecords(routerSettingsOf(load(inventoryOf([{}], {}, { routers })))).map(({ value }) => value);
    };
    expect(addresses({ vips: ['192.0.2.250'] })).to.deep.equal(['192.0.2.251']);
    expect(addresses({ vips: ['192.0.2.250'], httpPort: 81, httpsPort: 444 })).to.deep.equal(['192.0.2.250']);
    expect(addresses({ vips: ['192.0.2.250', '192.0.2.251'] })).to.deep.equal(['192.0.2.11', '192.0.2.12']);
  });
});
