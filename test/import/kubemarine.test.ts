import { expect } from 'chai';
import { parse } from 'yaml';
import { render } from '../support/describe.ts';
import { fixture, imported } from './support.ts';

const text = fixture('kubemarine.yaml');
const changed = (sections) => ({ ...parse(text), ...sections });

describe('importing from Kubemarine', () => {
  let result;
  before(async () => (result = await imported(text)));

  it('names nodes as Kubemarine does, and keeps their logins and gateway', () => {
    expect(result.inventory.ssh).to.eql({ user: 'ops', identityFile: '~/.ssh/edge', jump: 'guard@198.51.100.1:2200' });
    const labels = { site: 'north' };
    expect(result.inventory.nodes).to.eql([
      { name: 'lb-a', address: '192.0.2.11', roles: ['balancer'], labels, ssh: { host: '198.51.100.11' } },
      {
        name: 'lb-b',
        address: '192.0.2.12',
        roles: ['balancer'],
        labels,
        ssh: { port: 2222, host: 'lb-b.example.test' },
      },
      { name: 'control-plane-1', address: '192.0.2.13', roles: ['control-plane', 'worker'], labels },
      { name: 'worker-2', address: '192.0.2.16', roles: ['worker'], labels: { disk: 'ssd' } },
    ]);
  });

  it('keeps router ids, priorities and the maintenance address', () => {
    const hosts = [
      { name: 'lb-b', priority: 254 },
      { name: 'lb-a', priority: 252, interface: 'bond0' },
    ];
    expect(result.inventory.vrrpIps).to.eql([
      { ip: '192.0.2.250', purpose: 'business', routerId: 250, password: { env: 'VRRP' }, hosts },
      { ip: '192.0.2.251', purpose: 'technical', routerId: 7, interface: 'eth1', priority: 254 },
    ]);
  });

  it("renders Kubemarine's ports, PROXY protocol and timeouts", () => {
    const config = render(result.stdout)['lb-a']['/etc/haproxy/haproxy.cfg'];
    expect(config).to.include('192.0.2.16:20080').and.include('192.0.2.16:30443').and.include('send-proxy');
    expect(config).to.include('balance source').and.include('timeout client 90000ms').and.include('timeout tunnel 60m');
  });

  it('lists what it leaves behind, and nothing else', () => {
    expect(result.warnings).to.have.members([
      'gateway_nodes[0].keyfile: not carried over',
      'vrrp_ips[0].floating_ip: not carried over',
      'vrrp_ips[0].hosts[1]: control-plane-1 is left out, as Kubemarine does: it is no balancer',
      'services.loadbalancer.keepalived.global: not carried over',
    ]);
    expect(result.stderr).to.include('keep_configs_updated: false');
  });

  it('derives router ids from the last byte, and leaves out those that cannot be used', async () => {
    const ips = ['2001:db8::1f', '2001:db8::a082', '192.0.2.0', '192.0.2.99', '198.51.100.99'];
    const { inventory, warnings } = await imported(changed({ vrrp_ips: ips }));
    expect(inventory.vrrpIps.map(({ routerId }) => routerId)).to.eql([31, 130, undefined, 99, undefined]);
    expect(warnings.join()).to.include('router id 0 is invalid').and.include('router id 99 is used twice');
  });

  it('takes the external endpoint as Kubemarine does, and leaves the nodes their name of the API', async () => {
    const vip = (last, more) => ({ ip: `192.0.2.${last}`, floating_ip: `203.0.113.${last}`, ...more });
    const vrrp_ips = [vip(249, { params: { 'maintenance-type': 'not bind' } }), vip(250), vip(251)];
    const control_plain = { internal: '192.0.2.251', external: '203.0.113.1' };
    for (const [sections, externalEndpoint] of [
      [{ vrrp_ips }, '203.0.113.250'],
      [{ vrrp_ips: [vip(250), vip(251, { control_endpoint: true })] }, '203.0.113.251'],
      [{ vrrp_ips, control_plain, public_cluster_ip: '{{ control_plain.external }}' }, '203.0.113.1'],
      [{ vrrp_ips, public_cluster_ip: 'k8s.example.test' }, 'k8s.example.test'],
    ]) {
      const { inventory, warnings } = await imported(changed(sections));
      expect(inventory.cluster).to.include({ endpoint: 'edge.example.test:6443', externalEndpoint });
      expect(warnings.join()).to.not.match(/control_plain|control_endpoint|public_cluster_ip/);
    }
  });

  it("takes Envoy's ports when nginx is not installed", async () => {
    const { inventory } = await imported(changed({ plugins: { 'nginx-ingress-controller': { install: false } } }));
    expect(inventory.loadBalancer.frontends.http.targetPort).to.equal(21_080);
  });

  it('keeps a whole configuration', async () => {
    const config = 'defaults\n  mode tcp\n';
    const { inventory } = await imported(changed({ services: { loadbalancer: { haproxy: { config } } } }));
    expect(inventory.loadBalancer).to.eql({ config });
  });

  it('reports all mistakes in the source at their places, and prints nothing', async () => {
    const { stderr, stdout, exitCode } = await imported(text.replace('[worker]', '[wroker]').replace('2222', 'ssh'));
    expect({ stdout, exitCode }).to.eql({ stdout: '', exitCode: 2 });
    expect(stderr)
      .to.match(/source:31:22: nodes\[1\].connection_port: expected a whole number/)
      .and.include('Did you mean "worker"?');
  });
});
