// Adds a cluster's Routes to those of the inventory. A faulty one is left out, so that it cannot hold up the others.
import { loadRouteConverter } from '../../lib/task-api.ts';
import { covers } from '../certificates/index.ts';
import { admit } from './admission.ts';
import { type Candidate, readCandidates } from './cluster-routes.ts';
import { NOT_SELECTED } from './report.ts';
import { askCluster, refuseAnswer } from './route-source.ts';
import { idOf, type Route } from './routes.ts';
import { MAX_ROUTES } from './schema.ts';
import type { LeftOut, RouterSettings } from './settings.ts';

/** Without `showsAny`, an answer that would take all the cluster's routes off the balancers is an error. */
export async function withClusterRoutes(settings: RouterSettings, { showsAny = false } = {}): Promise<RouterSettings> {
  const { source, shards: routers } = settings;
  if (!source || routers.length === 0) return settings;
  const needsNamespaces = routers.some(({ given }) => given.namespaceSelector !== undefined);
  const [items, { convertCluster }] = await Promise.all([askCluster(source, needsNamespaces), loadRouteConverter()]);
  const cluster = convertCluster(
    items,
    source.nodes?.map(({ address }) => address),
  );
  const labelsOf = (name: string): Route['namespaceLabels'] => ({
    ...cluster.namespaces.get(name),
    ...source.labelsOf(name),
  });

  const leftOut: LeftOut[] = [];
  const own = new Set(settings.routes.map(idOf));
  const candidates = cluster.routes.flatMap(({ given, errors, notes }): Candidate | [] => {
    const { name = '', namespace = 'default', labels = {} } = given;
    // Namespaces are read after the Routes. Without its labels, a "notin" would take the Route of one that is gone.
    const isKnown = !needsNamespaces || cluster.namespaces.has(namespace);
    if (
      isKnown &&
      routers.some((router) => router.selectsRoute(labels) && router.selectsNamespace(labelsOf(namespace)))
    ) {
      const twins = own.has(idOf({ name, namespace })) ? [{ message: 'the inventory has a route of this name' }] : [];
      return { name, namespace, given, errors: [...errors, ...twins], notes: [...notes] };
    }
    leftOut.push({ name, namespace, ...NOT_SELECTED });
    return [];
  });
  if (own.size + candidates.length > MAX_ROUTES)
    refuseAnswer(
      source,
      `there are more than ${MAX_ROUTES} routes`,
      "Narrow routesFrom.namespaces, or the routers' selectors.",
    );

  const read = readCandidates(source.context, candidates, labelsOf);
  // Before admission, so that such a Route does not hold its host against a sound one.
  for (const [route, { errors }] of read) {
    const { identity } = route;
    if (!identity) continue;
    const hosts = routers.flatMap((router) => admit(router, [route]).admitted.map(({ served }) => served));
    const uncovered = hosts.find((served) => !covers(identity, served));
    if (uncovered) errors.push({ message: `its certificate does not cover ${uncovered}` });
  }
  const added = [...read].flatMap(([route, { errors }]) => (errors.length === 0 ? route : []));
  const warnings: string[] = [];
  for (const {
    name,
    namespace,
    errors: [error],
    notes,
  } of candidates) {
    if (error) leftOut.push({ name, namespace, reason: 'Invalid', message: inWords(error) });
    else warnings.push(...notes.map((note) => `the Route ${idOf({ name, namespace })}: ${inWords(note)}`));
  }
  const routes = [...settings.routes, ...added];
  const shards = routers.map((router) => admit(router, routes));

  const admitted = shards.flatMap((shard) => shard.admitted).filter(({ route }) => read.has(route));
  if (!showsAny && !source.allowEmpty && !admitted.some(({ route }) => route.servers.length > 0))
    refuseAnswer(
      source,
      emptinessOf(cluster.routes.length, admitted.length),
      "Check kubectl's context, and see `provision routes`. If this is meant, set routesFrom.allowEmpty.",
    );
  return { ...settings, routes, shards, answer: { leftOut, warnings: [...new Set(warnings)] } };
}

function emptinessOf(found: number, admitted: number): string {
  if (found === 0) return 'the cluster has no Routes';
  return admitted === 0
    ? "the routers admit none of the cluster's Routes"
    : "none of the cluster's Routes has a server";
}

function inWords({ place, message }: Candidate['errors'][number]): string {
  return place ? `${place}: ${message}` : message;
}
