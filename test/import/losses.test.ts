import { expect } from 'chai';
import { parse } from 'yaml';
import { offline } from '../cli/offline.ts';
import { scratchFolder } from '../support/scratch.ts';
import { fixture, imported } from './support.ts';

const pem = (kind, body) => `-----BEGIN ${kind}-----\n${body}\n-----END ${kind}-----\n`;
const ingress = (routerName, status = 'True') => ({ routerName, conditions: [{ type: 'Admitted', status }] });
const routeOf = (name, { spec, ingresses = [], annotations = {} } = {}) => ({
  kind: 'Route',
  metadata: {
    name,
    annotations: Object.fromEntries(
      Object.entries(annotations).map(([key, value]) => [`haproxy.router.openshift.io/${key}`, value]),
    ),
  },
  spec: { host: `${name}.example.test`, to: { name: 'shop' }, ...spec },
  status: { ingress: ingresses },
});
const ENDPOINTS = {
  kind: 'Endpoints',
  metadata: { name: 'shop' },
  subsets: [{ addresses: [{ ip: '10.0.0.1' }], ports: [{ port: 80 }] }],
};
const importRoutes = (routes, options) => imported({ kind: 'List', items: [...routes, ENDPOINTS] }, options);

describe('importing routes', () => {
  it('leaves out a route that no router admitted', async () => {
    const rejected = routeOf('wild', {
      spec: { wildcardPolicy: 'Subdomain' },
      ingresses: [ingress('default', 'False')],
    });
    const { inventory, warnings } = await importRoutes([rejected, routeOf('new')]);
    expect(inventory.routes.map(({ name }) => name)).to.deep.equal(['new']);
    expect(inventory.routers).to.deep.equal([{ name: 'public' }]);
    expect(warnings.join()).to.include('default/wild is left out');
  });

  it('prints no private key from any PEM field', async () => {
    const certificate = pem('CERTIFICATE', 'AAAA');
    const key = pem('EC PRIVATE KEY', 'U0VDUkVU');
    const tls = {
      termination: 'reencrypt',
      certificate: (key + certificate).replaceAll('\n', '\r\n'),
      caCertificate: certificate + pem('PRIVATE KEY', 'U0VDUkVUb'),
      destinationCACertificate: `${certificate}-----BEGIN RSA PRIVATE KEY-----\nU0VDUkVUc`,
    };
    const routes = [routeOf('bank', { spec: { tls } })];
    const { inventory, stdout, stderr } = await importRoutes(routes);
    expect(stdout + stderr).not.to.include('U0VDUkVU');
    expect(inventory.routes[0].tls).to.deep.equal({
      termination: 'reencrypt',
      certificate,
      key: { env: 'BANK_KEY' },
      caCertificate: certificate,
      destinationCACertificate: certificate,
    });
    expect((await importRoutes(routes, { flags: ['--keep-secrets'] })).inventory.routes[0].tls.key).to.equal(key);
  });

  it('respells HSTS, and leaves out a limit of 0', async () => {
    const annotations = {
      hsts_header: 'Preload; includesubdomains;max-age="600";',
      'rate-limit-connections': 'true',
      'rate-limit-connections.rate-http': '0',
      'rate-limit-connections.rate-tcp': '5',
    };
    const { inventory, warnings } = await importRoutes([
      routeOf('a', { spec: { tls: { termination: 'edge' } }, annotations }),
    ]);
    expect(inventory.routes[0]).to.deep.include({
      hsts: 'max-age=600;includeSubDomains;preload',
      rateLimit: { connectionRate: 5 },
    });
    expect(warnings).to.have.length(1);
    expect(warnings[0]).to.include('a limit must be 1 or more');
  });

  it('prints the faults of the result', async () => {
    const { warnings, exitCode } = await importRoutes([routeOf('a', { annotations: { balance: 'fastest' } })]);
    expect(warnings.join()).to.match(/^result:\d+:\d+.*routes\[0\]\.balance/);
    expect(exitCode).to.equal(0);
  });

  it('is suggested as an addition to an inventory', async () => {
    const cwd = scratchFolder({ 'routes.yaml': routeOf('a') });
    const { stderr } = await offline(['validate', 'routes.yaml'], { cwd });
    expect(stderr).to.include('provision import routes.yaml >> inventory.yaml').and.include('provision init');
  });
});

