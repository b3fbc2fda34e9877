// What the switches of several balancers come to, when one of them was away for a switch.
import { type ClusterContext, type Node, unique } from '../../lib/task-api.ts';
import { type Counter, counted, latestOf, merged, type Position } from './counters.ts';
import type { Balancer } from './model.ts';
import { DEFAULT_MESSAGE, isInMaintenance, type Switches, type SwitchState, switchesFact } from './switches.ts';

export interface Report {
  name: string;
  switches: SwitchState;
}

interface Disagreement {
  message: string;
  /** The balancers that missed the later switch. None when that cannot be told. */
  behind: string[];
  remedy: string;
}

type Context = ClusterContext<Balancer>;
type View = Position & { state: SwitchState };

/** Those of the balancers that could be read. */
export function reportsOf({ settings, factOf }: Context): Report[] {
  const fact = switchesFact(settings.service);
  return settings.nodes.flatMap((node) => {
    const switches = factOf(node, fact);
    return switches ? [{ name: node.name, switches }] : [];
  });
}

/** A balancer keeps its own switches, unless a peer has later ones. A new one joins in those of its peers. */
export function switchesFor(node: Node, reports: Report[], servers: Node[]): Switches & Pick<SwitchState, 'stopped'> {
  const drains = switchedServers(reports, servers).map((server) => ({ server, ...drainFor(node, server, reports) }));
  return {
    ...maintenanceFor(node, reports),
    drained: drains.filter(({ isDrained }) => isDrained).map(({ server }) => server),
    drainCounters: Object.fromEntries(drains.map(({ server, counter }) => [server, counter])),
  };
}

export function disagreementsOf(reports: Report[], servers: Node[]): Disagreement[] {
  const modes = maintenanceViews(reports.filter(({ switches }) => switches.installed));
  const namesWhere = (isOn: boolean): string =>
    namesOf(modes.filter(({ state }) => isInMaintenance(state) === isOn)).join(', ');
  const [on, off] = [namesWhere(true), namesWhere(false)];
  return [
    ...disagreement(
      modes,
      latestMode(modes),
      off ? `maintenance is on at ${on} and off at ${off}` : `the maintenance message differs between ${on}`,
      off ? '`provision maintenance on` or `provision maintenance off`' : '`provision maintenance on --message TEXT`',
    ),
    ...switchedServers(reports, servers).flatMap((server) => {
      const views = drainViews(reports.filter(hasList), server);
      const drainedAt = namesOf(views.filter(({ value }) => value === 'drained')).join(', ');
      return disagreement(
        views,
        latestOf(views),
        `only some balancers have drained ${server}: ${drainedAt}`,
        `\`provision traffic drain ${server}\` or \`provision traffic resume ${server}\``,
      );
    }),
  ];
}

export function disagreementWarnings(reports: Report[], { nodes, isSelected }: Context): string[] {
  return disagreementsOf(reports, nodes).map(({ message, behind, remedy }) =>
    behind.length > 0 && nodes.every((node) => !behind.includes(node.name) || isSelected(node))
      ? `${message}. ${behind.join(', ')} missed the later switch, and this run applies it`
      : `${message}. ${remedy.replace(/\.$/, '')}`,
  );
}

/** What `maintenance on` goes on saying when it is given no message. */
export function currentMessage(reports: Report[]): string {
  const views = maintenanceViews(reports);
  const states = [latestMode(views) ?? [], views].flat().map(({ state }) => state);
  return states.find(isInMaintenance)?.message ?? DEFAULT_MESSAGE;
}

/** For a node's file after `maintenance on`, with its message, or `off`. */
export function nextMaintenanceCounter(node: Node, message: string | undefined, context: Context): Counter {
  return nextCounter(node, maintenanceViews(reportsOf(context)), modeValue(message), context);
}

export function nextDrainCounter(node: Node, server: string, drain: boolean, context: Context): Counter {
  return nextCounter(node, drainViews(reportsOf(context), server), drainValue(drain), context);
}

