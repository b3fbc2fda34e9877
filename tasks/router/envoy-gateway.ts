// The Gateway API objects for an Envoy Gateway that ends TLS behind the balancers' TCP frontends.
import { familyOf, InputError, type Inventory, type Problem } from '../../lib/task-api.ts';
import { type Ingress, ingressFrontends, secretNameOf } from './ingress.ts';

interface Metadata {
  name: string;
  namespace: string;
}

const GATEWAY_API = 'gateway.networking.k8s.io';
const ENVOY_API = 'gateway.envoyproxy.io';
const PORTS = { http: 80, https: 443 };
// Envoy does not run as root, so Envoy Gateway moves a listener below 1024 up by this much inside the pod.
const PORT_SHIFT = 10_000;
// ingress-nginx replaces these, and Envoy would keep or extend what the client sent.
const FORWARDED = ['X-Forwarded-For', 'X-Forwarded-Host', 'X-Forwarded-Port'];
const MAX_HEADERS = 64;

export function envoyGateway(
  inventory: Inventory,
  ingress: Ingress,
  metadata: Metadata,
): { documents: object[]; warnings: Problem[] } {
  const { name, namespace } = metadata;
  const frontends = ingressFrontends(inventory);
  const listeners = (['http', 'https'] as const)
    .filter((scheme) => frontends[scheme] || !(frontends.http ?? frontends.https))
    .map((scheme) => ({ scheme, port: PORTS[scheme], frontend: frontends[scheme] }));
  const secret = listeners.some(({ scheme }) => scheme === 'https') ? requireSecret(inventory, ingress) : undefined;
  const { set, warnings } = headersOf(ingress);
  const remove = ingress.useForwardedHeaders
    ? []
    : FORWARDED.filter((header) => !set.some((own) => own.name.toLowerCase() === header.toLowerCase()));
  const earlyRequestHeaders = { ...(set.length > 0 && { set }), ...(remove.length > 0 && { remove }) };
  const ports = listeners.map(({ scheme, port, frontend }) => ({
    name: scheme,
    containerPort: port + PORT_SHIFT,
    hostPort: frontend?.targetPort ?? port,
    protocol: 'TCP',
  }));
  const documents = [
    object(`${ENVOY_API}/v1alpha1`, 'EnvoyProxy', metadata, {
      ipFamily: ipFamilyOf(inventory),
      provider: {
        type: 'Kubernetes',
        kubernetes: {
          envoyService: { type: 'ClusterIP' },
          envoyDaemonSet: {
            patch: {
              type: 'StrategicMerge',
              value: { spec: { template: { spec: { containers: [{ name: 'envoy', ports }] } } } },
            },
          },
        },
      },
    }),
    object(
      `${GATEWAY_API}/v1`,
      'GatewayClass',
      { name },
      {
        controllerName: `${ENVOY_API}/gatewayclass-controller`,
        parametersRef: { group: ENVOY_API, kind: 'EnvoyProxy', ...metadata },
      },
    ),
    object(`${GATEWAY_API}/v1`, 'Gateway', metadata, {
      gatewayClassName: name,
      listeners: listeners.map(({ scheme, port }) => ({
        name: scheme,
        protocol: scheme.toUpperCase(),
        port,
        allowedRoutes: { namespaces: { from: 'All' } },
        ...(scheme === 'https' && { tls: { mode: 'Terminate', certificateRefs: [{ kind: 'Secret', ...secret }] } }),
      })),
    }),
    ...listeners.map(({ scheme, frontend }) =>
      object(
        `${ENVOY_API}/v1alpha1`,
        'ClientTrafficPolicy',
        { name: `${name}-${scheme}`, namespace },
        {
          targetRefs: [{ group: GATEWAY_API, kind: 'Gateway', name, sectionName: scheme }],
          ...(frontend?.proxyProtocol && { proxyProtocol: { optional: false } }),
          ...(ingress.useForwardedHeaders && { clientIPDetection: { xForwardedFor: { numTrustedHops: 1 } } }),
          ...(set.length + remove.length > 0 && { headers: { earlyRequestHeaders } }),
        },
      ),
    ),
    ...(secret && secret.namespace !== namespace ? [grantOf(secret, metadata)] : []),
  ];
  return { documents, warnings };
}

