import { type Node, type ReadContext, type Topology, uniqueBy, withPort } from '../../lib/task-api.ts';
import {
  type Balancer,
  type Bind,
  checkRawBinds,
  frontendAddresses,
  type Stats,
  statsBinds,
} from '../haproxy/index.ts';
import type { Shard } from './admission.ts';
import type { Router } from './routers.ts';

/** The frontends whose port a router may take. */
const GIVING_WAY = ['http', 'https'];

export function addressesOf({ vips }: Router, node: Node, topology: Topology): string[] {
  return vips ?? frontendAddresses(node, topology);
}

export function bindsOf(router: Router, node: Node, topology: Topology): Bind[] {
  return addressesOf(router, node, topology).flatMap((address) =>
    [router.httpPort, router.httpsPort].map((port) => ({ address, port })),
  );
}

/** A balancer's routers are one process, so one listener on a port serves the metrics of them all. */
export function metricsOf(routers: Router[]): Stats[] {
  const all = routers.flatMap(({ metrics }) => metrics ?? []);
  return uniqueBy(all, ({ port }) => String(port));
}

export function metricsBindsOf(routers: Router[], node: Node, topology: Topology): Bind[] {
  return metricsOf(routers).flatMap((metrics) => statsBinds(node, metrics, topology));
}

/** HAProxy would bind a port twice without a word, and share its connections at random. */
export function checkListeners(context: ReadContext, routers: Router[], balancer: Balancer): void {
  const reserved = new Map(balancer.frontends.map(({ name, port }) => [port, `the frontend "${name}"`]));
  if (balancer.stats) reserved.set(balancer.stats.port, 'loadBalancer.stats');
  const givesWay = (port: number): boolean =>
    balancer.frontends.some((frontend) => frontend.port === port && GIVING_WAY.includes(frontend.name));

  for (const router of routers) {
    const path = ['routers', router.index];
    const neighbours = routers.filter(
      (other) => other !== router && other.nodes.some((node) => router.nodes.includes(node)),
    );
    const ports = [router.httpPort, router.httpsPort];
    const refuse = (message: string, remedy = 'Choose another port.'): void => context.error(path, message, remedy);
    if (router.httpPort === router.httpsPort) refuse('httpPort and httpsPort are the same');
    for (const port of ports.filter((own) => reserved.has(own) && !givesWay(own)))
      refuse(`port ${port} is already that of ${reserved.get(port)}`);
    for (const other of neighbours.filter(({ index }) => index < router.index)) {
      const clash = clashOf(router, other, context);
      if (clash) refuse(`the router "${other.name}" already has ${clash}`, 'Give each its own VIPs, ports or nodes.');
    }
    checkRawBinds(
      context,
      balancer,
      `the router "${router.name}"`,
      router.nodes.flatMap((node) => [...bindsOf(router, node, context), ...metricsBindsOf([router], node, context)]),
      'give the router other ports or its own "vips"',
    );
    const { metrics } = router;
    if (!metrics) continue;
    const isServing = [router, ...neighbours].some(({ httpPort, httpsPort }) =>
      [httpPort, httpsPort].includes(metrics.port),
    );
    if (isServing || reserved.has(metrics.port))
      refuse(`the metrics port ${metrics.port} is already that of ${reserved.get(metrics.port) ?? 'a router'}`);
    const rival = neighbours.find(
      (other) =>
        other.index < router.index &&
        other.metrics?.port === metrics.port &&
        router.given.metrics &&
        JSON.stringify(other.given.metrics) !== JSON.stringify(router.given.metrics),
    );
    if (rival)
      refuse(
        `the router "${rival.name}" has other metrics settings for port ${metrics.port}`,
        'Set them on the first of the two: it serves the metrics of both.',
      );
  }
}

/** A frontend's "allow" and "deny" end where a router takes its port, which would open that port to everybody. */
export function checkDisplacedLists(
  context: ReadContext,
  shards: Shard[],
  { frontends, nodes }: Balancer,
  followsCluster: boolean,
): void {
  for (const frontend of frontends.filter(({ name }) => GIVING_WAY.includes(name))) {
    const takers = shards.filter(({ httpPort, httpsPort }) => [httpPort, httpsPort].includes(frontend.port));
    const servesElsewhere = nodes.some((node) =>
      frontendAddresses(node, context).some(
        (address) =>
          !takers.some((shard) => shard.nodes.includes(node) && addressesOf(shard, node, context).includes(address)),
      ),
    );
    for (const key of (['allow', 'deny'] as const).filter((list) => frontend[list].length > 0)) {
      for (const { name, vips, admitted } of takers) {
        const path = ['loadBalancer', 'frontends', frontend.name, key];
        const message = `the router "${name}" takes over port ${frontend.port}${vips ? ` on ${vips.join(', ')}` : ''}, and does not apply this list`;
        const remedy = `Give each of its routes an "allow" list${servesElsewhere ? '' : ' and delete this one'}, or give the router other ports.`;
        // Where the list still guards other addresses it must be able to stay, once each route says whom it serves.
        if (followsCluster)
          context.error(
            path,
            message,
            'A Route of the cluster need not have an allow list. Give the router other ports, or delete this list.',
          );
        else if (!servesElsewhere || admitted.some(({ route }) => !route.given.allow))
          context.error(path, message, remedy);
        else if (key === 'deny')
          context.warn(path, message, 'See that the "allow" lists of its routes leave these out.');
      }
    }
  }
}

function clashOf(router: Router, other: Router, topology: Topology): string | undefined {
  const named = (own: Router, node: Node): string[] =>
    bindsOf(own, node, topology).map(({ address, port }) => withPort(address, port));
  return router.nodes
    .filter((node) => other.nodes.includes(node))
    .flatMap((node) => named(router, node).filter((bind) => named(other, node).includes(bind)))[0];
}
