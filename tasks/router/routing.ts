import {
  file,
  InputError,
  type Node,
  type NodeContext,
  type Resource,
  type Topology,
  unique,
  uniqueBy,
} from '../../lib/task-api.ts';
import { describeCertificate, type Identity, identityContent } from '../certificates/index.ts';
import {
  type Balancer,
  type Loading,
  type Routing,
  type RoutingPart,
  routerPathsOf,
  statsSections,
} from '../haproxy/index.ts';
import { domainOf, type Shard } from './admission.ts';
import { arpCache, describeArpCache } from './arp-cache.ts';
import { backendsOf } from './backends.ts';
import { withClusterRoutes } from './follow.ts';
import { frontendSections } from './frontends.ts';
import { generateCertificate, generatedFact, oldestOf } from './generated.ts';
import { addressesOf, bindsOf, metricsBindsOf, metricsOf } from './listeners.ts';
import { backendSections } from './render.ts';
import { warningsOf } from './report.ts';
import { routeMap } from './route-map.ts';
import { MAX_SERVERS, serversIn, TOO_MANY_SERVERS } from './servers.ts';
import type { RouterSettings } from './settings.ts';
import { identityPath, TlsFiles } from './tls-files.ts';

/** What is the same on all balancers of a router, and so rendered once. */
interface Rendered {
  shard: Shard;
  files: TlsFiles;
  certificates: string;
  backends: ReturnType<typeof backendSections>;
  map: string;
}

const HEALTH_LINE =
  'http-request return status 200 content-type text/plain string ok if { path /healthz /healthz/ready }';

/** The routers' contribution to HAProxy. */
export function routingOf(settings: RouterSettings, balancer: Balancer, topology: Topology): Routing {
  const { source, shards } = settings;
  if (!source) return fixedRouting(settings, balancer, topology);
  const following = (now: RouterSettings): Routing => {
    const routing = fixedRouting(now, balancer, topology);
    // A drain must work without the cluster, so it counts on every node that a Route might lead to.
    const possible = source.nodes ?? topology.nodes.filter(({ roles }) => roles.includes('worker'));
    return { ...routing, servers: new Set([...routing.servers, ...possible]), refresh };
  };
  const refresh = async (nodes: Node[]): Promise<void> => {
    if (shards.some((shard) => shard.nodes.some((node) => nodes.includes(node))))
      balancer.routing = following(await withClusterRoutes(settings));
  };
  return following(settings);
}

function fixedRouting(settings: RouterSettings, balancer: Balancer, topology: Topology): Routing {
  const { shards } = settings;
  const { folder } = routerPathsOf(balancer.service);
  const generated = generatedFact(identityPath(folder, undefined));
  const identities = identitiesOf(shards);
  const shardsOn = (node: Node): Shard[] => shards.filter(({ nodes }) => nodes.includes(node));
  let rendered: Rendered[] | undefined;
  let warnings: string[] | undefined;
  let fresh: string | undefined;

  const keyFile = (identity: Identity | undefined, content: string, summary: string, relations: Loading): Resource =>
    file({ path: identityPath(folder, identity), content, mode: 0o600, sensitive: true, summary, ...relations });

  const generatedFile = ({ factOf }: NodeContext<Balancer>, relations: Loading): Resource => {
    const kept = oldestOf(balancer.nodes.flatMap((node) => factOf(node, generated) ?? []));
    const content = kept ?? (fresh ??= generateCertificate(subdomainsOf(shards)));
    return { ...keyFile(undefined, content, 'a self-signed default certificate', relations), isGenerated: !kept };
  };

  const describe = (context: NodeContext<Balancer>, relations: Loading): RoutingPart | undefined => {
    const { node, secret, fact } = context;
    rendered ??= shards.map((shard) => renderShard(shard, balancer, relations));
    const own = rendered.filter(({ shard }) => shard.nodes.includes(node));
    if (own.length === 0) return undefined;
    const routers = shardsOn(node);
    const arp = describeArpCache(fact(arpCache));
    const threads = Math.max(...routers.map(({ given }) => given.threads ?? 0));
    const identityFile = (identity: Identity): Resource =>
      keyFile(identity, identityContent(identity, secret), describeCertificate(identity.leaf), relations);
    return {
      // The headers of a client certificate need more room than HAProxy leaves by default.
      global: ['tune.bufsize 32768', 'tune.maxrewrite 8192', threads > 0 && !balancer.threads && `nbthread ${threads}`],
      sections: (maintenance) => [
        ...metricsOf(routers).flatMap((metrics) =>
          statsSections(`provision:metrics:${metrics.port}`, metrics, context, [HEALTH_LINE]),
        ),
        ...own.flatMap(({ shard, certificates, backends }) => [
          backends.before,
          ...frontendSections({
            shard,
            balancer,
            addresses: addressesOf(shard, node, topology),
            maintenance,
            certificates,
          }),
          backends.after,
        ]),
      ],
      map: own.map(({ map }) => map).join(''),
      loaded: own.map(({ files }) => files.loaded).join(''),
      resources: [
        ...arp.resources,
        ...(routers.some(({ identity }) => !identity) ? [generatedFile(context, relations)] : []),
        ...identitiesOf(routers).map(identityFile),
        ...uniqueBy(
          own.flatMap(({ files }) => files.resources),
          ({ id }) => id,
        ),
      ],
      warnings: (warnings ??= warningsOf(settings)),
      notes: arp.notes,
    };
  };

  return {
    binds: (node) => shardsOn(node).flatMap((shard) => bindsOf(shard, node, topology)),
    metricsBinds: (node) => metricsBindsOf(shardsOn(node), node, topology),
    servers: new Set(shards.flatMap(({ admitted }) => serversIn(admitted).flatMap(({ node }) => node ?? []))),
    certificatePaths: [undefined, ...identities].map((identity) => identityPath(folder, identity)),
    facts: [arpCache, ...(shards.some(({ identity }) => !identity) ? [generated] : [])],
    secrets: [...identities.map(({ key }) => key), ...shards.flatMap(({ metrics }) => metrics?.login?.password ?? [])],
    describe,
  };
}

function renderShard(shard: Shard, balancer: Balancer, relations: Loading): Rendered {
  const files = new TlsFiles(routerPathsOf(balancer.service).folder, relations);
  const backends = backendsOf(shard, files);
  const distinct = unique(backends.values());
  // Routes with the same servers may yet have backends of their own.
  if (distinct.reduce((sum, { route }) => sum + route.servers.length, 0) > MAX_SERVERS)
    throw new InputError({ place: `the router "${shard.name}"`, ...TOO_MANY_SERVERS });
  return {
    shard,
    files,
    certificates: files.listenerOptions(shard),
    backends: backendSections(shard, balancer, distinct),
    map: routeMap(shard, backends),
  };
}

function identitiesOf(shards: Shard[]): Identity[] {
  const all = shards.flatMap(({ identity, admitted }) => [identity, ...admitted.map(({ route }) => route.identity)]);
  return unique(all).filter((identity) => identity !== undefined);
}

function subdomainsOf(shards: Shard[]): string[] {
  const domains = shards.map(({ hostTemplate = '' }) => domainOf(hostTemplate));
  return unique(domains.filter((domain) => domain && !domain.includes('$')).map((domain) => `*.${domain}`));
}
