// What operators are told about routes: by `provision routes`, and as warnings in a plan.
import { familyOf, groupBy, unique, uniqueBy } from '../../lib/task-api.ts';
import { covers } from '../certificates/index.ts';
import type { Shard } from './admission.ts';
import { idOf, type Route } from './routes.ts';
import type { RouterSettings } from './settings.ts';

interface Verdict {
  name: string;
  admitted: boolean;
  reason?: string;
  message?: string;
}

/** It is admitted when at least one router admits it. */
export interface RouteStatus extends Verdict {
  namespace: string;
  routers: (Verdict & { host: string; path: string; canonicalHostname?: string })[];
}

interface DnsRecord {
  name: string;
  type: 'A' | 'AAAA' | 'CNAME';
  value: string;
  router: string;
}

const MAX_WARNINGS = 20;
export const NOT_SELECTED = { reason: 'NotSelected', message: "no router's selectors take it" } as const;

export function routeStatuses({ shards, routes, answer }: RouterSettings): RouteStatus[] {
  const byRoute = groupBy(
    shards.flatMap((shard) => shard.admissions.map((admission) => ({ shard, admission }))),
    ({ admission }) => admission.route,
  );
  const statuses = routes.map((route): RouteStatus => {
    const verdicts = byRoute.get(route) ?? [];
    const routers = verdicts.map(({ shard, admission: { served, rejection } }) => ({
      name: shard.name,
      host: served,
      path: route.path,
      admitted: !rejection,
      ...(rejection ?? { canonicalHostname: shard.given.canonicalHostname }),
    }));
    const admitted = routers.some((verdict) => verdict.admitted);
    const rejection = admitted ? undefined : (verdicts[0]?.admission.rejection ?? NOT_SELECTED);
    return { name: route.name, namespace: route.namespace, admitted, ...rejection, routers };
  });
  return [...statuses, ...(answer?.leftOut ?? []).map((route) => ({ ...route, admitted: false, routers: [] }))];
}

export function dnsRecords({ shards }: RouterSettings): DnsRecord[] {
  // A name has one CNAME at most, so a host of several routers gets all their addresses.
  const routersOf = groupBy(shards.flatMap(hostsOf), (host) => host);
  return shards.flatMap((shard) => {
    const canonical = shard.given.canonicalHostname?.toLowerCase().replace(/\.$/, '');
    const addressRecords = (name: string): DnsRecord[] =>
      shard.reachedAt.map((value) => ({ name, type: familyOf(value) === 4 ? 'A' : 'AAAA', value, router: shard.name }));
    return [
      ...(canonical ? addressRecords(canonical) : []),
      ...hostsOf(shard)
        .filter((name) => name !== canonical)
        .flatMap((name): DnsRecord[] =>
          canonical && routersOf.get(name)?.length === 1
            ? [{ name, type: 'CNAME', value: canonical, router: shard.name }]
            : addressRecords(name),
        ),
    ];
  });
}

export function warningsOf({ shards, routes, source, answer }: RouterSettings): string[] {
  const selected = new Set<Route>(shards.flatMap(({ admissions }) => admissions.map(({ route }) => route)));
  const warnings = [
    ...(source && !answer ? ['the Routes of routesFrom are left out, because this command asks no cluster'] : []),
    ...(answer?.leftOut ?? [])
      .filter(({ reason }) => reason === 'Invalid')
      .map((route) => `the Route ${idOf(route)} is left out: ${route.message}`),
    ...shards.flatMap(({ name, admissions }) =>
      admissions.flatMap(({ route, rejection }) =>
        rejection
          ? `the router ${name} rejects the route ${idOf(route)} (${rejection.reason}): ${rejection.message}`
          : [],
      ),
    ),
    ...routes
      .filter((route) => !selected.has(route))
      .map((route) => `the route ${idOf(route)} is not served: ${NOT_SELECTED.message}`),
    ...shards.flatMap(shardWarnings),
    ...(answer?.warnings ?? []),
  ];
  const more = warnings.length - MAX_WARNINGS;
  return more > 0
    ? [...warnings.slice(0, MAX_WARNINGS), `and ${more} more about routes: see \`provision routes\``]
    : warnings;
}

function hostsOf({ admitted }: Shard): string[] {
  return unique(admitted.map(({ served }) => served));
}

function shardWarnings({ name, admitted, identity, mutualTls }: Shard): string[] {
  const terminated = admitted.filter(({ route }) => route.termination && route.termination !== 'passthrough');
  const withOwn = terminated.filter(({ route }) => route.identity);
  const shown = new Map(withOwn.toReversed().map(({ served, route }) => [served, route]));
  const isOpen = ({ route }: (typeof admitted)[number]): boolean =>
    route.termination === undefined || route.given.tls?.insecureEdgeTerminationPolicy === 'Allow';
  return [
    ...uniqueBy(terminated, ({ served }) => served)
      .filter(({ served }) => identity && !shown.has(served) && !covers(identity, served))
      .map(
        ({ route, served }) =>
          `the default certificate of the router ${name} does not cover ${served}, the host of ${idOf(route)}`,
      ),
    ...withOwn
      .filter(
        ({ served, route }) => shown.get(served)?.identity?.leaf.fingerprint256 !== route.identity?.leaf.fingerprint256,
      )
      .map(
        ({ route, served }) => `the certificate of ${idOf(route)} is not used: an older route gives ${served} another`,
      ),
    ...(mutualTls?.auth === 'required' ? admitted.filter(isOpen) : []).map(
      ({ route }) =>
        `the router ${name} serves ${idOf(route)} over plain HTTP, where it asks for no client certificate`,
    ),
    ...admitted
      .filter(({ route }) => route.servers.every(({ weight }) => weight === 0))
      .map(({ route }) => `the route ${idOf(route)} has no server with a weight, so new clients get 503`),
  ];
}
