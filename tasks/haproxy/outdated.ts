// Whether a balancer has the configuration that the inventory wants, for the commands that do not plan it.
import {
  allProbes,
  type Fact,
  liveFact,
  mapProbe,
  type Node,
  type NodeContext,
  NodeError,
  type Probe,
  placeholderFor,
  readFile,
  remember,
  type Task,
  type Topology,
  unique,
} from '../../lib/task-api.ts';
import type { Balancer } from './model.ts';
import { SECRET_PATTERNS } from './render.ts';
import { describeHaproxy } from './resources.ts';
import { routerPathsOf } from './routing.ts';
import { withDrains } from './switches.ts';

/** How a balancer's files differ from the inventory. Drains and secrets do not count. */
export interface Lag {
  isOutdated: boolean;
  /** The servers that it lacks, or has at another address. */
  missing: string[];
  /** The servers that the inventory no longer gives it. */
  extra: string[];
}

interface Files {
  config: string;
  routes: string;
}

type Context = NodeContext<Balancer>;

const facts = new WeakMap<Balancer, Fact<Files>>();
const lags = new WeakMap<Files, Lag | undefined>();

/** Gives nothing for a balancer that provision has not set up. */
export function lagProbe(node: Node, balancer: Balancer, topology: Topology): Probe<Lag | undefined> {
  return mapProbe(installedFiles(balancer).probe, (files) => lagOf(node, files, balancer, topology));
}

export const dependents: Task<Balancer>['dependents'] = {
  of: (node, { nodes, frontends, routing }) =>
    node.retired ||
    nodes.includes(node) ||
    routing?.servers.has(node) ||
    frontends.some(({ servers }) => servers.includes(node))
      ? nodes
      : [],
  fact: installedFiles,
  warnings(context) {
    const { name } = context.node;
    const lacking = unselectedWhere(context, ({ missing }) => missing.includes(name));
    const keeping = unselectedWhere(context, ({ extra }) => extra.includes(name));
    return [
      ...(lacking ? [`it gets no traffic from ${lacking} until you run ${applyOn(lacking)}`] : []),
      ...(keeping ? [`it stays a server of ${keeping} until you run ${applyOn(keeping)}`] : []),
    ];
  },
};

export function peersLeftBehind(context: Context): string[] {
  const peers = context.settings.nodes.includes(context.node) && unselectedWhere(context, (lag) => lag.isOutdated);
  return peers ? [`an older HAProxy configuration stays on ${peers} until you run ${applyOn(peers)}`] : [];
}

function applyOn(names: string): string {
  return `\`provision apply --hosts ${names.replaceAll(' ', '')}\``;
}

function unselectedWhere(context: Context, test: (lag: Lag) => boolean): string {
  const { settings, factOf, isSelected } = context;
  const found = settings.nodes.filter((node) => {
    const files = isSelected(node) ? undefined : factOf(node, installedFiles(settings));
    const lag = files && remember(lags, files, () => lagOf(node, files, settings, context));
    return lag && test(lag);
  });
  return found.map(({ name }) => name).join(', ');
}

function installedFiles(balancer: Balancer): Fact<Files> {
  const { service } = balancer;
  return remember(facts, balancer, () => {
    const both = allProbes([readFile(service.config), readFile(routerPathsOf(service).routes)]);
    return liveFact(
      'haproxy-files',
      mapProbe(both, ([config, routes]) => ({
        config: String(config?.content ?? ''),
        routes: String(routes?.content ?? ''),
      })),
    );
  });
}

function lagOf(node: Node, installed: Files, balancer: Balancer, topology: Topology): Lag | undefined {
  const wanted = installed.config.startsWith('# Managed by provision') && wantedFiles(node, balancer, topology);
  if (!wanted) return undefined;
  const [has, wants] = [serversIn(installed.config), serversIn(wanted.config)];
  const namesOnlyIn = (one: Map<string, string>, other: Map<string, string>): string[] =>
    unique([...one].flatMap(([server, name]) => (other.has(server) ? [] : name)));
  const missing = namesOnlyIn(wants, has);
  return {
    isOutdated: comparable(installed.config) !== comparable(wanted.config) || installed.routes !== wanted.routes,
    missing,
    extra: namesOnlyIn(has, wants).filter((name) => !missing.includes(name)),
  };
}

// Apart from drains and secrets, these two files follow from the inventory alone, so assumed facts will do.
function wantedFiles(node: Node, settings: Balancer, { cluster, allNodes, nodes, vips }: Topology): Files | undefined {
  try {
    const { resources } = describeHaproxy({
      cluster,
      allNodes,
      nodes,
      vips,
      settings,
      node,
      vars: {},
      fact: (fact) => fact.assume(node),
      factOf: (peer, fact) => fact.assume(peer),
      isSelected: () => true,
      secret: placeholderFor,
    });
    const contentOf = (path: string): string =>
      String(resources.find(({ rendered }) => rendered?.path === path)?.rendered?.content ?? '');
    return { config: contentOf(settings.service.config), routes: contentOf(routerPathsOf(settings.service).routes) };
  } catch (error) {
    // Such as an expired certificate. A plan of the balancer says so.
    if (error instanceof NodeError) return undefined;
    throw error;
  }
}

/** From "NAME ADDRESS" to the name, without the ports. */
function serversIn(config: string): Map<string, string> {
  const lines = [...config.matchAll(/^[ \t]*server[ \t]+([\w.-]+)(?::\d+)?[ \t]+(\S+?)(?::\d+)?(?=\s)/gm)];
  return new Map(lines.map(([, name = '', address]) => [`${name} ${address}`, name]));
}

// Looking behind from every character would be slow in the megabytes that many routes make.
function comparable(config: string): string {
  return SECRET_PATTERNS.reduce(
    (text, pattern) => text.replaceAll(new RegExp(pattern.replace('(?<=', '('), 'g'), '$1'),
    withDrains(config, []),
  );
}