function object(apiVersion: string, kind: string, metadata: Partial<Metadata>, spec: object): object {
  return { apiVersion, kind, metadata, spec };
}

function requireSecret({ file }: Inventory, ingress: Ingress): Metadata {
  if (ingress.defaultCertificate ?? ingress.identity) return secretNameOf(ingress);
  throw new InputError({
    place: file,
    message: 'Envoy Gateway serves no HTTPS without a certificate',
    remedy: 'Name its TLS Secret: ingress: { defaultCertificate: NAMESPACE/NAME }',
  });
}

/** A Gateway may use a Secret of another namespace only with that namespace's consent. */
function grantOf(secret: Metadata, gateway: Metadata): object {
  return object(
    `${GATEWAY_API}/v1beta1`,
    'ReferenceGrant',
    { name: `${gateway.namespace}-${gateway.name}`, namespace: secret.namespace },
    {
      from: [{ group: GATEWAY_API, kind: 'Gateway', namespace: gateway.namespace }],
      to: [{ group: '', kind: 'Secret', name: secret.name }],
    },
  );
}

/** Without it, Envoy listens on IPv4 only. */
function ipFamilyOf({ cluster: { podCIDRs } }: Inventory): string | undefined {
  const families = new Set(podCIDRs.map((range) => familyOf(range.split('/')[0] ?? '')));
  return families.has(6) ? (families.has(4) ? 'DualStack' : 'IPv6') : undefined;
}

function headersOf(ingress: Ingress): { set: { name: string; value: string }[]; warnings: Problem[] } {
  const warnings: Problem[] = [];
  const set = Object.entries(ingress.requestHeaders ?? {}).flatMap(([name, typed], index) => {
    const place = ingress.placeOfHeader?.(name);
    if (index >= MAX_HEADERS)
      throw new InputError({
        place,
        message: `Envoy Gateway sets ${MAX_HEADERS} headers at most`,
        remedy: 'List fewer.',
      });
    if (/^host$/i.test(name)) {
      const remedy = 'Delete it here, and give the HTTPRoute a URLRewrite filter.';
      throw new InputError({ place, message: 'Envoy does not let a policy set this header', remedy });
    }
    if (!/^expect$/i.test(name)) {
      const value = inEnvoysFormat(typed, place);
      // Envoy passes a client's header on by itself.
      return value === `%REQ(${name.toLowerCase()})%` ? [] : { name, value };
    }
    const message = 'this header is left out: Envoy answers "Expect: 100-continue" itself';
    warnings.push({ place, message, remedy: 'See that no server depends on getting it.' });
    return [];
  });
  return { set, warnings };
}

/** The values are written with nginx's variables, and in Envoy's a "%" starts one. */
function inEnvoysFormat(value: string, place: string | undefined): string {
  // Envoy Gateway would reject the whole policy, and with it the PROXY protocol.
  if (/[^ -~]| {2}/.test(value))
    throw new InputError({
      place,
      message: 'Envoy Gateway takes only ASCII with single spaces',
      remedy: 'Write the value so.',
    });
  return value.replaceAll('%', '%%').replaceAll(/\$\{(\w+)\}|\$(\w+)/g, (typed, braced, bare) => {
    const variable = String(braced ?? bare).toLowerCase();
    if (variable === 'remote_addr') return '%DOWNSTREAM_REMOTE_ADDRESS_WITHOUT_PORT%';
    if (variable === 'http_host') return '%REQ(:authority)%';
    if (variable.startsWith('http_')) return `%REQ(${variable.slice('http_'.length).replaceAll('_', '-')})%`;
    throw new InputError({
      place,
      message: `nginx's variable ${typed} cannot be translated for Envoy`,
      remedy: 'Use literal text, $remote_addr or $http_NAME.',
    });
  });
}
