import { defaultsOf, familyOf, InputError, type Inventory } from '../../lib/task-api.ts';
import { balancerOf, type Balancer } from '../haproxy/index.ts';
import { type Sections, sections } from './schema.ts';

type Frontend = Balancer['frontends'][number];

/** Helm values for an ingress-nginx that ends TLS behind the balancers' TCP frontends. */
export function ingressNginxValues(inventory: Inventory, given: Sections['ingressNginx'] = {}): object {
  const { frontends, nodes } = balancerOf(inventory);
  const [http, https] = ['http', 'https'].map((name) => frontends.find((frontend) => frontend.name === name));
  const usesProxyProtocol = checkFrontends(inventory.file, [http ?? [], https ?? []].flat(), nodes.length > 0);
  const { defaultCertificate, useForwardedHeaders, requestHeaders } = {
    ...defaultsOf(sections.ingressNginx),
    ...given,
  };
  // A balancer that holds a VIP still connects from its own address.
  const balancers = nodes.map(({ address }) => `${address}/${familyOf(address) === 4 ? 32 : 128}`);
  return {
    controller: {
      kind: 'DaemonSet',
      hostPort: { enabled: true, ports: { http: http?.targetPort ?? 80, https: https?.targetPort ?? 443 } },
      service: { type: 'ClusterIP' },
      extraArgs: { 'default-ssl-certificate': defaultCertificate },
      config: {
        'use-proxy-protocol': String(usesProxyProtocol),
        'use-forwarded-headers': String(useForwardedHeaders),
        ...(usesProxyProtocol && !useForwardedHeaders && { 'proxy-real-ip-cidr': balancers.join(',') }),
      },
      ...(requestHeaders && { proxySetHeaders: requestHeaders }),
    },
  };
}

/** Returns whether they send the PROXY protocol. */
function checkFrontends(place: string, frontends: Frontend[], hasBalancers: boolean): boolean {
  if (hasBalancers && frontends.length === 0) {
    const remedy = 'Leave loadBalancer.frontends.http or https on.';
    throw new InputError({ place, message: 'the balancers pass nothing to an ingress controller', remedy });
  }
  const senders = frontends.filter(({ proxyProtocol }) => proxyProtocol);
  if (senders.length > 0 && senders.length < frontends.length) {
    throw new InputError({
      place,
      message: `only the frontend "${senders[0]?.name}" sends the PROXY protocol, and ingress-nginx has one switch for both ports`,
      remedy: 'Give loadBalancer.frontends.http and https the same proxyProtocol.',
    });
  }
  return senders.length > 0;
}
