import { createPrivateKey } from 'node:crypto';
import {
  attempt,
  type Description,
  familyOf,
  file,
  isPlaceholder,
  type NodeContext,
  NodeError,
  packageTag,
  type Resource,
  reloadSystemd,
  service as runningService,
  sysctl,
  systemPackage,
  unique,
} from '../../lib/task-api.ts';
import { disagreementWarnings, reportsOf, switchesFor } from './agreement.ts';
import { ANY_IPV4, ANY_IPV6, bindsOf, vipsOf } from './binds.ts';
import { firewallRule, hostSecurity } from './host-security.ts';
import { listeners, refuseTakenPorts } from './listeners.ts';
import { describeLiveRoutes } from './live-routes.ts';
import type { Balancer } from './model.ts';
import { businessVips, renderConfig, SECRET_PATTERNS } from './render.ts';
import { refuseForgottenRouters } from './routing.ts';
import { controlScript, reload } from './runtime.ts';
import { haproxyPolicy } from './selinux.ts';
import { drainedList, maintenanceMap, pathsOf, switchesFact, switchNotes, withDrains } from './switches.ts';
import { validations } from './validation.ts';
import { newEnoughFor } from './versions.ts';
import { warningOf, wrongAnswers } from './wrong-answers.ts';

type Context = NodeContext<Balancer>;

const needs = [packageTag('haproxy'), packageTag('socat'), packageTag('iproute2')];

export function describeHaproxy(context: Context): Description {
  const { node, settings: balancer, fact } = context;
  if (!balancer.nodes.includes(node)) return { resources: [] };
  const { service } = balancer;
  refuseForgottenRouters(context);
  const reports = reportsOf(context);
  const switches = switchesFor(node, reports, context.nodes);
  refuseToShiftMaintenance(switches.stopped, context);
  const binds = bindsOf(node, balancer, context);
  refuseTakenPorts(binds, fact(listeners));

  const paths = pathsOf(service);
  const notify = [reload(service)];
  const { installed, drained, unreadable = [] } = fact(switchesFact(service));
  // A change of routes alone would not bring a missed drain to the plain frontends.
  const missedDrain =
    installed && context.nodes.some(({ name }) => drained.includes(name) !== switches.drained.includes(name));
  const security = fact(hostSecurity);
  const routers = balancer.routing?.describe(context, { needs, notify });
  // A standby lacks the VIPs, and at boot a node may still lack its own address.
  const boundAddresses =
    balancer.wholeConfig === undefined
      ? binds.map(({ address }) => address).filter((ip) => ![ANY_IPV4, ANY_IPV6, '127.0.0.1'].includes(ip))
      : vipsOf(node, context);
  const publicPorts = unique(binds.filter(({ address }) => address !== '127.0.0.1').map(({ port }) => port));
  const render = (forcesMaintenance: boolean): string =>
    withDrains(renderConfig({ ...context, routers, forcesMaintenance }), switches.drained);
  const copies = balancer.wholeConfig === undefined ? paths.maintenanceConfigs : [];
  const [config, maintenanceConfig] = [render(false), render(true)];
  const live = routers && describeLiveRoutes(context, config, routers, needs);
  const configOptions = { configOf: 'haproxy', needs, notify: live?.notify ?? notify };
  return {
    resources: [
      ...packages(balancer, config),
      ...unique(boundAddresses.map(familyOf)).map((family) =>
        sysctl({ key: `net.ipv${family}.ip_nonlocal_bind`, value: '1', needs }),
      ),
      keepTrying(balancer),
      ...haproxyPolicy(security, needs),
      ...publicPorts.flatMap((port) =>
        firewallRule(security, `port ${port}`, ['port', port, node.address, ...vipsOf(node, context)], needs),
      ),
      file({ path: paths.map, content: maintenanceMap(switches), needs, notify }),
      file({ path: paths.drained, content: drainedList(switches), needs, notify: missedDrain ? notify : undefined }),
      ...maintenanceCertificate(context),
      ...(routers?.resources ?? []),
      ...(live?.resources ?? []),
      configFile(service.config, config, configOptions),
      ...copies.map((path) => configFile(path, maintenanceConfig, { ...configOptions, summary: MAINTENANCE_COPY })),
      runningService({ unit: service.unit, verify: controlScript(service, 'confirm'), needs }),
    ],
    validations: validations(service),
    warnings: [
      ...unreadable.map(
        (kind) => `${paths[kind]} is missing or damaged. It gets the switches of the other balancers, or none`,
      ),
      ...disagreementWarnings(reports, context),
      ...(routers?.warnings ?? []),
      ...(context.factOf(node, wrongAnswers(balancer)) ?? []).map(warningOf),
    ],
    notes: switchNotes({ ...fact(switchesFact(service)), ...switches }),
    onChange: { notes: routers?.notes },
  };
}

