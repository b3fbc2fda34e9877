// All that the built-in tasks may use of lib/: the public API, and helpers that are free to change.
export * from './api/deprecated.ts';
export * from './api/tasks.ts';
export { groupBy, onNodes, remember, unique, uniqueBy } from './collections.ts';
export { type Findings, readDocument } from './document/document.ts';
export { type Manifest, readManifests } from './document/manifests.ts';
export { allOptional, defaultsOf, partial, subsection } from './document/partial.ts';
export { decodeText, readUserFile } from './document/text-file.ts';
export { findViolations } from './document/validate.ts';
export { failed, passed, skipped } from './engine/findings.ts';
export { liveFact } from './engine/task.ts';
export { attempt, causeOf } from './errors.ts';
export type { ClusterRoute, ClusterRoutes } from './import/routes/cluster.ts';
export { reportRepeats } from './inventory/repeats.ts';
export { isPlaceholder, placeholderFor } from './inventory/secrets.ts';
export { reportUnreadable } from './inventory/unreadable.ts';
export * from './network.ts';
export { resolveUserPath } from './paths.ts';
export { osRelease } from './remote/os-release.ts';
export { known } from './remote/probe.ts';
export { shellScript } from './remote/quote.ts';
export type { Difference, Hook, Relations } from './resources/resource.ts';
export { runningUnits } from './resources/service.ts';
export { suggest } from './suggest.ts';

/** Loaded late, since few inventories follow a cluster. */
export const loadRouteConverter = (): Promise<typeof import('./import/routes/cluster.ts')> =>
  import('./import/routes/cluster.ts');
