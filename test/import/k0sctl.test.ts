import { readdirSync } from 'node:fs';
import { expect } from 'chai';
import { problemsOf } from '../support/describe.ts';
import { fixture, imported } from './support.ts';

describe('importing from k0sctl', () => {
  it('keeps hosts, bastions, the proxy and the networks, and runs no hook', async () => {
    const { inventory, warnings, cwd } = await imported(fixture('k0sctl.yaml'));
    const url = 'http://proxy.example.test:3128';
    expect(inventory).to.eql({
      cluster: {
        name: 'edge',
        endpoint: 'api.example.test:6443',
        podCIDRs: ['10.32.0.0/18'],
        serviceCIDRs: ['10.96.0.0/12'],
      },
      nodes: [
        {
          name: 'controller-1',
          address: '192.0.2.13',
          roles: ['control-plane', 'worker'],
          ssh: { user: 'ops', jump: 'guard@door.example.test', host: '198.51.100.13' },
        },
        { name: 'big', address: '192.0.2.16', roles: ['worker'], ssh: { user: 'root', port: 2222 } },
        { name: 'worker-2', address: '192.0.2.17', roles: ['worker'], proxy: false },
      ],
      proxy: { http: url, https: url, username: 'svc', password: { env: 'PROXY_PASS' }, noProxy: ['.example.test'] },
    });
    expect(warnings).to.eql(['spec.hosts[1].environment.GOGC: not carried over']);
    expect(readdirSync(cwd)).to.eql(['source']);
  });

  it('asks for the addresses of hosts that share one, and is not valid until they are given', async () => {
    const hosts = [2201, 2202].map((port) => ({ role: 'worker', ssh: { address: '198.51.100.1', port } }));
    const { stdout, stderr } = await imported({ apiVersion: 'k0sctl.k0sproject.io/v1beta1', spec: { hosts } });
    expect(stderr).to.include('not valid yet');
    expect(
      problemsOf(stdout).filter((problem) => problem.includes('FILL_IN stands for a missing value')),
    ).to.have.length(2);
    expect(problemsOf(stdout.replace('FILL_IN', '192.0.2.1').replace('FILL_IN', '192.0.2.2'))).to.eql([]);
  });
});
