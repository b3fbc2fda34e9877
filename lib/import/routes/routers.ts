// OKD's router shards. The Routes' status names them, and in OKD 4 an IngressController says what each selects.
import { groupBy, unique } from '../../collections.ts';
import { FILL_IN } from '../../document/text-errors.ts';
import { commented } from '../print.ts';
import type { Value } from '../value.ts';
import { SHARD_LABEL } from './route.ts';
import { idOf, servingIngresses, shardsOf } from './status.ts';

// OKD 4 and OKD 3 call their first router so.
const DEFAULT_NAMES = ['default', 'router'];
const OKD_SUBDOMAIN = 'router.default.svc.cluster.local';
const ALL_ADDRESSES = 'Without "vips" it takes over ports 80 and 443 on all addresses of the balancers.';
const LEFT_BEHIND = {
  defaultCertificate: "Save that Secret's files, and name them in the router's defaultCertificate.",
  tlsSecurityProfile: 'See the router\'s "ciphers".',
  httpHeaders: "See the router's forwardedHeaders and requestHeaders.",
  logging: "See the router's extendedLogging.",
  'endpointPublishingStrategy.loadBalancer.allowedSourceRanges': 'Give its routes "allow" lists.',
};

/** `labelsShards` says that a router selects by the labels that stand for the Routes' status. */
export function readRouters(
  routes: Value[],
  controllers: Value[],
  namespaces: (string | undefined)[],
): { routers: object[]; labelsShards: boolean } {
  const members = groupBy(
    routes.flatMap((route) => shardsOf(route).map((name) => ({ name, route }))),
    ({ name }) => name,
  );
  const byName = new Map(controllers.map((own) => [own.at('metadata.name').text() ?? 'default', own]));
  const all = unique([...members.keys(), ...byName.keys()]).toSorted();
  const main = all.find((name) => DEFAULT_NAMES.includes(name));
  if (byName.size === 0 && all.every((name) => name === main))
    return { routers: [{ name: commented('public', ALL_ADDRESSES), ...needsOf(routes) }], labelsShards: false };

  const known = new Set(namespaces);
  const hasNamespaces = routes.every((route) => known.has(route.at('metadata.namespace').text() ?? 'default'));
  const routers = unique([...(main ? [main] : []), ...all]).map((name) => {
    const controller = byName.get(name);
    const own = (members.get(name) ?? []).map(({ route }) => route);
    const selectors = controller && selectorsOf(controller, hasNamespaces);
    if (name !== main)
      (controller ?? own[0])?.note(
        `the router "${name}" needs an address of its own, so its "vips" are ${FILL_IN}`,
        'Write a VIP from vrrpIps there. Without one, its routes would be served on all addresses.',
      );
    return {
      name: name === main ? commented(routerName(name), ALL_ADDRESSES) : routerName(name),
      vips: name === main ? undefined : [FILL_IN],
      ...(selectors ?? { routeSelector: SHARD_LABEL + name }),
      ...needsOf(own),
      ...(controller && settingsOf(controller)),
    };
  });
  const byLabel = routers.filter(({ routeSelector }) => routeSelector?.startsWith(SHARD_LABEL));
  for (const route of byLabel.length === routers.length ? routes.filter((one) => shardsOf(one).length === 0) : [])
    route.note(
      `no router will serve ${idOf(route)}: its status names none`,
      `Give it the label ${SHARD_LABEL}ROUTER: "true".`,
    );
  return { routers, labelsShards: byLabel.length > 0 };
}

function routerName(name: string): string {
  return name.replaceAll('.', '-');
}

/** What a router must allow in order to admit these. */
function needsOf(routes: Value[]): object {
  const hasHost = (route: Value): boolean =>
    [route.at('spec'), ...servingIngresses(route)].some((holder) => holder.at('host').exists);
  return {
    allowWildcards:
      routes.some((route) => /^subdomain$/i.test(route.at('spec.wildcardPolicy').text() ?? '')) || undefined,
    subdomain: routes.every(hasHost) ? undefined : commented(OKD_SUBDOMAIN, "OKD's default. Write your own."),
  };
}

/** Undefined when they cannot be judged: without the namespaces' labels, "notin" would take every route. */
function selectorsOf(
  controller: Value,
  hasNamespaces: boolean,
): { routeSelector?: string; namespaceSelector?: string } | undefined {
  const [routeSelector, namespaceSelector] = ['route', 'namespace'].map((kind) =>
    selectorText(controller.at(`spec.${kind}Selector`)),
  );
  if (hasNamespaces || !namespaceSelector) return { routeSelector, namespaceSelector };
  return controller
    .at('spec.namespaceSelector')
    .note(
      "not carried over: the file lacks the routes' namespaces, so the router selects what it has admitted so far",
      'Export the namespaces too.',
    );
}

function selectorText(selector: Value): string | undefined {
  const equalities = selector
    .at('matchLabels')
    .entries()
    .map(([key, value]) => `${key}=${value.text() ?? ''}`);
  const expressions = selector.itemsAt('matchExpressions').map((expression) => {
    const key = expression.at('key').text() ?? expression.fail('"key" is missing') ?? '';
    const values = expression
      .itemsAt('values')
      .map((value) => value.text())
      .join(', ');
    const forms = new Map([
      ['In', `${key} in (${values})`],
      ['NotIn', `${key} notin (${values})`],
      ['Exists', key],
      ['DoesNotExist', `!${key}`],
    ]);
    const operator = expression.at('operator');
    return forms.get(operator.text() ?? '') ?? operator.fail(`expected one of ${[...forms.keys()].join(', ')}`);
  });
  return [...equalities, ...expressions].join(', ') || undefined;
}

function settingsOf(controller: Value): object {
  const spec = controller.at('spec');
  for (const [key, remedy] of Object.entries(LEFT_BEHIND)) spec.at(key).drop(remedy);
  const subdomain = spec.at('domain').text() ?? controller.at('status.domain').text();
  return {
    ...(subdomain && { subdomain }),
    ...(spec.at('routeAdmission.wildcardPolicy').text() === 'WildcardsAllowed' && { allowWildcards: true }),
    ...(spec.at('routeAdmission.namespaceOwnership').text() === 'InterNamespaceAllowed' && {
      namespaceOwnership: false,
    }),
    mutualTls: mutualTlsOf(spec.at('clientTLS')),
  };
}

// Leaving it out would open the routes to clients without a certificate.
function mutualTlsOf(tls: Value): object | undefined {
  const auth = tls.at('clientCertificatePolicy').text()?.toLowerCase();
  if (auth === undefined) return undefined;
  const configMap = tls.at('clientCA.name').text() ?? 'NAME';
  tls.note(
    `the CA of client certificates is in the cluster, so mutualTls.ca is ${FILL_IN}`,
    `Run \`oc extract configmap/${configMap} -n openshift-config\`, and name that file.`,
  );
  const patterns = tls.itemsAt('allowedSubjectPatterns').map((pattern) => `(?:${pattern.text()})`);
  return { auth, ca: FILL_IN, subjectFilter: patterns.join('|') || undefined };
}