export const MAINTENANCE_COPY = 'the same configuration, with maintenance on';

/** Readable by all, as an HAProxy in a container needs, unless it holds a secret. */
export function configFile(path: string, content: string, options: Partial<Parameters<typeof file>[0]>): Resource {
  // Looking behind from every character would be slow in the megabytes that many routes make.
  const holdsSecret = SECRET_PATTERNS.some((pattern) => new RegExp(pattern.replace('(?<=', '(?:')).test(content));
  return file({ path, content, mode: holdsSecret ? 0o600 : 0o644, sensitive: SECRET_PATTERNS, ...options });
}

// Another VIP would be cut off without the checks of `maintenance on`, or business traffic would flow unannounced.
function refuseToShiftMaintenance(stopped: string[] | undefined, context: Context): void {
  const coming = context.settings.wholeConfig === undefined ? businessVips(context) : [];
  // A configuration without any has lost them by hand, and is to be repaired.
  if (!stopped?.length || stopped.join() === coming.join()) return;
  throw new NodeError(
    `maintenance is on for ${stopped.join(', ')}, and with this inventory it would stop ${coming.join(', ') || 'nothing'}`,
    { remedy: 'Run `provision maintenance off` first.' },
  );
}

function packages({ install, service }: Balancer, config: string): Resource[] {
  const remedy = install
    ? 'Put it on the node yourself. For an HAProxy that runs in a container, set loadBalancer.install to false and describe it under loadBalancer.service.'
    : undefined;
  const haproxy = systemPackage({ name: 'haproxy', program: 'haproxy', unit: 'haproxy', install, remedy });
  // With another command, the HAProxy that counts is not the one in the node's PATH.
  const isOnPath = service.validate.startsWith('haproxy ');
  return [
    ...(isOnPath ? [newEnoughFor(config, service.config, haproxy)] : install ? [haproxy] : []),
    systemPackage({ name: 'socat', program: 'socat', install }),
    iproute(install),
  ];
}

// A raw line may need an address, an interface or a name server that comes late. The user's own unit keeps its policy.
function keepTrying({ install, service }: Balancer): Resource {
  const policy = install ? 'Restart=always\n' : '';
  return file({
    path: `/etc/systemd/system/${service.unit}.service.d/provision-restart.conf`,
    content: `# Managed by provision.\n[Unit]\nStartLimitIntervalSec=0\n\n[Service]\n${policy}RestartSec=1\n`,
    needs,
    notify: [reloadSystemd],
  });
}

export function iproute(install: boolean): Resource {
  return systemPackage({ name: 'iproute2', program: 'ss', install });
}

function maintenanceCertificate({ settings: { maintenance, service }, secret }: Context): Resource[] {
  if (!maintenance.tls) return [];
  const { chain } = maintenance.tls;
  const key = secret(maintenance.tls.key);
  const fits = attempt(() => chain[0]?.checkPrivateKey(createPrivateKey({ key, passphrase: '' })));
  if (!isPlaceholder(key) && !fits) {
    throw new NodeError('loadBalancer.maintenance.key is not the unencrypted PEM key of the certificate', {
      remedy: "Write it as { file: tls.key }, and put the server's own certificate first in the chain.",
    });
  }
  return [
    file({
      path: pathsOf(service).certificate,
      content: `${chain.join('')}${key}\n`,
      mode: 0o600,
      sensitive: true,
      needs,
      notify: [reload(service)],
    }),
  ];
}
