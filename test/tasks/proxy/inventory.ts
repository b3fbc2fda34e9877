import { load } from '../../support/describe.ts';

export const PROXY = 'http://proxy.test:3128';

/** A small cluster that draws no warning. `proxy` is merged over the two URLs. */
export function inventoryWith(proxy = {}, sections = {}) {
  return {
    cluster: {
      endpoint: 'api.corp.test:6443',
      nodeCIDRs: ['192.0.2.0/24'],
      podCIDRs: ['10.32.0.0/18'],
      serviceCIDRs: ['10.96.0.0/12'],
    },
    nodes: [
      { name: 'cp-1', address: '192.0.2.13', roles: ['control-plane'] },
      { name: 'w-1', address: '192.0.2.16', roles: ['worker'] },
    ],
    proxy: { http: PROXY, https: PROXY, ...proxy },
    ...sections,
  };
}

export function proxyOf(inventory, files = {}) {
  return load(inventory, files).settings.get('proxy');
}
