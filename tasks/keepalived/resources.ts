import {
  type Action,
  type Description,
  familyOf,
  file,
  type Node,
  type NodeContext,
  type Resource,
  type Restoration,
  reloadSystemd,
  service,
  shellScript,
  systemPackage,
  unique,
  type Vip,
  withPort,
} from '../../lib/task-api.ts';
import { API_PORT, type Balancer, firewallRule, hostSecurity, iproute, withAdmin } from '../haproxy/index.ts';
import { addresses, vrrp } from './facts.ts';
import { networkWarnings, repairSteps, watchResources } from './healing.ts';
import { parseInstances } from './live-config.ts';
import { membershipWarnings, refuseLastToLeave, refuseToAbandonPeers } from './membership.ts';
import { LEAVERS_STOPPED, needs, orderingSteps, PEERS_AGREE } from './ordering.ts';
import { type Instance, resolveParameters } from './parameters.ts';
import { CONFIG, DRAINED_FILE, HAPROXY_DOWN_FILE, HEADER, KEPT_FILE } from './paths.ts';
import { refuseStaticVips } from './placement.ts';
import { hasTrackers, type Raw } from './raw.ts';
import { readiness } from './readiness.ts';
import { renderConfig, SECRET_PATTERNS } from './render.ts';
import { checkScriptPath, keepalivedPolicy } from './selinux.ts';
import { hostsOf, peersOf } from './transition.ts';
import { keepalivedVersion, newEnough } from './versions.ts';

export interface VrrpSettings {
  vips: Vip[];
  raw: Raw;
  balancer: Balancer;
}

type Context = NodeContext<VrrpSettings>;

const reload: Action = {
  verb: 'reload',
  subject: 'keepalived',
  unit: 'keepalived',
  disruptive: true,
  hitless: true,
  script: shellScript('tasks/keepalived/shell/reload.sh'),
};

export function describeKeepalived(context: Context): Description {
  const { node, fact } = context;
  const { vips, raw, balancer } = context.settings;
  refuseLastToLeave(context);
  if (!hostsOf(vips).includes(node)) return { resources: [] };
  refuseToAbandonPeers(context);
  refuseStaticVips(context);
  const instances = resolveParameters(vips, (host) => context.factOf(host, vrrp), context.secret)
    .filter(({ vip }) => hostsOf([vip]).includes(node))
    .toSorted((a, b) => (a.vip.ip < b.vip.ip ? -1 : 1));
  const state = fact(vrrp);
  const runsHaproxy = balancer.nodes.includes(node);
  const check = checkScriptOf(node, context);
  const checkPath = checkScriptPath(fact(hostSecurity));
  const tracks = hasTrackers(
    raw,
    instances.map(({ vip }) => vip),
  );
  const config = renderConfig({
    node,
    instances,
    raw,
    hasTrackers: tracks,
    addresses: fact(addresses).filter(({ address }) => !vips.some(({ ip }) => ip === address)),
    live: fact(readiness).vips,
    checkScript: check && checkPath,
    runsHaproxy,
    version: fact(keepalivedVersion).version,
  });
  const { before, after } = orderingSteps(instances, context);
  return {
    resources: [
      newEnough(
        fact(keepalivedVersion),
        systemPackage({ name: 'keepalived', program: 'keepalived', unit: 'keepalived', install: balancer.install }),
      ),
      iproute(balancer.install),
      ...firewallRules(instances, context),
      ...keepalivedPolicy(fact(hostSecurity), { needs, notify: [reload] }),
      ...dropIns(runsHaproxy ? balancer.service.unit : undefined),
      file({ path: DRAINED_FILE, content: drainedFile(state.drained), needs }),
      ...(check ? [file({ path: checkPath, content: `#!/bin/sh\n${HEADER}\n${check}`, mode: 0o755, needs })] : []),
      ...keptFile(instances),
      ...before,
      file({
        path: CONFIG,
        content: config,
        mode: 0o600,
        sensitive: SECRET_PATTERNS,
        configOf: 'keepalived',
        needs,
        provides: [PEERS_AGREE],
        notify: [reload],
      }),
      service({
        unit: 'keepalived',
        needs,
        releases: [LEAVERS_STOPPED],
        disruptive: hostsOf(vips).some((peer) => context.factOf(peer, vrrp)?.running),
        hitless: true,
      }),
      ...watchResources(context, tracks),
      ...repairSteps(context),
      ...after,
    ],
    validations: [
      {
        name: 'keepalived -t',
        script: `keepalived -t -f "$(staged_for_root ${CONFIG})"`,
        paths: [CONFIG],
        remedy: 'Correct what it names under vrrpIps or keepalived.raw. `provision render` writes the file.',
      },
      {
        name: 'finding the interfaces of the VIPs',
        script: `config=$(staged_for_root ${CONFIG})\n${shellScript('tasks/keepalived/shell/has-interfaces.sh')}`,
        paths: [CONFIG],
        remedy: 'Correct "interface" under vrrpIps, or set that interface up.',
      },
    ],
    warnings: [...membershipWarnings(context), ...networkWarnings(context)],
    notes: state.drained
      ? [`${node.name} is drained, and takes no VIP until \`provision traffic resume ${node.name}\``]
      : [],
  };
}

