import { type Action, type Probe, probe, shellScript, unique } from '../../lib/task-api.ts';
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

export function controlScript(service: Service, verb: 'reload' | 'restart' | 'confirm'): string {
  return withAdmin(service, shellScript('tasks/haproxy/shell/reload.sh', verb, service.unit, service.config));
}

export function reload(service: Service): Action {
  return {
    verb: 'reload',
    subject: service.unit,
    unit: service.unit,
    disruptive: true,
    hitless: true,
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
    shellScript('tasks/haproxy/shell/sync-drain.sh', pathsOf(service).drained, name),
  );
}

/** Undefined when HAProxy does not answer. */
export function serverHealth(service: Service): Probe<ServerHealth[] | undefined> {
  return probe(withAdmin(service, "admin 'show stat -1 4 -1'; true"), parseServerHealth);
}

export function parseServerHealth(csv: string): ServerHealth[] | undefined {
  const [header, ...rows] = csv
    .split('\n')
    .filter(Boolean)
    .map((line) => line.replace(/^# /, '').split(','));
  if (!header?.includes('svname')) return undefined;
  return rows
    .map((row): ServerHealth => {
      const cell = (name: string): string => row[header.indexOf(name)] ?? '';
      return {
        backend: cell('pxname'),
        server: cell('svname'),
        isUp: /^(UP|DRAIN|no check)/.test(cell('status')),
        isDrained: cell('weight') === '0',
        detail: unique([cell('check_status').replace(/^\* /, ''), cell('check_code')])
          .join(' ')
          .trim(),
      };
    })
    .filter(({ backend }) => !backend.startsWith('provision:'));
}

// The running worker keeps its connections and its health checks. Whatever is not read back falls to a reload.
function atRuntime(service: Service, subject: string, script: string): Action {
  return {
    verb: 'switch',
    subject,
    unit: service.unit,
    script: `(\n${withAdmin(service, script)}\n) && exit\n${controlScript(service, 'reload')}`,
  };
}
