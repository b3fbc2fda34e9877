import {
  type Action,
  command,
  commandLine,
  isAddress,
  type Probe,
  probe,
  quote,
  type Resource,
  shellScript,
  unique,
} from '../../lib/task-api.ts';
import { routerPathsOf } from './routing.ts';
import type { Service } from './model.ts';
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

/** For an HAProxy that hangs, which systemd still calls active. One that is stopped is started as any service is. */
export function reviveHaproxy(service: Service, needs: string[]): Resource {
  const isFine = withAdmin(
    service,
    [
      `! ${commandLine('systemctl', '--quiet', 'is-active', service.unit)}`,
      `! ${commandLine('grep', '-qF', service.socket, service.config)}`,
      "admin 'show info' | grep -q ^Pid:",
    ].join(' || '),
  );
  return command({
    name: `restart ${service.unit}, which does not answer`,
    unless: isFine,
    // A stop would wait for the hung worker until systemd's time limit.
    script: `(\n${isFine}\n) && exit\n${commandLine('systemctl', 'kill', '--signal=KILL', service.unit)}\n${controlScript(service, 'restart')}`,
    disruptive: true,
    needs,
  });
}

export function switchMaintenance(service: Service): Action {
  return atRuntime(
    service,
    'the maintenance mode',
    shellScript('tasks/haproxy/shell/sync-map.sh', pathsOf(service).map),
  );
}

/** A script that may also call the functions of shell/drain-server.sh. */
export function withDrain(service: Service, name: string, script: string): string {
  return withServers(service, `${shellScript('tasks/haproxy/shell/drain-server.sh', name, service.config)}\n${script}`);
}

/** A guarded one refuses to drain the last healthy server. */
export function switchDrain(service: Service, name: string, isGuarded = false): Action {
  const script = shellScript('tasks/haproxy/shell/sync-drain.sh', pathsOf(service).drained, isGuarded ? 'guarded' : '');
  return {
    verb: 'switch',
    subject: `the traffic of ${name}`,
    unit: service.unit,
    script: orReload(service, withDrain(service, name, script)),
  };
}

/** It rolls like a reload, standby first. */
export function switchRoutes(service: Service): Action {
  const script = shellScript('tasks/haproxy/shell/sync-routes.sh', service.config, routerPathsOf(service).routes);
  return {
    ...reload(service),
    verb: 'switch',
    subject: 'the routes',
    script: orReload(service, withServers(service, script)),
  };
}

/** Undefined when HAProxy does not answer, or has no business VIP to stop. */
export function runningMode(service: Service): Probe<string | undefined> {
  return probe(
    withAdmin(service, `admin ${quote(`show map ${pathsOf(service).map}`)}; true`),
    (output) => /^0x\S+ mode (\S+)/m.exec(output)?.[1],
  );
}

/** Undefined when HAProxy does not answer. */
export function serverHealth(service: Service): Probe<ServerHealth[] | undefined> {
  return probe(
    withAdmin(
      service,
      `[ -n "$(admin 'show info')" ] && admin 'show stat -1 4 -1' 30 && admin 'show map ${routerPathsOf(service).spares}'; true`,
    ),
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

// A refusal (status 3) is no reason to try a reload instead.
function orReload(service: Service, script: string): string {
  return `(\n${script}\n)\ncase $? in 0) exit ;; 3) exit 1 ;; esac\n${controlScript(service, 'reload')}`;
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
