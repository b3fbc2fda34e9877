import { expect } from 'chai';
import { parse } from 'yaml';
import { ingressNginxOf } from '../../../tasks/router/index.ts';
import { provision, succeed } from '../../support/cli.ts';
import { load } from '../../support/describe.ts';
import { BASE, inventoryOf } from './support.ts';

describe('provision routes', () => {
  const inventory = inventoryOf([{ labels: { both: 'yes' } }, {}, { host: 'r1.example.test', namespace: 'late' }], {
    canonicalHostname: 'rtr.example.test',
  });
  inventory.routers.push({ name: 'second', vips: ['192.0.2.251'], routeSelector: 'both' });

  it('gives each verdict and the DNS records', async () => {
    const { routes, dns } = await succeed('routes', inventory);
    expect(
      routes.map(({ name, namespace, admitted, reason, routers }) => [
        name,
        namespace,
        admitted,
        reason,
        routers.length,
      ]),
    ).to.eql([
      ['r0', 'default', true, undefined, 2],
      ['r1', 'default', true, undefined, 1],
      ['r2', 'late', false, 'HostAlreadyClaimed', 1],
    ]);
    expect(dns.map(({ name, type, value }) => `${name} ${type} ${value}`)).to.eql([
      'rtr.example.test A 192.0.2.250',
      'r0.example.test A 192.0.2.250',
      'r1.example.test CNAME rtr.example.test',
      'r0.example.test A 192.0.2.251',
    ]);
  });

  it('names the older route that holds a host', async () => {
    expect((await provision('routes', inventory)).stdout).to.match(/late\/r2 .* rejected by public .*default\/r1/);
  });
});

describe('provision export ingress-nginx', () => {
  const frontends = {
    http: { targetPort: 20080, proxyProtocol: true },
    https: { targetPort: 20443, proxyProtocol: 'v2' },
  };

  it("matches the balancers' ports and PROXY protocol", async () => {
    const ingressNginx = { defaultCertificate: 'kube-system/wildcard', requestHeaders: { Expect: '$http_expect' } };
    const { controller } = parse(
      (await provision('export ingress-nginx', { ...BASE, loadBalancer: { frontends }, ingressNginx })).stdout,
    );
    expect(controller).to.deep.include({
      hostPort: { enabled: true, ports: { http: 20080, https: 20443 } },
      extraArgs: { 'default-ssl-certificate': 'kube-system/wildcard' },
      config: {
        'use-proxy-protocol': 'true',
        'use-forwarded-headers': 'false',
        'proxy-real-ip-cidr': '192.0.2.11/32,192.0.2.12/32',
      },
      proxySetHeaders: { Expect: '$http_expect' },
    });
  });

  it('needs no section of its own, and refuses the PROXY protocol on one port only', () => {
    expect(ingressNginxOf(load(BASE))).to.have.nested.property('controller.config.use-proxy-protocol', 'false');
    expect(() => ingressNginxOf(load({ ...BASE, loadBalancer: { frontends: { http: frontends.http } } }))).to.throw(
      'one switch for both',
    );
  });
});