/** A rollback may change what peers must agree on, so it is ordered like any other change. */
export function restoreKeepalived(context: Context, files: Map<string, string>): Restoration {
  const { vips } = context.settings;
  if (!hostsOf(vips).includes(context.node)) return {};
  const earlier = parseInstances(files.get(CONFIG) ?? '');
  const instances = vips.flatMap((vip) =>
    earlier
      .filter((instance) => instance.addresses.includes(vip.ip))
      .map(({ password, peers, ...agreed }) => ({
        vip,
        parameters: { ...agreed, password, unicast: peers.length > 0, kept: {} },
      })),
  );
  return {
    kept: context.fact(vrrp).isOurs ? [DRAINED_FILE] : [],
    ...(instances.length > 0 && orderingSteps(instances, context)),
  };
}

export function drainedFile(isDrained: boolean): string {
  return isDrained ? '1\n' : '0\n';
}

function checkScriptOf(node: Node, { settings: { balancer }, cluster }: Context): string | undefined {
  if (balancer.nodes.includes(node))
    return withAdmin(balancer.service, shellScript('tasks/keepalived/shell/check-haproxy.sh'));
  if (!node.roles.includes('control-plane')) return undefined;
  const port = balancer.frontends.find(({ name }) => name === 'api')?.targetPort ?? cluster.endpoint?.port ?? API_PORT;
  return shellScript('tasks/keepalived/shell/check-api.sh', `https://${withPort(node.address, port)}/readyz`);
}

function dropIns(haproxyUnit: string | undefined): Resource[] {
  const dropIn = (unit: string, lines: string[]): Resource =>
    file({
      path: `/etc/systemd/system/${unit}.service.d/provision-vrrp.conf`,
      content: [HEADER, '[Service]', ...lines, ''].join('\n'),
      needs,
      notify: [reloadSystemd],
    });
  const mark = (value: number, then = ''): string => `-+/bin/sh -c 'echo ${value} >${HAPROXY_DOWN_FILE}${then}'`;
  // The VIP leaves before a stop and at once after a crash, where the check script would take seconds.
  const marks = [`ExecStartPost=${mark(0)}`, `ExecStop=${mark(1, '; sleep 0.2')}`, `ExecStopPost=${mark(1)}`];
  // A killed Keepalived leaves its addresses behind until it starts again.
  return [dropIn('keepalived', ['Restart=always']), ...(haproxyUnit ? [dropIn(haproxyUnit, marks)] : [])];
}

function keptFile(instances: Instance[]): Resource[] {
  const entries = instances.filter(({ parameters }) =>
    Object.values(parameters.kept).some((value) => value !== undefined),
  );
  if (entries.length === 0) return [];
  const vips = Object.fromEntries(entries.map(({ vip, parameters }) => [vip.ip, parameters.kept]));
  const content = `${JSON.stringify({ version: 1, vips }, undefined, 1)}\n`;
  return [file({ path: KEPT_FILE, content, mode: 0o600, sensitive: ['(?<="password": ).*'], needs })];
}

function firewallRules(instances: Instance[], { node, fact }: Context): Resource[] {
  const security = fact(hostSecurity);
  const used = [node.address, ...instances.map(({ vip }) => vip.ip)];
  if (security.firewall === 'firewalld') return firewallRule(security, 'VRRP', ['vrrp', '', ...used], needs);
  const routes = instances.flatMap(({ vip, parameters }) =>
    parameters.unicast
      ? peersOf(node, vip, parameters).map((peer) => `${peer} ${node.address}`)
      : [`any ${familyOf(vip.ip) === 4 ? '224.0.0.18' : 'ff02::12'}`],
  );
  return unique(routes).flatMap((route) => {
    const [from = '', to = ''] = route.split(' ');
    return firewallRule(security, `VRRP from ${from} to ${to}`, ['vrrp', to, from], needs);
  });
}
