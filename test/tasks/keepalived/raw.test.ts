import { expect } from 'chai';
import { parseInstances, parseStatements } from '../../../tasks/keepalived/live-config.ts';
import { problemsOf, render, warningsOf } from '../../support/describe.ts';

const CONFIG = '/etc/keepalived/keepalived.conf';
const WATCH = '/etc/keepalived/provision-watch';
const nodes = [
  { name: 'lb-1', address: '192.0.2.11', roles: ['balancer'] },
  { name: 'lb-2', address: '192.0.2.12', roles: ['balancer'] },
];
const withRaw = (raw, instance?) => ({
  nodes,
  keepalived: { raw },
  vrrpIps: [{ ip: '192.0.2.250', hosts: ['lb-1'], raw: { instance } }, '192.0.2.251'],
});

describe("Keepalived's raw lines", () => {
  const bare = () => render(withRaw({}));

  it('go into their blocks, and change nothing that peers agree on', () => {
    const raw = {
      global: 'vrrp_garp_master_refresh 60',
      instance: 'debug 1',
      sections: 'vrrp_script own {\n script x\n}',
    };
    const config = render(withRaw(raw, ['track_script {', 'own', '}']))['lb-1'][CONFIG];
    const blocksWith = (keyword) =>
      parseStatements(config)
        .filter(({ children }) => children.some(({ words }) => words[0] === keyword))
        .map(({ words }) => words.at(-1));
    expect(blocksWith('vrrp_garp_master_refresh')).to.eql(['global_defs']);
    expect(blocksWith('debug')).to.eql(['vip_192_0_2_250', 'vip_192_0_2_251']);
    expect(config.match(/^ +own$/gm)).to.have.length(1);
    expect(config.indexOf('vrrp_script own')).to.be.within(0, config.indexOf('vrrp_instance'));
    expect(parseInstances(config)).to.eql(parseInstances(bare()['lb-1'][CONFIG]));
  });

  it('change the watch only on a node where they track something', () => {
    const files = render(withRaw({ instance: 'debug 1 # track_script' }, 'track_interface {\n eth1\n}'));
    expect(files['lb-1'][WATCH]).not.to.equal(bare()['lb-1'][WATCH]);
    expect(files['lb-2'][WATCH]).to.equal(bare()['lb-2'][WATCH]);
  });

  for (const [raw, instance, problem] of [
    [{}, 'virtual_router_id 7', 'vrrpIps[0].raw.instance: virtual_router_id is set by provision Use "routerId"'],
    [{ instance: ['debug 1', 'use_vmac'] }, undefined, 'keepalived.raw.instance: use_vmac changes how hosts hear'],
    [{ global: 'nftables' }, undefined, 'cannot change at a reload'],
    [{ global: ['}', 'vrrp_script a {'] }, undefined, 'a "}" closes nothing'],
    [{ sections: 'vrrp_script a { # }' }, undefined, 'a "{" is never closed'],
    [{}, 'virtual_routes {\n 10.0.0.0/8 dev eth1\n}', 'would take "10.0.0.0/8 dev eth1" for one of its VIPs'],
  ] as const) {
    it(`are refused with ${problem}`, () => expect(problemsOf(withRaw(raw, instance)).join()).to.include(problem));
  }

  it('may hold a brace in quotes, and a reserved word inside a block of their own', () => {
    expect(problemsOf(withRaw({ instance: ['notify "/bin/x {"', 'track_file {\n state\n}'] }))).to.eql([]);
  });

  it('get a warning where Keepalived is not managed', () => {
    expect(warningsOf({ nodes, keepalived: { raw: { global: 'a' } } }).join()).to.include('without vrrpIps');
  });
});
