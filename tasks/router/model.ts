import type { Admission } from './admission.ts';
import type { Router } from './routers.ts';
import type { Route } from './routes.ts';

/** A router with its routes. */
export interface Shard extends Router {
  /** Every route that it selects, oldest first. */
  admissions: Admission[];
  admitted: Admission[];
}

export interface RouterSettings {
  shards: Shard[];
  routes: Route[];
}
