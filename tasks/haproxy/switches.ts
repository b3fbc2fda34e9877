import { posix } from 'node:path';
import {
  attempt,
  defineFact,
  type Fact,
  field,
  type NodeContext,
  probe,
  type Restoration,
  type Static,
  shellScript,
  unique,
} from '../../lib/task-api.ts';
import { counterLine, parseCounters } from './counters.ts';
import type { Balancer, Service } from './model.ts';
import { ROUTERS_MARK } from './routing.ts';

const { choice, flag, integer, list, mapOf, object, optional, text } = field;

const counterSchema = mapOf(integer(0, Number.MAX_SAFE_INTEGER));
const schema = object({
  /** Whether the node has the files yet. */
  installed: flag(),
  maintenance: flag(),
  message: text(),
  drained: list(text()),
  /** The manual procedure: the unit's EnvFile selects the maintenance configuration. */
  selected: flag(),
  /** The running process was started with it. */
  runsSelection: flag(),
  /** While maintenance is on: the VIPs that it stops. */
  stopped: optional(list(text())),
  maintenanceCounter: optional(counterSchema),
  /** By node. Those of resumed nodes stay. */
  drainCounters: optional(mapOf(counterSchema)),
  /** The switch files that it should have, and that are missing or damaged. */
  unreadable: optional(list(choice(['map', 'drained']))),
});

export type SwitchState = Static<typeof schema>;

/** What operators switch with commands. It lives on the balancers, not in the inventory. */
export type Switches = Pick<
  SwitchState,
  'maintenance' | 'message' | 'drained' | 'maintenanceCounter' | 'drainCounters'
>;

export const DEFAULT_MESSAGE = 'This service is down for maintenance.';
const DRAINED_SUFFIX = ' weight 0 # drained';
// At weight 0 a route's server would keep the clients that hold its cookie.
const ROUTE_DRAINED_SUFFIX = ' disabled # drained';

export function pathsOf({
  unit,
  config,
}: Service): Record<'map' | 'drained' | 'certificate' | 'selection', string> & { maintenanceConfigs: string[] } {
  const folder = posix.dirname(config);
  return {
    map: `${folder}/provision-maintenance.map`,
    drained: `${folder}/provision-drained`,
    certificate: `${folder}/provision-maintenance.pem`,
    selection: `/etc/systemd/system/${unit}.service.d/EnvFile`,
    // Kubemarine's manual has one spelling, and its code the other.
    maintenanceConfigs: [`${folder}/haproxy-mntc.cfg`, `${folder}/haproxy_mntc.cfg`],
  };
}

export function switchesFact(service: Service): Fact<SwitchState> {
  const { map, drained, selection } = pathsOf(service);
  return defineFact({
    name: 'switches',
    schema,
    probe: probe(
      shellScript('tasks/haproxy/shell/read-switches.sh', service.unit, map, drained, selection, service.config),
      parseSwitches,
    ),
    assume: () => ({ ...parseSwitches(''), installed: true }),
  });
}

export function isInMaintenance({ maintenance, selected, runsSelection }: SwitchState): boolean {
  return maintenance || selected || runsSelection;
}

export function businessVipsIn(config: string): string[] {
  return unique([...config.matchAll(/^[ \t]*acl business dst (\S+)/gm)].map(([, ip = '']) => ip)).toSorted();
}

export function switchNotes(state: SwitchState): string[] {
  return [
    ...(isInMaintenance(state) ? ['maintenance is on, and stays on until `provision maintenance off`'] : []),
    ...state.drained.map((name) => `${name} is drained, and stays so until \`provision traffic resume ${name}\``),
  ];
}

/** A rollback brings back the earlier configuration with today's switches. */
export function keepSwitches(
  { node, settings: { service }, factOf }: NodeContext<Balancer>,
  files: Map<string, string>,
): Restoration {
  const state = factOf(node, switchesFact(service));
  if (!state?.installed) return {};
  const { map, drained, maintenanceConfigs } = pathsOf(service);
  const configs = [...files].filter(([path]) => [service.config, ...maintenanceConfigs].includes(path));
  return {
    kept: [map, drained],
    contents: Object.fromEntries(configs.map(([path, content]) => [path, withDrains(content, state.drained)])),
    notes: switchNotes(state),
  };
}

/** An HAProxy map, so that both values can change without a reload. */
export function maintenanceMap({ maintenance, message, maintenanceCounter }: Omit<Switches, 'drained'>): string {
  const encoded = encodeURIComponent(message).replaceAll("'", '%27');
  return `mode ${maintenance ? 'on' : 'off'}\nmessage ${encoded}\n${counterLine('maintenance', maintenanceCounter)}`;
}

export function drainedList({ drained, drainCounters = {} }: Pick<Switches, 'drained' | 'drainCounters'>): string {
  return [
    '# Nodes that get no new connections. Change this with `provision traffic`.\n',
    ...drained.toSorted().map((name) => `${name}\n`),
    ...Object.entries(drainCounters)
      .map(([name, counter]) => counterLine(name, counter))
      .toSorted(),
  ].join('');
}

/** Drains are in the configuration too, since a reload forgets what was set at run time. */
export function withDrains(config: string, drained: string[]): string {
  const [frontends = '', routers] = config.split(ROUTERS_MARK);
  const marked = markServers(frontends, /^[ \t]*server[ \t]+(\S+)[ \t].*$/gm, DRAINED_SUFFIX, drained);
  if (routers === undefined) return marked;
  const markedRoutes =
    drained.length === 0
      ? routers.replaceAll(ROUTE_DRAINED_SUFFIX, '')
      : markServers(routers, /^ {2}server (\S+):\d+ \S+ weight .*$/gm, ROUTE_DRAINED_SUFFIX, drained);
  return marked + ROUTERS_MARK + markedRoutes;
}

function markServers(config: string, serverLine: RegExp, suffix: string, drained: string[]): string {
  return config.replaceAll(serverLine, (line, name: string) => {
    const plain = line.replace(suffix, '');
    return drained.includes(name) ? plain.replace(/(?=[ \t]+#)|$/, suffix) : plain;
  });
}

function parseSwitches(output: string): SwitchState {
  const has = (line: string): boolean => output.split('\n').includes(line);
  const [, message = ''] = /^map message (\S+)/m.exec(output) ?? [];
  const installed = has('map mode on') || has('map mode off');
  const unreadable = [...(installed ? [] : ['map' as const]), ...(has('has list') ? [] : ['drained' as const])];
  return {
    installed,
    maintenance: has('map mode on'),
    message: attempt(() => decodeURIComponent(message)) || DEFAULT_MESSAGE,
    drained: [...output.matchAll(/^drained (\w\S*)/gm)].map(([, name = '']) => name),
    selected: has('selected'),
    runsSelection: has('runs selection'),
    stopped: has('map mode on') ? businessVipsIn(output) : undefined,
    maintenanceCounter: parseCounters(output, 'map ').maintenance,
    drainCounters: parseCounters(output, 'drained '),
    unreadable: (installed || has('managed')) && unreadable.length > 0 ? unreadable : undefined,
  };
}
