import {
  canonicalAddress,
  command,
  commandLine,
  type Description,
  type Fact,
  familyOf,
  file,
  InputError,
  type Inventory,
  isAddress,
  liveFact,
  mapProbe,
  type Node,
  type NodeContext,
  NodeError,
  probe,
  quote,
  type Resource,
  readFile,
  shellScript,
  type Task,
  type Topology,
  unique,
} from '../../lib/task-api.ts';
import {
  type Balancer,
  balancerOf,
  businessVips,
  businessVipsIn,
  currentMessage,
  DEFAULT_MESSAGE,
  haproxy,
  isCombined,
  maintenanceMap,
  nextMaintenanceCounter,
  pathsOf,
  reportsOf,
  restartHaproxy,
  type SwitchState,
  switchesFact,
  switchMaintenance,
  withAdmin,
} from '../haproxy/index.ts';
import { withConnections } from '../traffic/index.ts';

export interface MaintenanceOrder {
  on: boolean;
  message?: string;
  drainSeconds: number;
}

type Context = NodeContext<Balancer>;

const SWITCHED = 'maintenance-switched';
// The whole command must fit HAProxy's buffer, also when every byte is percent-encoded.
const MAX_MESSAGE_BYTES = 2000;

/** The task behind `maintenance on` and `off`. Throws when the inventory alone shows that the order is unsafe. */
export function maintenanceTask(order: MaintenanceOrder, inventory: Inventory): Task<Balancer> {
  const balancer = balancerOf(inventory);
  refuseUnsafeOrder(order, balancer, inventory);
  const { endpoint, externalEndpoint } = inventory.cluster;
  const [resolved, external] = [endpoint, externalEndpoint].map((given) =>
    order.on && given && !isAddress(given.host) ? resolvedFact(given.host) : undefined,
  );
  // Control planes may have the name in their /etc/hosts, and balancers not.
  const resolvers =
    (resolved ?? external)
      ? unique([...balancer.nodes, ...inventory.nodes.filter(({ roles }) => roles.includes('control-plane'))])
      : [];
  const config = liveFact(
    'haproxy-config',
    mapProbe(readFile(balancer.service.config), (found) => String(found?.content ?? '')),
  );
  return {
    name: 'maintenance',
    summary: 'stops or resumes business traffic',
    read: () => balancer,
    facts: (node) => [
      ...(balancer.nodes.includes(node) ? [switchesFact(balancer.service), config] : []),
      ...[resolved ?? [], external ?? []].flat(),
    ],
    peers: () => resolvers,
    describe(context): Description {
      const state = context.fact(switchesFact(balancer.service));
      if (!order.on) {
        const switchOff = state.installed || state.unreadable ? [modeFile(undefined, context)] : [];
        return { resources: [...switchOff, ...clearSelection(balancer, state)] };
      }
      const warnings = [...checkEndpoint(resolved, resolvers, context), ...checkExternal(external, resolvers, context)];
      const [known, wanted] = [businessVipsIn(context.fact(config)).join(', '), businessVips(context).join(', ')];
      if (known !== wanted)
        throw new NodeError(`its HAProxy would stop ${known || 'nothing'}, but the business VIPs are ${wanted}`, {
          remedy: 'Run `provision apply` first.',
        });
      const message = asOneLine(order.message ?? currentMessage(reportsOf(context)));
      return { resources: [modeFile(message, context), endConnections(order, state, context)], warnings };
    },
  };
}

/** What a client can still reach while maintenance is on. */
export function stillServing({ vips = [] }: Topology, { nodes }: Balancer): string[] {
  return [
    ...vips.filter(({ purpose }) => purpose === 'technical').map(({ ip }) => ip),
    ...nodes.filter((node) => !isCombined(node)).map(({ address }) => address),
  ];
}

function refuseUnsafeOrder({ on, message }: MaintenanceOrder, balancer: Balancer, inventory: Inventory): void {
  const refuse = (problem: string, remedy: string, place = inventory.file): never => {
    throw new InputError({ place, message: problem, remedy });
  };
  if (balancer.nodes.length === 0)
    refuse('no node runs HAProxy', 'Maintenance is a switch on the nodes with the balancer role.');
  if (!on) return;
  if (balancer.wholeConfig !== undefined)
    refuse(
      'a whole HAProxy configuration has no maintenance switch',
      'Use loadBalancer.frontends and loadBalancer.raw instead.',
    );
  if (businessVips(inventory).length === 0)
    refuse(
      'no VIP is a business VIP, so maintenance would stop nothing',
      'Give one "purpose: business" under vrrpIps, and run `provision apply`.',
    );
  const host = inventory.cluster.endpoint?.host ?? '';
  if (businessVips(inventory).includes(host))
    refuse(`maintenance would cut off the cluster's API endpoint ${host}`, ENDPOINT_REMEDY);
  if (message !== undefined && (message.trim() === '' || Buffer.byteLength(message) > MAX_MESSAGE_BYTES)) {
    refuse(`expected a text of 1 to ${MAX_MESSAGE_BYTES} bytes`, 'Shorten it, or leave the flag out.', '--message');
  }
}

