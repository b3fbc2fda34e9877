import { familyOf, InputError, type Inventory } from '../../lib/task-api.ts';
import { type Balancer, balancerOf } from '../haproxy/index.ts';
import { type Ingress, ingressFrontends } from './ingress.ts';
import { DEFAULT_INGRESS } from './schema.ts';

type Frontend = Balancer['frontends'][number];

/** Helm values for an ingress-nginx that ends TLS behind the balancers' TCP frontends. */
export function ingressNginxValues(inventory: Inventory, given: Ingress): object {
  const { nodes } = balancerOf(inventory);
  const { http, https } = ingressFrontends(inventory);
  const usesProxyProtocol = sendProxyProtocol(inventory.file, [http ?? [], https ?? []].flat());
  const { defaultCertificate, useForwardedHeaders, requestHeaders } = { ...DEFAULT_INGRESS, ...given };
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

function sendProxyProtocol(place: string, frontends: Frontend[]): boolean {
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
