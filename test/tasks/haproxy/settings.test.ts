import { expect } from 'chai';
import fc from 'fast-check';
import { judgeRoute } from '../../../tasks/haproxy/checks.ts';
import { parseListeners, refuseTakenPorts } from '../../../tasks/haproxy/listeners.ts';
import { withDrains } from '../../../tasks/haproxy/switches.ts';
import { maintenanceTask } from '../../../tasks/maintenance/index.ts';
import { load, problemsOf, render, warningsOf } from '../../support/describe.ts';

const CONFIG = '/etc/haproxy/haproxy.cfg';
const nodes = [
  { name: 'lb-1', address: '192.0.2.11', roles: ['balancer'] },
  { name: 'cp-1', address: '192.0.2.13', roles: ['control-plane'] },
  { name: 'w-1', address: '192.0.2.16', roles: ['worker'] },
  { name: 'w-2', address: '192.0.2.17', roles: ['worker'] },
];

describe('balancer settings', () => {
  it('render the same in any order of the nodes', () => {
    const expected = render({ nodes })['lb-1'];
    fc.assert(
      fc.property(fc.shuffledSubarray(nodes, { minLength: nodes.length }), (shuffled) => {
        expect(render({ nodes: shuffled })['lb-1']).to.eql(expected);
      }),
      { numRuns: 10 },
    );
  });

  it('let an idle connection live for hours, and check the API over TCP on request', () => {
    expect(render({ nodes })['lb-1'][CONFIG])
      .to.include('timeout client 4h\n  timeout server 4h')
      .and.include('/readyz');
    const loadBalancer = { frontends: { api: { check: 'tcp' } } };
    expect(render({ nodes, loadBalancer })['lb-1'][CONFIG]).not.to.match(/httpchk|check-ssl/);
  });

  for (const [loadBalancer, complaint] of [
    [{ frontends: { own: { port: 80, to: 'worker' } } }, 'port 80 is already that of "http"'],
    [{ frontends: { own: { port: 81 } } }, 'a frontend needs "port" and "to"'],
    [{ frontends: { own: { port: 81, to: 'wroker' } } }, 'worker'],
    [{ frontends: { api: { allow: ['192.0.2.0/33'] } } }, 'an address or a range'],
    [{ timeouts: { client: '20' } }, 'a time with its unit'],
    [{ stats: { listen: 'all' } }, 'needs a password'],
    [{ config: 'global', maxconn: 5 }, 'no effect beside a whole configuration'],
    [{ maintenance: { certificate: 'tls.crt' } }, 'TLS needs both'],
  ]) {
    it(`refuse ${JSON.stringify(loadBalancer)}`, () => {
      expect(problemsOf({ nodes, loadBalancer }).join()).to.include(complaint);
    });
  }

  it('need a VIP for a balancer on a control plane, and warn that the API server must bind its own address', () => {
    const combined = [{ ...nodes[1], roles: ['control-plane', 'balancer'] }, nodes[2]];
    expect(problemsOf({ nodes: combined }).join()).to.include('would both take port 6443');
    expect(warningsOf({ nodes: combined, vrrpIps: ['192.0.2.251'] }).join()).to.include('--bind-address');
  });
});

describe('a drain in a configuration', () => {
  it("goes before a server's comment, and leaves no trace", () => {
    const config = 'backend own\n  server w-1 192.0.2.16:80 weight 50 # rack 4\n  server w-2 192.0.2.17:80\n';
    const drained = withDrains(config, ['w-1']);
    expect(drained).to.equal(config.replace('50 #', '50 weight 0 # drained #'));
    expect(withDrains(drained, [])).to.equal(config);
  });
});

describe('the check of a frontend with the PROXY protocol', () => {
  const route = { host: '192.0.2.250', port: 443, servers: [{}], isOpaque: true };
  it('fails for a closed port once a server listens', () => {
    expect(judgeRoute(route, ['closed', 'open']).status).to.equal('failed');
    expect(judgeRoute(route, ['closed', 'closed']).status).to.equal('skipped');
  });
});

describe('a taken port', () => {
  const isRefused = (address, listening) => {
    const taken = parseListeners(`LISTEN 0 128 ${listening} *:* users:(("nginx",pid=1,fd=3))`);
    try {
      refuseTakenPorts([{ address, port: 80 }], taken);
      return false;
    } catch (error) {
      return error.message.includes('nginx listens on');
    }
  };
  for (const [address, listening, expected] of [
    ['0.0.0.0', '127.0.0.53%lo:80', true],
    ['192.0.2.250', '0.0.0.0:80', true],
    ['192.0.2.250', '*:80', true],
    ['192.0.2.250', '[::ffff:192.0.2.250]:80', true],
    ['192.0.2.250', '192.0.2.11:80', false],
    ['0.0.0.0', '[::]:80', false],
    ['0.0.0.0', '0.0.0.0:8080', false],
  ]) {
    it(`on ${listening} is ${expected ? '' : 'not '}in the way of ${address}:80`, () => {
      expect(isRefused(address, listening)).to.equal(expected);
    });
  }
});

describe('maintenance on', () => {
  const business = { ip: '192.0.2.250', purpose: 'business' };
  for (const [complaint, inventory] of Object.entries({
    'no VIP is a business VIP': { nodes, vrrpIps: ['192.0.2.251'] },
    "would cut off the cluster's API endpoint": {
      nodes,
      vrrpIps: [business],
      cluster: { endpoint: '192.0.2.250:6443' },
    },
    'no node runs HAProxy': { nodes: nodes.slice(1) },
  })) {
    it(`is refused before connecting: ${complaint}`, () => {
      expect(() => maintenanceTask({ on: true, drainSeconds: 30 }, load(inventory))).to.throw(complaint);
    });
  }
});