const ENDPOINT_REMEDY = 'Point cluster.endpoint at a technical VIP.';

function checkEndpoint(resolved: Fact<string[]> | undefined, resolvers: Node[], context: Context): string[] {
  const name = context.cluster.endpoint?.host;
  if (!name) return ['cluster.endpoint is not set, so nothing checks that the API is reached through a technical VIP'];
  if (!resolved) return [];
  for (const node of resolvers) {
    const cutOff = context.factOf(node, resolved)?.find((address) => businessVips(context).includes(address));
    if (cutOff)
      throw new NodeError(
        `maintenance would cut off the cluster's API endpoint: ${name} is ${cutOff} on ${node.name}`,
        { remedy: ENDPOINT_REMEDY },
      );
  }
  if (resolvers.some((node) => context.factOf(node, resolved)?.length)) return [];
  return [`${name} resolves on no balancer or control plane, so nothing checks that it is a technical VIP`];
}

/** The cluster works on without it, so this only warns. */
function checkExternal(resolved: Fact<string[]> | undefined, resolvers: Node[], context: Context): string[] {
  const host = context.cluster.externalEndpoint?.host;
  if (!host) return [];
  const addresses = resolved ? resolvers.flatMap((node) => context.factOf(node, resolved) ?? []) : [host];
  return addresses.some((address) => businessVips(context).includes(address))
    ? [`the external endpoint ${host} is on a business VIP, so admins must use cluster.endpoint during maintenance`]
    : [];
}

// HAProxy would answer "%0A" for a line break.
function asOneLine(message: string): string {
  return message.trim().replaceAll(/\s*[\r\n]\s*/g, ' ');
}

/** Without a message, maintenance is off. */
function modeFile(message: string | undefined, context: Context): Resource {
  const { service } = context.settings;
  return file({
    path: pathsOf(service).map,
    content: maintenanceMap({
      maintenance: message !== undefined,
      message: message ?? DEFAULT_MESSAGE,
      maintenanceCounter: nextMaintenanceCounter(context.node, message, context),
    }),
    ownedBy: haproxy.name,
    provides: [SWITCHED],
    notify: [switchMaintenance(service)],
  });
}

// A phase of its own: all balancers switch before any of them waits.
function endConnections({ drainSeconds }: MaintenanceOrder, { maintenance }: SwitchState, context: Context): Resource {
  const { frontends, service, routing } = context.settings;
  const ports = unique([...frontends, ...(routing?.binds(context.node) ?? [])].map(({ port }) => port));
  const addresses = businessVips(context).map((ip) => `src ${familyOf(ip) === 6 ? `[${ip}]` : ip}`);
  const filter = `( ${addresses.join(' or ')} ) and ( ${ports.map((port) => `sport = :${port}`).join(' or ')} )`;
  const script = shellScript('tasks/maintenance/shell/end-connections.sh', drainSeconds);
  return command({
    name: `end established business connections after ${drainSeconds} s`,
    unless: maintenance ? `[ -z "$(${commandLine('ss', '-Htn', 'state', 'established', filter)})" ]` : undefined,
    script: withAdmin(service, withConnections(filter, script)),
    timeoutSeconds: drainSeconds + 120,
    remedy: 'Maintenance is on all the same. Restarting HAProxy would end them, and technical connections too.',
    needs: [SWITCHED],
  });
}

// The file name is on HAProxy's command line, which only a restart changes.
function clearSelection({ service }: Balancer, { selected, runsSelection }: SwitchState): Resource[] {
  if (!selected && !runsSelection) return [];
  const path = quote(pathsOf(service).selection);
  const script = `[ ! -f ${path} ] || sed -i -E ${quote(`s#^[[:space:]]*CONFIG=.*#CONFIG=${service.config}#`)} ${path}`;
  return [
    command({
      name: `select ${service.config} in EnvFile`,
      script,
      early: true,
      notify: runsSelection ? [restartHaproxy(service)] : [],
    }),
  ];
}

function resolvedFact(name: string): Fact<string[]> {
  const addressesIn = (output: string): string[] => unique(output.split(/\s+/).filter(isAddress).map(canonicalAddress));
  return liveFact(
    `addresses of ${name}`,
    probe(`${commandLine('timeout', 10, 'getent', 'ahosts', name)}; true`, addressesIn),
  );
}
