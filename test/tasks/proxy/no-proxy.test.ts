import { expect } from 'chai';
import fc from 'fast-check';
import { bypassOf, DIALECTS } from '../../../tasks/proxy/dialects.ts';
import { readEntry } from '../../../tasks/proxy/no-proxy.ts';
import { problemsOf, render, warningsOf } from '../../support/describe.ts';
import { inventoryWith, proxyOf } from './inventory.ts';

const derived = proxyOf(inventoryWith()).noProxy;
const addedBy = (noProxy) => proxyOf(inventoryWith({ noProxy })).noProxy.filter((entry) => !derived.includes(entry));

describe('NO_PROXY', () => {
  it('holds what the cluster needs, sorted, with ranges kept and no ports', () => {
    expect(warningsOf(inventoryWith())).to.eql([]);
    expect(derived.join()).to.equal(
      '.cluster.local,.svc,10.32.0.0/18,10.96.0.0/12,10.96.0.1,127.0.0.1,192.0.2.0/24,192.0.2.13,::1,api.corp.test,localhost',
    );
  });

  it('lets every kind of client reach the API, the VIPs and services directly', () => {
    const inventory = inventoryWith({}, { vrrpIps: ['192.0.2.250'] });
    inventory.nodes.push({ name: 'lb-1', address: '192.0.2.11', roles: ['balancer'] });
    inventory.cluster.dnsDomain = 'k8s.test';
    const { noProxy } = proxyOf(inventory);
    const hosts = [
      'api.corp.test',
      '192.0.2.250',
      '192.0.2.13',
      '10.96.0.1',
      'a.b.svc',
      'a.b.svc.k8s.test',
      'localhost',
    ];
    for (const dialect of DIALECTS) {
      expect(
        hosts.filter((host) => !bypassOf(dialect, noProxy, { host, port: 6443 })),
        dialect.name,
      ).to.eql([]);
    }
  });

  it('leaves all files of other nodes alone when workers are added inside nodeCIDRs, in any order', () => {
    const before = render(inventoryWith());
    fc.assert(
      fc.property(fc.uniqueArray(fc.integer({ min: 20, max: 240 }), { minLength: 1, maxLength: 4 }), (numbers) => {
        const inventory = inventoryWith();
        inventory.nodes
          .reverse()
          .unshift(...numbers.map((n) => ({ name: `w-${n}`, address: `192.0.2.${n}`, roles: ['worker'] })));
        expect(render(inventory)).to.deep.include(before);
      }),
      { numRuns: 15 },
    );
  });

  it('names a node outside nodeCIDRs, and warns of the restarts that this causes', () => {
    const inventory = inventoryWith();
    inventory.nodes[1].address = '198.51.100.7';
    expect(proxyOf(inventory).noProxy).to.include('198.51.100.7');
    expect(warningsOf(inventory).join()).to.include('w-1 is in no range of cluster.nodeCIDRs');
  });

  it('warns about missing pod and service ranges', () => {
    const inventory = inventoryWith({}, { cluster: { nodeCIDRs: ['192.0.2.0/24'] } });
    expect(warningsOf(inventory).join()).to.include('Set cluster.podCIDRs and cluster.serviceCIDRs');
  });

  for (const [typed, entries] of [
    ['a.test b.test, c.test,', ['a.test', 'b.test', 'c.test']],
    [
      ['B.test;a.test.', 'a.test\nb.test'],
      ['a.test', 'b.test'],
    ],
    ['*.corp.test', ['.corp.test']],
    ['172.16.5.4/12', ['172.16.0.0/12']],
    ['[2001:DB8:0::1], 2001:db8:0:0::/64', ['2001:db8::/64', '2001:db8::1']],
  ]) {
    it(`reads ${JSON.stringify(typed)}`, () => {
      expect(addedBy(typed)).to.eql(entries);
      expect(warningsOf(inventoryWith({ noProxy: typed }))).to.eql([]);
    });
  }

  it('writes a star alone, since curl honours it only so', () => {
    expect(proxyOf(inventoryWith({ noProxy: ['a.test', '*'] })).noProxy).to.eql(['*']);
  });

  for (const [typed, entry, remedy] of [
    ['192.0.2.10:6443', '192.0.2.10:6443', 'Write 192.0.2.10'],
    ['https://git.test/path', 'git.test', 'Write only the host'],
  ]) {
    it(`warns about ${typed}`, () => {
      expect(addedBy(typed)).to.eql([entry]);
      expect(warningsOf(inventoryWith({ noProxy: typed })).join()).to.include(remedy);
    });
  }

  for (const [typed, remedy] of [
    ['10.*', '10.0.0.0/8'],
    ['192.168.*.*', '192.168.0.0/16'],
    ['172.16.1.', '172.16.1.0/24'],
    ...['a*.test', '<local>', '10.0.0.0/33', '10.0.0.256', '$NO_PROXY'].map((text) => [text, 'is no host']),
  ]) {
    it(`refuses ${typed}`, () => {
      const problems = problemsOf(inventoryWith({ noProxy: ['ok.test', typed] }));
      expect(problems.join())
        .to.match(/^inventory.yaml:\d+/)
        .and.include(remedy);
    });
  }

  it('turns any text into an entry without special characters that reads back the same, or refuses it', () => {
    const pieces = fc.constantFrom(...'a B test . . * : :: / 0 10 24 443 [ ] http:// @ % # " $ \\ - _ é'.split(' '));
    const texts = fc.oneof(
      fc.array(pieces, { maxLength: 7 }).map((parts) => parts.join('')),
      fc.domain(),
      fc.ipV6(),
      fc.webUrl(),
    );
    fc.assert(
      fc.property(texts, (typed) => {
        const { entry, remedy } = readEntry(typed);
        if (entry === undefined) return void expect(remedy).to.be.a('string');
        expect(entry).to.match(/^(\*|[\w.:/[\]-]+)$/);
        expect(readEntry(entry).entry).to.equal(entry);
      }),
      { numRuns: 3000 },
    );
  });
});
