import { expect } from 'chai';
import { judgeRoute } from '../../tasks/haproxy/checks.ts';
import { inventoryWith, proxyOf } from './proxy/inventory.ts';

describe('cluster.externalEndpoint', () => {
  it('is kept from the proxy, as the internal one is', () => {
    const inventory = inventoryWith();
    inventory.cluster.externalEndpoint = 'K8s.example.test.:8443';
    expect(proxyOf(inventory).noProxy).to.include.members(['api.corp.test', 'k8s.example.test']);
  });

  it('may be out of reach of the nodes, but must not end TLS', () => {
    const route = { host: '203.0.113.1', port: 6443, servers: [{}], isExternal: true };
    const statuses = ['closed', 'sha=other', 'sha=own'].map((front) => judgeRoute(route, [front, 'sha=own']).status);
    expect(statuses).to.eql(['skipped', 'failed', 'ok']);
  });
});
