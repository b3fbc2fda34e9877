import { type Action, isAddress, type Probe, probe, shellScript, unique } from '../../lib/task-api.ts';
import { routerPathsOf } from './routing.ts';
import type { Service } from './settings.ts';
import { pathsOf } from './switches.ts';

export interface ServerHealth {
  backend: string;
  server: string;
  isUp: boolean;
  isDrained: boolean;
  /** Why its last check failed. */
  detail: string;
}

/** A script that may call `admin COMMAND`. */
export function withAdmin({ socket }: Service, script: string): string {
  return `${shellScript('tasks/haproxy/shell/admin.sh', socket)}\n${script}`;
}

/** A script that may also call the functions of shell/servers.sh. */
function withServers(service: Service, script: string): string {
  return withAdmin(
    service,
    `${shellScript('tasks/haproxy/shell/servers.sh', routerPathsOf(service).spares)}\n${script}`,
  );
}

export function controlScript(service: Service, verb: 'reload' | 'restart' | 'confirm'): string {
  return withServers(service, shellScript('tasks/haproxy/shell/reload.sh', verb, service.unit, service.config));
}

export function reload(service: Service): Action {
  return {
    verb: 'reload',
    subject: service.unit,
    unit: service.unit,
    disruptive: true,
    hitless: true,
    // A removed file is the first cause, but the new binds may need a sysctl that comes later.
    followsLastCause: true,
    script: controlScript(service, 'reload'),
  };
}

/** Only for what a reload cannot change: the command line. */
export function restartHaproxy(service: Service): Action {
  return { ...reload(service), verb: 'restart', hitless: false, script: controlScript(service, 'restart') };
}

export function switchMaintenance(service: Service): Action {
  return atRuntime(
    service,
    'the maintenance mode',
    shellScript('tasks/haproxy/shell/sync-map.sh', pathsOf(service).map),
  );
}

export function switchDrain(service: Service, name: string): Action {
  return atRuntime(
    service,
    `the traffic of ${name}`,
    shellScript('tasks/haproxy/shell/sync-drain.sh', pathsOf(service).drained, name, service.config),
  );
}

/** It rolls like a reload, standby first. A refusal (status 3) is no reason to try a reload instead. */
export function switchRoutes(service: Service): Action {
  const script = shellScript('tasks/haproxy/shell/sync-routes.sh', service.config, routerPathsOf(service).routes);
  return {
    ...reload(service),
    verb: 'switch',
    subject: 'the routes',
    script: `(\n${withServers(service, script)}\n)\ncase $? in 0) exit ;; 3) exit 1 ;; esac\n${controlScript(service, 'reload')}`,
  };
}

/** Undefined when HAProxy does not answer. */
export function serverHealth(service: Service): Probe<ServerHealth[] | undefined> {
  return probe(
    withAdmin(service, `admin 'show stat -1 4 -1' && admin 'show map ${routerPathsOf(service).spares}'; true`),
    parseServerHealth,
  );
}

/** Reads `show stat`, followed by the entries of the map of spare backends. */
export function parseServerHealth(output: string): ServerHealth[] | undefined {
  const [header, ...rows] = output
    .split('\n')
    .filter((line) => line.includes(','))
    .map((line) => line.replace(/^# /, '').split(','));
  if (!header?.includes('svname')) return undefined;
  const routes = new Map([...output.matchAll(/^0x\S+ (\S+) (\S+)$/gm)].map(([, route, spare]) => [spare, route]));
  return rows.flatMap((row): ServerHealth[] => {
    const cell = (name: string): string => row[header.indexOf(name)] ?? '';
    const backend = routes.get(cell('pxname')) ?? cell('pxname');
    const health = {
      backend,
      server: cell('svname'),
      isUp: /^(UP|DRAIN|no check)/.test(cell('status')),
      isDrained: cell('weight') === '0',
      detail: unique([cell('check_status').replace(/^\* /, ''), cell('check_code')])
        .join(' ')
        .trim(),
    };
    const [, router, namespace, name] = /^(?:https?|tcp):(.+):(.+):(.+)$/.exec(backend) ?? [];
    if (!router) return backend.startsWith('provision:') ? [] : [health];
    const isOff = cell('status').startsWith('MAINT');
    // A server that was taken off its route stays in the worker until the next reload.
    if (isOff && cell('uweight') === '0') return [];
    const host = health.server.replace(/:\d+$/, '');
    return [
      {
        ...health,
        backend: `${namespace}/${name}@${router}`,
        server: isAddress(host) ? cell('addr') : host,
        isDrained: isOff || health.isDrained,
      },
    ];
  });
}

// The running worker keeps its connections and its health checks. Whatever is not read back falls to a reload.
function atRuntime(service: Service, subject: string, script: string): Action {
  return {
    verb: 'switch',
    subject,
    unit: service.unit,
    script: `(\n${withServers(service, script)}\n) && exit\n${controlScript(service, 'reload')}`,
  };
}
