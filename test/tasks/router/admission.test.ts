import { expect } from 'chai';
import { parseLabelSelector } from '../../../tasks/router/label-selector.ts';
import { inventoryOf, statusesOf } from './support.ts';

// NAMESPACE:LABEL[/PATH] in the order of creation. "*" is a wildcard, and "!" marks a route that must be rejected.
const OWNERSHIP = {
  'the oldest route owns a host': 'ns1:one !ns2:one',
  'namespaces share a domain': 'ns1:www d2:c3po',
  'many hosts do not overlap': 'ns1:owner ns1:aname ns1:bname ns2:second ns2:cname otherns:emmy otherns:webby',
  'a host is owned on every path': 'ns1:owner ns1:aname ns2:bname ns2:cname !ns2:aname/p1 !ns2:owner !otherns:aname',
  "the oldest route's namespace may claim the domain": 'ns1:owner ns1:*',
  'another namespace may not': 'ns1:owner !cyclone:*',
  'an older host of another namespace stays until a wildcard comes': 'ns1:owner otherns:other',
  'a wildcard evicts other namespaces':
    'ns1:owner !otherns:other ns1:* ns1:deux ns1:deux/p1 !otherns:deux/otherpath !otherns:owner !otherns:unclaimed',
  'three generations before a wildcard': 'ns1:eldest ns1:senior otherns:junior',
  'three generations with it': 'ns1:eldest ns1:senior !otherns:junior ns1:* ns1:dos',
  'without the eldest nothing changes': 'ns1:senior !otherns:junior ns1:* ns1:dos',
  'without the senior too, the junior blocks the wildcard': 'otherns:junior !ns1:* ns1:dos',
  'a host blocks paths and wildcards of others':
    'ns1:www !ns2:www/p1/p2 !ns3:*wildthing !any:www/p1/p2 ns1:www/p1/p2 a:foo b:bar c:baz',
  'an older wildcard blocks all others': 'ns3:*wildthing !a:foo !b:bar !c:baz',
  'the second claim waits': 'ns1:one !ns2:one !ns1:one',
  'and takes over when the first is deleted': 'ns2:one !ns1:one',
  'wildcards of one namespace differ by path': 'ns1:*a !ns1:*b ns1:*b/p1',
  'a rejected wildcard evicts nobody': 'ns1:www ns2:other !ns1:*',
  'an evicted route holds no host': 'ns1:owner !ns2:taken ns1:taken ns1:*',
};

function expectVerdicts(story, router = {}) {
  const claims = story.split(' ').map((claim) => /^(!?)(\w+):(\*?)(\w*)(\/.*)?$/.exec(claim));
  const routes = claims.map(([, , namespace, star, label, path]) => ({
    namespace,
    host: `${label || 'www'}.example.test`,
    path,
    wildcardPolicy: star ? 'Subdomain' : 'None',
  }));
  const statuses = statusesOf(inventoryOf(routes, { allowWildcards: true, ...router }));
  expect(statuses.map(({ reason }) => reason)).to.eql(
    claims.map(([, bang]) => (bang ? 'HostAlreadyClaimed' : undefined)),
  );
}

const reasonsOf = (routes, router) => statusesOf(inventoryOf(routes, router)).map(({ reason = 'admitted' }) => reason);

describe('ownership of hosts', () => {
  for (const [title, story] of Object.entries(OWNERSHIP)) it(title, () => expectVerdicts(story));

  it('goes by host and path alone when namespaces are not checked', () => {
    expectVerdicts('ns1:www ns2:www/p1/p2 ns3:*wildthing !any:www/p1/p2 a:foo b:bar c:baz', {
      namespaceOwnership: false,
    });
  });

  it('lets no TLS route share a host with passthrough', () => {
    const [edge, passthrough] = ['edge', 'passthrough'].map((termination) => ({
      host: 'a.test',
      tls: { termination },
    }));
    expect(reasonsOf([passthrough, { ...edge, path: '/x' }, { host: 'a.test', path: '/y' }], {})).to.eql([
      'admitted',
      'HostAlreadyClaimed',
      'admitted',
    ]);
    expect(reasonsOf([{ ...edge, path: '/x' }, passthrough], {})).to.eql(['admitted', 'HostAlreadyClaimed']);
  });
});

describe("a router's rules", () => {
  it('admit wildcards only on request, and no route without a host', () => {
    expect(reasonsOf([{ wildcardPolicy: 'Subdomain' }, { host: undefined }], {})).to.eql([
      'RouteNotAdmitted',
      'NoHostValue',
    ]);
  });

  it('let denied domains win over allowed ones, also against a wildcard that would cover them', () => {
    const hosts = ['m.api.openshift.org', 'log.ops.openshift.org', 'www.block.it', 'notopenshift.org'].map((host) => ({
      host,
    }));
    const wildcards = ['www.openshift.org', 'www.api.openshift.org'].map((host) => ({
      host,
      wildcardPolicy: 'Subdomain',
    }));
    const router = { allowWildcards: true, allowedDomains: ['openshift.org'], deniedDomains: ['OPS.openshift.org'] };
    expect(reasonsOf([...hosts, ...wildcards], router).map((reason) => reason === 'admitted')).to.eql([
      true,
      false,
      false,
      false,
      false,
      true,
    ]);
  });

  it('generate hosts, and force them', () => {
    const hostsOf = (router) =>
      statusesOf(inventoryOf([{ host: undefined, namespace: 'ns' }, {}], router)).map(({ routers }) => routers[0].host);
    expect(hostsOf({ subdomain: 'apps.test' })).to.eql(['r0-ns.apps.test', 'r1.example.test']);
    expect(hostsOf({ subdomain: '${name}.${namespace}.test', forceSubdomain: true })).to.eql([
      'r0.ns.test',
      'r1.default.test',
    ]);
    expect(reasonsOf([{ name: 'a_b', host: undefined }], { subdomain: 'apps.test' })).to.eql(['InvalidHost']);
  });

  it('decide ownership among the routes of their own shard', () => {
    const routes = [
      { host: 'a.test', namespace: 'one', labels: { shard: 'x' } },
      { host: 'a.test', namespace: 'two' },
    ];
    expect(reasonsOf(routes, { routeSelector: '!shard' })).to.eql(['NotSelected', 'admitted']);
  });
});

describe('label selectors', () => {
  const POOL = {
    a: { sla: 'high', geo: 'east', hw: 'modest', dept: 'finance', type: 'static' },
    b: { geo: 'west', hw: 'strong', type: 'dynamic' },
    c: { sla: 'low', hw: 'modest', type: 'static' },
    g: { sla: 'medium', hw: 'strong', dept: 'dev' },
    l: { sla: 'high', hw: 'modest', dept: 'ops' },
    t: { geo: 'west', type: 'dynamic' },
  };
  for (const [selector, expected] of Object.entries({
    'sla=high': 'al',
    'geo == west': 'bt',
    'dept in (dev, ops)': 'gl',
    'hw=strong,type=dynamic,geo=west': 'b',
    'dept != finance': 'bcglt',
    'dept notin (dev,ops), sla': 'ac',
    '!dept,!constructor': 'bct',
  })) {
    it(`select ${expected} by ${selector}`, () => {
      const selects = parseLabelSelector(selector);
      expect(
        Object.keys(POOL)
          .filter((name) => selects(POOL[name]))
          .join(''),
      ).to.equal(expected);
    });
  }

  it('name what they cannot read', () => {
    for (const unreadable of ['a b', 'a in (b c)', 'a in b', '=x', 'a: b', ''])
      expect(parseLabelSelector(`ok,${unreadable}`)).to.eql({ unreadable });
  });
});
