import { expect } from 'chai';
import { parseInstances } from '../../../tasks/keepalived/live-config.ts';
import { parseReadiness } from '../../../tasks/keepalived/readiness.ts';
import { render } from '../../support/describe.ts';

const VIP = '192.0.2.250';
const nodes = [
  { name: 'lb', address: '10.0.0.1', roles: ['balancer'] },
  { name: 'w', address: '10.0.0.2', roles: ['worker'] },
];
const on = (device, cidr) => ({ interface: device, address: cidr.split('/')[0], prefix: Number(cidr.split('/')[1]) });
const OWN = on('eth0', '10.0.0.1/24');

/** The interface that the VIP gets, or why it is refused. */
function outcomeOf(facts, vip = { ip: VIP }) {
  try {
    const files = render({ nodes, vrrpIps: [vip] }, { facts });
    return /\/32 dev (\S+)/.exec(files.lb['/etc/keepalived/keepalived.conf'])[1];
  } catch (error) {
    return error.problems[0].message;
  }
}

describe("a VIP's interface", () => {
  const addresses = [OWN, on('eth1', '192.0.2.1/24'), on('eth2', '192.0.2.2/24')];

  it('is refused as ambiguous when two are in its subnet', () => {
    expect(outcomeOf({ lb: { addresses } })).to.include('ambiguous: eth1 and eth2');
  });

  it("is the one that is given, that is in use, or that has the node's address", () => {
    expect(outcomeOf({ lb: { addresses } }, { ip: VIP, interface: 'eth2' })).to.equal('eth2');
    const inUse = parseReadiness(`ready ${VIP} eth2 free BACKUP -`);
    expect(outcomeOf({ lb: { addresses, 'vrrp-instances': inUse } })).to.equal('eth2');
    expect(outcomeOf({ lb: { addresses: [on('eth1', '10.0.0.9/24'), OWN] } }, { ip: '10.0.0.250' })).to.equal('eth0');
  });

  it('stays the one in use while that lacks its address', () => {
    const facts = {
      addresses: [OWN, on('eth1', 'fe80::1/64')],
      'vrrp-instances': parseReadiness(`ready ${VIP} eth1 free BACKUP -`),
    };
    expect(outcomeOf({ lb: facts })).to.equal('eth1');
  });

  it('is not ambiguous for two addresses on one interface', () => {
    const twice = [OWN, on('eth1', '192.0.2.1/24'), on('eth1', '192.0.2.2/24')];
    expect(outcomeOf({ lb: { addresses: twice } })).to.equal('eth1');
  });
});

describe('a VIP that a node has already', () => {
  const instances = parseInstances(`vrrp_instance a {\nvirtual_ipaddress {\n${VIP}\n}\n}`);
  const host = (prefixes, vrrp, state) => ({
    lb: {
      addresses: [OWN, ...prefixes.map((prefix) => on('eth0', `${VIP}/${prefix}`))],
      vrrp: { running: true, drained: false, heldBack: [], isOurs: true, instances, kept: {}, ...vrrp },
      'vrrp-instances': parseReadiness(state ? `answered\nready ${VIP} - held ${state} -` : ''),
    },
  });
  const bare = { running: false, isOurs: false, instances: [] };

  for (const [what, facts, named] of [
    ['before Keepalived exists', host([24], bare), `lb, .* ${VIP}/24 on eth0`],
    ['as a /32 before Keepalived exists', host([32], bare), `${VIP}/32`],
    ['on a standby', host([32], {}, 'BACKUP'), `${VIP}/32`],
    ["beside the holder's own", host([32, 24], {}, 'MASTER'), `${VIP}/24`],
    ['on the standby of a pair to adopt', host([24], { isOurs: false }, 'BACKUP'), `${VIP}/24`],
    ["in place of the holder's own", host([24], {}, 'MASTER'), `${VIP}/24`],
    ['on a node that is no host', { w: { addresses: [on('eth3', `${VIP}/24`)] } }, 'of w, .* on eth3'],
  ] as const) {
    it(`is refused ${what}`, () => expect(outcomeOf(facts)).to.match(new RegExp(named)));
  }

  for (const [what, facts] of Object.entries({
    "the holder's": host([32], {}, 'MASTER'),
    "that of a pair's holder to adopt": host([24], { isOurs: false }, 'MASTER'),
    'left by a killed Keepalived': host([32], { running: false }),
    "a Service's, which kube-proxy lists": { w: { addresses: [on('kube-ipvs0', `${VIP}/32`)] } },
  })) {
    it(`is accepted when it is ${what}`, () => expect(outcomeOf(facts)).to.equal('eth0'));
  }
});
