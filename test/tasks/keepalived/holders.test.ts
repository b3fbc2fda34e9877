import { expect } from 'chai';
import { judgeHolding } from '../../../tasks/keepalived/holders.ts';
import { parseReadiness } from '../../../tasks/keepalived/readiness.ts';
import { judgeVip } from '../../../tasks/status/vips.ts';

const ip = '192.0.2.250';
const nodes = [{ name: 'a' }, { name: 'b' }];
const vip = { ip, hosts: nodes.map((node) => ({ node })) };
const found = (verdict, rest, answered = 'answered') => ({
  running: true,
  drained: false,
  heldBack: [],
  addresses: rest.startsWith('held') ? [ip] : ['192.0.2.12'],
  passesCheck: verdict !== 'unhealthy',
  complaint: '',
  readiness: parseReadiness(`${answered}\n${verdict} ${ip} eth0 ${rest}\n`),
});
const standby = found('ready', 'free BACKUP 192.0.2.12');
const holder = found('ready', 'held MASTER -');
const failing = found('unhealthy', 'free FAULT -');

function faultOf(hostStates, balancers = nodes) {
  const { fault } = judgeHolding(vip, new Map(Object.entries(hostStates)), balancers);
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

  const noCarrier = found('offline', 'free FAULT - eth1 has no carrier');
  for (const [cause, hostStates] of Object.entries({
    'IP protocol 112': { a: holder, b: holder },
    'Keepalived logs "invalid passwd"': { a: holder, b: { ...holder, complaint: 'invalid passwd' } },
    'Keepalived does not run on b': { a: holder, b: { ...holder, running: false } },
    'something else put the address there': { a: holder, b: found('ready', 'held BACKUP 192.0.2.11') },
    'Keepalived on b reads no adverts': { a: holder, b: found('dead', 'held - -', '') },
    '192.0.2.99, which is none of them, advertise the same router id': {
      a: found('ready', 'free BACKUP 192.0.2.99'),
      b: standby,
    },
    'journalctl -u keepalived': { a: standby, b: standby },
    'a: eth1 has no carrier': { a: noCarrier, b: noCarrier },
    'a: its health check fails; b: it is drained': { a: failing, b: { ...standby, drained: true } },
  })) {
    it(`name only the cause that was found: ${cause}`, () => {
      const fault = faultOf(hostStates);
      expect(fault).to.include(cause);
      for (const guess of ['router id', 'protocol 112', 'firewall'].filter((words) => !cause.includes(words)))
        expect(fault).not.to.include(guess);
    });
  }
});

describe('the status of a VIP', () => {
  const statusOf = (hostStates, balancers = nodes) =>
    judgeVip(vip, new Map(Object.entries(hostStates)), balancers, () => true);

  it('has a standby on the word of its Keepalived', () => {
    expect(statusOf({ a: holder, b: standby })).to.deep.nested.include({ 'status.standbys': ['b'], problems: [] });
  });

  for (const [reason, b] of Object.entries({
    'in the state FAULT': found('stuck', 'free FAULT -'),
    'has no socket': found('stuck', 'free DEAF -'),
    'has no instance': found('stuck', 'free - -'),
    'its state is unknown': found('unknown', 'free - -', ''),
    'eth0 lacks the address': found('offline', 'free BACKUP - eth0 lacks the address 192.0.2.12'),
  })) {
    it(`has none where: ${reason}`, () => {
      const { status, problems } = statusOf({ a: holder, b });
      expect(status.standbys).to.eql([]);
      expect(problems[0].message).to.include(reason);
    });
  }

  it('is not healthy unless a holder was seen', () => {
    expect(statusOf({ a: standby }).problems[0].message).to.include('b could not be asked');
    expect(statusOf({ a: failing, b: failing }, []).problems[0].message).to.include('nobody holds');
  });
});
