import { remember, unique } from '../../collections.ts';
import type { Role } from '../../inventory/schema.ts';
import { canonicalCidr, isCidr } from '../../network.ts';
import { type ImportedNode, labelsOf, nodeSections } from '../nodes.ts';
import { type Draft, unlessEmpty } from '../print.ts';
import { proxySection } from '../proxy.ts';
import { apiOnlyBalancer, furyctlVip } from '../sighup.ts';
import type { Value } from '../value.ts';

type Machine = ImportedNode & { interfaces: string[]; memberIp?: string };

const VIP_DEFAULTS = { routerId: 51, interface: 'eth0' };

export function convertImmutable(top: Value): Draft {
  const [infrastructure, kubernetes] = [top.at('spec.infrastructure'), top.at('spec.kubernetes')];
  const login = infrastructure.at('ssh');
  const ssh = {
    user: login.at('username').text(),
    identityFile: login.at('privateKeyPath').or(login.at('keyPath')).localPath(),
  };
  const machines = new Map<string, Machine>();
  const machineAt = (place: Value): Machine | undefined => {
    const name = place.at('hostname').text();
    if (name === undefined) return place.at('hostname').fail('missing; expected a host name');
    return remember(machines, name, () => ({ place, name, roles: [], ssh: { ...ssh, host: name }, interfaces: [] }));
  };
  for (const entry of infrastructure.itemsAt('nodes')) {
    const cards = entry.at('network.ethernets').entries();
    const addresses = cards.flatMap(([, card]) => card.itemsAt('addresses')).flatMap((item) => item.text() ?? []);
    const machine = machineAt(entry);
    if (machine) machine.interfaces = addresses;
    for (const [, card] of cards) card.leaveUnread();
    entry.leave('arch', 'macAddress', 'storage', 'kernelArguments', 'kernelParameters', 'systemd', 'passwd');
  }
  const add = (members: Value, role: Role, labels?: Record<string, string>): Machine[] =>
    members.items().flatMap((member) => {
      const machine = machineAt(member);
      if (!machine) return [];
      machine.roles.push(role);
      machine.memberIp = member.at('ip').text() ?? machine.memberIp;
      if (labels) machine.labels = { ...machine.labels, ...labels };
      return machine;
    });
  const balancers = infrastructure.at('loadBalancers');
  const balancerNodes = add(balancers.at('members'), 'balancer');
  const controlPlane = kubernetes.at('controlPlane');
  const controlPlaneNodes = add(controlPlane.at('members'), 'control-plane', labelsOf(controlPlane.at('labels')));
  add(kubernetes.at('etcd.members'), 'etcd');
  for (const group of kubernetes.itemsAt('nodeGroups')) add(group.at('nodes'), 'worker', labelsOf(group.at('labels')));
  const networks = [...machines.values()].flatMap(chooseAddress);

  const draft = {
    cluster: {
      name: top.at('metadata.name').text(),
      endpoint: controlPlane.at('address').text(),
      nodeCIDRs: unlessEmpty(unique(networks)),
      podCIDRs: unlessEmpty([kubernetes.at('networking.podCIDR').text()]),
      serviceCIDRs: unlessEmpty([kubernetes.at('networking.serviceCIDR').text()]),
    },
    ...nodeSections([...machines.values()], infrastructure.at('nodes')),
    proxy: proxySection({
      http: infrastructure.at('proxy.http'),
      https: infrastructure.at('proxy.https'),
      noProxy: [infrastructure.at('proxy.noProxy')],
      keepsExceptionsAlone: true,
      // Nodes report to the PXE server with curl.
      direct: infrastructure.at('proxy').exists ? [hostOf(infrastructure.at('ipxeServer.url').text())] : [],
    }),
    vrrpIps: unlessEmpty([
      furyctlVip(balancers.at('keepalived'), balancerNodes, VIP_DEFAULTS),
      furyctlVip(controlPlane.at('keepalived'), controlPlaneNodes, VIP_DEFAULTS),
    ]),
    loadBalancer: balancerNodes.length > 0 ? readBalancer(balancers) : undefined,
  };
  kubernetes
    .at('advanced.containerd.registryConfigs')
    .drop('It stays with furyctl. For mirrors that provision manages, see registryMirrors.');
  for (const group of [controlPlane, ...kubernetes.itemsAt('nodeGroups')])
    group.leave('name', 'taints', 'annotations', 'kubeletConfiguration');
  kubernetes.leave('version', 'pkiPath', 'advanced');
  infrastructure.leave('ipxeServer', 'ssh.publicKeyPath');
  return draft;
}

/** Sets the machine's address, and gives its network. furyctl itself goes by the interfaces, not by a member's `ip`. */
function chooseAddress(machine: Machine): string[] {
  const { interfaces, memberIp } = machine;
  const matching = interfaces.find((cidr) => cidr.split('/')[0] === memberIp);
  const chosen = matching ?? interfaces[0];
  machine.address = chosen?.split('/')[0] ?? memberIp;
  if (!matching && chosen && (interfaces.length > 1 || memberIp))
    machine.place.note(
      `${machine.name} has several addresses, and ${machine.address} was taken`,
      'Check that other nodes reach it there.',
    );
  return chosen && isCidr(chosen) ? [canonicalCidr(chosen)] : [];
}

function readBalancer(balancers: Value): object {
  const config = balancers.at('haproxy.configuration').text();
  balancers.note(
    'on Immutable nodes HAProxy runs in a container, and no package can be installed',
    'Describe its unit, socket and check command under loadBalancer.service. The metrics on port 8405 need loadBalancer.stats.',
  );
  return { ...(config ? { config: `${config}\n` } : apiOnlyBalancer()), install: false };
}

function hostOf(url: string | undefined): string | undefined {
  const whole = url?.includes('://') ? url : `http://${url}`;
  return url && URL.canParse(whole) ? new URL(whole).hostname.replaceAll(/[[\]]/g, '') : undefined;
}
