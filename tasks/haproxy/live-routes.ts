// Decides whether a change of routes needs a reload. shell/sync-routes.sh makes the changes that do not.
import { createHash } from 'node:crypto';
import {
  type Action,
  allProbes,
  defineFact,
  type Fact,
  field,
  file,
  mapProbe,
  type NodeContext,
  probe,
  type Resource,
  readFile,
  type Static,
} from '../../lib/task-api.ts';
import type { Balancer, RoutingPart, Service } from './model.ts';
import { ROUTERS_MARK, routerPathsOf } from './routing.ts';
import { reload, switchRoutes, withAdmin } from './runtime.ts';
import { withDrains } from './switches.ts';

const { list, object, text } = field;

/** Ends the heading of a backend that a spare one can stand in for. */
export const PLAIN_MARK = ' # plain';

const SERVER_LINE = /^ {2}server (\S+:\d+) (\S+) .*\n/gm;
const PLAIN_BACKEND =
  /^backend \S+ # plain\n(?: {2}cookie route-\w+ insert indirect nocache httponly dynamic(?: secure)?\n)?\n/gm;

const schema = object({
  config: text({ minLength: 0 }),
  /** The digest of what the running worker was started with. */
  structure: text({ minLength: 0 }),
  backends: list(text()),
  /** The routes that a spare backend serves. */
  onSpares: list(text()),
});

type RunningRoutes = Static<typeof schema>;

export function runningRoutes(service: Service): Fact<RunningRoutes> {
  const ask = (command: string): ReturnType<typeof probe<string[]>> =>
    probe(withAdmin(service, `admin '${command}'; true`), (output) => output.split('\n').filter(Boolean));
  const questions = allProbes([
    readFile(service.config),
    ask('show backend'),
    ask(`show map ${routerPathsOf(service).spares}`),
  ]);
  return defineFact({
    name: 'running-routes',
    schema,
    probe: mapProbe(questions, ([found, backends, lines]) => {
      const entries = lines.map((line) => line.split(' '));
      return {
        config: String(found?.content ?? ''),
        structure: entries.find(([, key]) => key === 'structure')?.[2] ?? '',
        backends,
        onSpares: entries.flatMap(([, key = '']) => (key.includes(':') ? key : [])),
      };
    }),
    assume: () => ({ config: '', structure: '', backends: [], onSpares: [] }),
  });
}

/** The two maps, and what must follow a change of the configuration. */
export function describeLiveRoutes(
  { settings: { service }, fact }: NodeContext<Balancer>,
  config: string,
  part: RoutingPart,
  needs: string[],
): { resources: Resource[]; notify: Action[] } {
  const paths = routerPathsOf(service);
  const running = fact(runningRoutes(service));
  const skeleton = skeletonOf(config);
  // A placeholder stays visible, so that a plan without secrets reports this file as unchecked.
  const structure =
    /insecure-password (SECRET\.\S*)/.exec(skeleton)?.[1] ??
    createHash('sha256').update(skeleton).update(part.loaded).digest('hex');
  const isLive =
    running.structure === structure && skeletonOf(running.config) === skeleton && fitsRunning(config, running);
  const notify = [isLive ? switchRoutes(service) : reload(service)];
  return {
    notify,
    resources: [
      // Whatever needs a reload changes this file, so a rollback reloads too. The digest covers passwords.
      file({
        path: paths.spares,
        content: `structure ${structure}\n`,
        mode: 0o600,
        summary: 'a digest of what only a reload can change',
        needs,
        notify: [reload(service)],
      }),
      file({ path: paths.routes, content: part.map, needs, notify }),
    ],
  };
}

/** The configuration without what the runtime API can change: routes' servers, and plain routes. */
function skeletonOf(config: string): string {
  const [frontends = '', routers = ''] = config.split(ROUTERS_MARK);
  return withDrains(frontends, []) + routers.replaceAll(SERVER_LINE, '').replaceAll(PLAIN_BACKEND, '');
}

function fitsRunning(config: string, running: RunningRoutes): boolean {
  const addresses = new Map([...running.config.matchAll(SERVER_LINE)].map(([, name, address]) => [name, address]));
  const hasMoved = [...config.matchAll(SERVER_LINE)].some(
    ([, name, address]) => (addresses.get(name) ?? address) !== address,
  );
  const served = new Set([...running.backends, ...running.onSpares]);
  const added = [...config.matchAll(/^backend (\S+) # plain$/gm)].flatMap(([, name = '']) =>
    served.has(name) ? [] : name,
  );
  const poolOf = (backend: string): string => backend.split(':', 2).join(':');
  const countIn = (pool: string, backends: string[]): number => backends.filter((name) => poolOf(name) === pool).length;
  const spares = running.backends.filter((name) => /^\w+:[^:]+:\d+$/.test(name));
  const fits = (pool: string): boolean => countIn(pool, [...added, ...running.onSpares]) <= countIn(pool, spares);
  return !hasMoved && [...new Set(added.map(poolOf))].every(fits);
}
