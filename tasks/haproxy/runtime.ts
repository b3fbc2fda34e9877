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
} from '../../lib/task-api.ts';
import type { Service } from './model.ts';
import { routerPathsOf } from './routing.ts';
import { pathsOf } from './switches.ts';

export interface ServerHealth {
  backend: string;
  server: string;
  isUp: boolean;
  isDrained: boolean;
}

/** A shell condition for the scripts of `withAdmin`. */
export const ANSWERS = `[ -n "$(admin 'show info')" ]`;

/** A script that may call `admin COMMAND`. */
export function withAdmin({ socket }: Service, script: string): string {
  return `${shellScript('tasks/haproxy/shell/admin.sh', socket)}\n${script}`;
}

/** A script that may also call the functions of shell/servers.sh. */
export function withServers(service: Service, script: string): string {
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
  const script = shellScript('tasks/haproxy/shell/sync-map.sh', pathsOf(service).map);
  return atRuntime(service, 'the maintenance mode', script);
}

/** It rolls like a reload, standby first. */
export function switchRoutes(service: Service): Action {
  const script = shellScript('tasks/haproxy/shell/sync-routes.sh', service.config, routerPathsOf(service).routes);
  return { ...reload(service), ...atRuntime(service, 'the routes', script) };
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
  const script = `${ANSWERS} && servers && ${ANSWERS} && echo end; true`;
  return probe(withServers(service, script), (output) => {
    const lines = output.trimEnd().split('\n');
    return lines.pop() === 'end' ? lines.flatMap(parseServer) : undefined;
  });
}

/**
 * Changes the running worker, which keeps its connections and its health checks. If the script fails, HAProxy is
 * reloaded instead; but status 3 is a refusal, and fails the action.
 */
export function atRuntime(service: Service, subject: string, script: string): Action {
  return {
    verb: 'switch',
    subject,
    unit: service.unit,
    script: `(\n${withServers(service, script)}\n)\ncase $? in 0) exit ;; 3) exit 1 ;; esac\n${controlScript(service, 'reload')}`,
  };
}

/** Reads a line of `servers` in shell/servers.sh, which is the one reader of `show stat`. */
function parseServer(line: string): ServerHealth[] {
  const [backend = '', health, server = '', weight, , address = ''] = line.split(' ');
  const isUp = health === 'healthy' || health === 'unknown';
  const [, router, namespace, name] = /^(?:https?|tcp):(.+):(.+):(.+)$/.exec(backend) ?? [];
  if (!router) return backend.startsWith('provision:') ? [] : [{ backend, server, isUp, isDrained: weight === '0' }];
  // A server that was taken off its route stays in the worker until the next reload.
  if (health === 'off' && weight === '0') return [];
  const host = server.replace(/:\d+$/, '');
  const isDrained = health === 'off' || weight === '0';
  return [{ backend: `${namespace}/${name}@${router}`, server: isAddress(host) ? address : host, isUp, isDrained }];
}
