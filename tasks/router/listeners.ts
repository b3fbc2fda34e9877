import { type Node, type ReadContext, type Topology, uniqueBy, withPort } from '../../lib/task-api.ts';
import { type Balancer, frontendAddresses, type Stats, statsAddresses } from '../haproxy/index.ts';
import type { Router } from './routers.ts';

interface Bind {
  address: string;
  port: number;
}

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
  return uniqueBy(
    routers.flatMap(({ metrics }) => metrics ?? []),
    ({ port }) => String(port),
  );
}

export function metricsBindsOf(routers: Router[], node: Node, topology: Topology): Bind[] {
  return metricsOf(routers).flatMap((metrics) =>
    statsAddresses(node, metrics, topology).map((address) => ({ address, port: metrics.port })),
  );
}

/** HAProxy would bind a port twice without a word, and share its connections at random. */
export function checkListeners(context: ReadContext, routers: Router[], balancer: Balancer): void {
  const reserved = new Map(balancer.frontends.map(({ name, port }) => [port, `the frontend "${name}"`]));
  if (balancer.stats) reserved.set(balancer.stats.port, 'loadBalancer.stats');
  const givesWay = (port: number): boolean =>
    balancer.frontends.some((frontend) => frontend.port === port && ['http', 'https'].includes(frontend.name));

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

function clashOf(router: Router, other: Router, topology: Topology): string | undefined {
  const named = (own: Router, node: Node): string[] =>
    bindsOf(own, node, topology).map(({ address, port }) => withPort(address, port));
  return router.nodes
    .filter((node) => other.nodes.includes(node))
    .flatMap((node) => named(router, node).filter((bind) => named(other, node).includes(bind)))[0];
}