// A switch that changes nothing here still counts while a balancer is away, since that one may have another value.
function nextCounter({ name }: Node, views: View[], value: string, { settings }: Context): Counter {
  const isSet = views.length === settings.nodes.length && views.every((view) => view.value === value);
  return isSet ? (views.find(({ balancer }) => balancer === name)?.counter ?? {}) : counted(views);
}

function maintenanceFor(
  { name }: Node,
  reports: Report[],
): Pick<SwitchState, 'maintenance' | 'message' | 'maintenanceCounter' | 'stopped'> {
  const views = maintenanceViews(reports.filter(({ switches }) => switches.installed));
  const latest = latestMode(views);
  const own = views.find(({ balancer }) => balancer === name);
  if (own)
    return latest && latest.value !== own.value ? { ...latest.state, maintenanceCounter: merged(views) } : own.state;
  const self = reports.find((report) => report.name === name)?.switches;
  const peers = latest ? [latest.state] : reports.filter((peer) => peer.name !== name).map((peer) => peer.switches);
  const model = peers.find(isInMaintenance);
  return {
    // A node with a selection of its own is left to it, so that the manual way back still works.
    maintenance: model !== undefined && !(self && isInMaintenance(self)),
    message: model?.message ?? DEFAULT_MESSAGE,
    maintenanceCounter: latest ? merged(views) : model?.maintenanceCounter,
  };
}

function drainFor({ name }: Node, server: string, reports: Report[]): { isDrained: boolean; counter: Counter } {
  const views = drainViews(reports.filter(hasList), server);
  const latest = latestOf(views);
  const own = views.find(({ balancer }) => balancer === name);
  if (latest && latest.value !== own?.value) return { isDrained: latest.value === 'drained', counter: merged(views) };
  const model = own ?? views.find(({ value }) => value === 'drained');
  return { isDrained: model?.value === 'drained', counter: model?.counter ?? {} };
}

// The manual procedure moves no counter, and no switch file undoes it.
function latestMode(views: View[]): View | undefined {
  const isManual = views.some(({ state }) => state.selected || state.runsSelection);
  return latestOf(isManual ? views.map((view) => ({ ...view, counter: {} })) : views);
}

function disagreement(views: View[], latest: View | undefined, message: string, commands: string): Disagreement[] {
  if (views.every(({ value }) => value === views[0]?.value)) return [];
  const behind = namesOf(views.filter(({ value }) => latest && value !== latest.value));
  const remedy = latest
    ? `${behind.join(', ')} missed the later switch: run \`provision apply --hosts ${behind.join()}\`.`
    : `It is unknown which switch came later: run ${commands}.`;
  return [{ message, behind, remedy }];
}

function maintenanceViews(reports: Report[]): View[] {
  return reports.map(({ name, switches: state }) => ({
    balancer: name,
    value: modeValue(isInMaintenance(state) ? state.message : undefined),
    counter: state.maintenanceCounter ?? {},
    state,
  }));
}

function drainViews(reports: Report[], server: string): View[] {
  return reports.map(({ name, switches: state }) => ({
    balancer: name,
    value: drainValue(state.drained.includes(server)),
    counter: (Object.hasOwn(state.drainCounters ?? {}, server) && state.drainCounters?.[server]) || {},
    state,
  }));
}

function switchedServers(reports: Report[], servers: Node[]): string[] {
  const known = new Set(servers.map(({ name }) => name));
  const named = reports.flatMap(({ switches }) => [...switches.drained, ...Object.keys(switches.drainCounters ?? {})]);
  return unique(named).filter((name) => known.has(name));
}

function hasList({ switches: { installed, unreadable } }: Report): boolean {
  return unreadable ? !unreadable.includes('drained') : installed;
}

function modeValue(message: string | undefined): string {
  return message === undefined ? 'off' : `on ${message}`;
}

function drainValue(isDrained: boolean): string {
  return isDrained ? 'drained' : 'serving';
}

function namesOf(views: View[]): string[] {
  return views.map(({ balancer }) => balancer);
}
