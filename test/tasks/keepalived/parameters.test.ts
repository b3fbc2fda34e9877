import { expect } from 'chai';
import fc from 'fast-check';
import { parseInstances } from '../../../tasks/keepalived/live-config.ts';
import { resolveParameters } from '../../../tasks/keepalived/parameters.ts';
import { load, problemsOf, render } from '../../support/describe.ts';

const CONFIG = '/etc/keepalived/keepalived.conf';
const nodes = [
  { name: 'lb-1', address: '192.0.2.11', roles: ['balancer'] },
  { name: 'lb-2', address: '192.0.2.12', roles: ['balancer'] },
];
const instancesOf = (vrrpIps, name = 'lb-1') => parseInstances(render({ nodes, vrrpIps })[name][CONFIG]);

describe('VRRP settings', () => {
  it('default to version 3, sub-second adverts and unicast', () => {
    expect(instancesOf(['192.0.2.250'])[0]).to.deep.include({
      version: 3,
      advertMilliseconds: 200,
      routerId: 250,
      peers: ['192.0.2.12'],
    });
  });

  it('select version 2 for a password', () => {
    expect(instancesOf([{ ip: '192.0.2.250', password: 'abc' }])[0]).to.include({
      version: 2,
      advertMilliseconds: 1000,
    });
  });

  it('give IPv6 an instance of its own, with no IPv4 peers', () => {
    const instances = instancesOf(['192.0.2.250', '2001:db8::250']);
    expect(instances.map(({ addresses, peers }) => [addresses, peers])).to.eql([
      [['192.0.2.250'], ['192.0.2.12']],
      [['2001:db8::250'], []],
    ]);
  });

  it('find the interface by subnet', () => {
    const addresses = [
      { interface: 'eth0', address: '192.0.2.11', prefix: 24 },
      { interface: 'eth1', address: '198.51.100.11', prefix: 24 },
    ];
    const files = render({ nodes, vrrpIps: ['198.51.100.250'] }, { facts: { 'lb-1': { addresses } } });
    expect(files['lb-1'][CONFIG]).to.include('198.51.100.250/32 dev eth1');
  });

  it('have router ids that never collide, whatever the order, and stay when a VIP is added', () => {
    const [{ hosts }] = load({ nodes, vrrpIps: ['192.0.2.250'] }).vips;
    const address = fc.tuple(fc.nat(3), fc.nat(3)).map(([third, last]) => `10.0.${third}.${last}`);
    const resolve = (ips, state?) =>
      resolveParameters(
        ips.map((ip) => ({ ip, hosts })),
        () => state,
        String,
      ).map(({ vip, parameters }) => ({ ip: vip.ip, ...parameters }));
    const idsOf = (resolved) => Object.fromEntries(resolved.map(({ ip, routerId }) => [ip, routerId]));
    fc.assert(
      fc.property(fc.uniqueArray(address, { minLength: 2 }), ([added, ...ips]) => {
        const first = resolve(ips);
        expect(idsOf(resolve(ips.toReversed()))).to.eql(idsOf(first));
        const second = resolve([added, ...ips], {
          running: true,
          isOurs: true,
          instances: first.map(({ ip }) => ({ addresses: [ip] })),
          kept: Object.fromEntries(first.map(({ ip, kept }) => [ip, kept])),
        });
        expect(idsOf(second)).to.include(idsOf(first));
        expect(new Set(Object.values(idsOf(second))).size).to.equal(second.length);
      }),
    );
  });

  for (const [vip, complaint] of [
    [{ password: 'ninechars' }, 'Keepalived cannot use this password'],
    [{ password: 'a b' }, 'Keepalived cannot use this password'],
    [{ password: 'a#b' }, 'Keepalived cannot use this password'],
    [{ password: 'a!b' }, 'Keepalived cannot use this password'],
    [{ password: 'abc', version: 3 }, 'VRRP version 3 has no passwords'],
    [{ ip: '2001:db8::250', password: 'abc' }, 'IPv6 needs VRRP version 3'],
    [{ version: 2, advertMilliseconds: 200 }, 'counts in steps of 1000 ms'],
    [{ ip: '192.0.2.11' }, 'is the address of lb-1'],
  ]) {
    it(`refuse ${JSON.stringify(vip)} before connecting`, () => {
      expect(problemsOf({ nodes, vrrpIps: [{ ip: '192.0.2.250', ...vip }] }).join()).to.include(complaint);
    });
  }

  it('refuse one router id for two VIPs', () => {
    const vrrpIps = ['192.0.2.250', '192.0.2.251'].map((ip) => ({ ip, routerId: 51 }));
    expect(problemsOf({ nodes, vrrpIps }).join()).to.include('51 for IPv4');
  });
});

describe("someone else's keepalived.conf", () => {
  it('is read through comments, quotes, prefixes and braces on the next line', () => {
    const config = `global_defs { vrrp_version 2 }
      ! vrrp_instance OLD { virtual_router_id 1 }
      vrrp_instance VI_1
      {
        virtual_router_id 51 # the same on both
        advert_int 2
        authentication {
          auth_pass "longer-than-eight"
        }
        virtual_ipaddress { 192.0.2.250/24 dev eth0 }
      }`;
    expect(parseInstances(config)).to.eql([
      {
        addresses: ['192.0.2.250'],
        routerId: 51,
        version: 2,
        advertMilliseconds: 2000,
        password: 'longer-t',
        peers: [],
        isExotic: false,
      },
    ]);
  });

  it('yields no instance without its keyword, however the braces fall', () => {
    const token = fc.constantFrom('{', '}', '\n', '"', '#', 'virtual_ipaddress', '192.0.2.1', ' ');
    fc.assert(fc.property(fc.array(token), (tokens) => parseInstances(tokens.join('')).length === 0));
  });
});
