import { expect } from 'chai';
import { judgeHolding } from '../../../tasks/keepalived/holders.ts';

const ip = '192.0.2.250';
const nodes = [{ name: 'a' }, { name: 'b' }];
const standby = { running: true, drained: false, heldBack: [], addresses: [], passesCheck: true, complaint: '' };
const holder = { ...standby, addresses: [ip] };
const failing = { ...standby, passesCheck: false };

function faultOf(standings, balancers = nodes) {
  const vip = { ip, hosts: nodes.map((node) => ({ node })) };
  const { fault } = judgeHolding(vip, new Map(Object.entries(standings)), balancers);
  return fault && `${fault.message} ${fault.remedy}`;
}

describe('the holders of a VIP', () => {
  it('are fine when there is one, or when a host that cannot be asked may be it', () => {
    expect(faultOf({ a: holder, b: standby })).to.equal(undefined);
    expect(faultOf({ a: standby })).to.equal(undefined);
  });

  it('may be none on control planes, before the cluster exists', () => {
    expect(faultOf({ a: failing, b: failing }, [])).to.equal(undefined);
  });

  it('are named in one order, whichever answered first', () => {
    expect(faultOf({ b: holder, a: holder })).to.match(/^a and b hold /);
  });

  for (const [cause, standings] of Object.entries({
    'a firewall drops VRRP': { a: holder, b: holder },
    'Keepalived logs "invalid passwd"': { a: holder, b: { ...holder, complaint: 'invalid passwd' } },
    'something else put the address there': { a: holder, b: { ...holder, running: false } },
    'uses the same router id': { a: standby, b: standby },
    'a: its health check fails; b: it is drained': { a: failing, b: { ...standby, drained: true } },
  })) {
    it(`name the likely cause: ${cause}`, () => expect(faultOf(standings)).to.include(cause));
  }
});