describe('importing an Ansible inventory', () => {
  const inventoryOf = (vars, ofWorkers = {}) => ({
    all: { vars },
    kube_control_plane: { hosts: { cp1: { ansible_host: '10.0.0.1' } } },
    kube_node: { hosts: { w1: { ansible_host: '10.0.0.2' } }, vars: ofWorkers },
    lb: { hosts: { lb1: { ansible_host: '10.0.0.3' } } },
  });

  it('carries over the ports of the API', async () => {
    const address = '10.0.0.9';
    const cases = [
      [{ loadbalancer_apiserver: { address, port: 8383 } }, 8383, { api: { port: 8383 } }],
      [
        { loadbalancer_apiserver: { address }, kube_apiserver_port: 8443 },
        8443,
        { api: { port: 8443, targetPort: 8443 } },
      ],
      [{ loadbalancer_apiserver: { address, port: 443 } }, 443, { api: { port: 443 }, https: false }],
    ];
    for (const [vars, port, frontends] of cases) {
      const { inventory, stderr } = await imported(inventoryOf(vars));
      expect(inventory.loadBalancer).to.deep.equal({ frontends });
      expect(inventory.cluster.endpoint).to.equal(`${address}:${Number(port)}`);
      expect(stderr).to.include('the result is valid');
    }
  });

  it("keeps one group's proxy from the other hosts", async () => {
    const proxy = { http_proxy: 'http://proxy.example.test:3128' };
    const unproxied = async (...vars) =>
      (await imported(inventoryOf(...vars))).inventory.nodes
        .filter((node) => node.proxy === false)
        .map(({ name }) => name);
    expect(await unproxied({}, proxy)).to.have.members(['cp1', 'lb1']);
    expect(await unproxied({}, { proxy_env: proxy })).to.have.members(['cp1', 'lb1']);
    expect(await unproxied({ proxy_env: { http_proxy: "{{ http_proxy | default('') }}" } }, proxy)).to.have.members([
      'cp1',
      'lb1',
    ]);
    expect(await unproxied(proxy)).to.deep.equal([]);
  });

  it("warns when a VIP's prefix covers no holder", async () => {
    const warns = async (ip) =>
      (await imported(inventoryOf({ keepalived_ip: ip }))).warnings.some((text) => text.includes(`prefix of ${ip}`));
    expect(await warns('10.9.0.5/24')).to.equal(true);
    for (const ip of ['10.0.0.5/24', '10.9.0.5/32', '10.9.0.5']) expect(await warns(ip), ip).to.equal(false);
  });
});

describe('importing', () => {
  it("asks for the address of k0sctl's privateInterface", async () => {
    const hosts = [
      { role: 'controller', privateInterface: 'eth1', ssh: { address: '203.0.113.5' } },
      { role: 'worker', privateInterface: 'eth1', privateAddress: '10.0.0.6', ssh: { address: '203.0.113.6' } },
    ];
    const { inventory, stderr } = await imported({ apiVersion: 'k0sctl.k0sproject.io/v1beta1', spec: { hosts } });
    expect(inventory.nodes.map(({ address }) => address)).to.deep.equal(['FILL_IN', '10.0.0.6']);
    expect(inventory.nodes[0].ssh.host).to.equal('203.0.113.5');
    expect(stderr).to.include('ip -brief address show eth1');
  });

  it("does not advise the default frontends beside furyctl's additionalConfig", async () => {
    const furyctl = (additionalConfig) => {
      const source = parse(fixture('furyctl-on-premises.yaml'));
      Object.assign(source.spec.kubernetes.loadBalancers, { additionalConfig });
      return imported(source);
    };
    expect((await furyctl('listen web\n  bind *:80\n')).stdout)
      .to.include('bind *:80')
      .and.not.include('Delete these two');
    expect((await furyctl(undefined)).stdout).to.include('Delete these two');
  });
});
