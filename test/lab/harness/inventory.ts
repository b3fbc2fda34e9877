import type { LabNode } from './topology.ts';

interface LabFacts {
  nodes: LabNode[];
  identityFile: string;
  knownHostsFile: string;
  proxyUrl: string;
  caFile: string;
}

/** A complete inventory for the seven nodes. Each call returns a new object, which the caller may change. */
export function labInventory(lab: LabFacts) {
  return {
    cluster: {
      name: 'lab',
      endpoint: '192.0.2.251',
      nodeCIDRs: ['192.0.2.0/24'],
      podCIDRs: ['10.32.0.0/18'],
      serviceCIDRs: ['10.96.0.0/12'],
    },
    ssh: { user: 'ops', identityFile: lab.identityFile, knownHosts: lab.knownHostsFile, hostKeyPolicy: 'strict' },
    nodes: lab.nodes.map(({ name, address, roles }) => ({ name, address, roles: [...roles] })),
    proxy: { http: lab.proxyUrl, https: lab.proxyUrl },
    caCertificates: [lab.caFile],
    vrrpIps: [
      { ip: '192.0.2.250', purpose: 'business' },
      { ip: '192.0.2.251', purpose: 'technical' },
    ],
  };
}
