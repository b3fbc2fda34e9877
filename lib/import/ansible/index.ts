import { dirname, join } from 'node:path';
import { unique } from '../../collections.ts';
import { isRecord } from '../../document/shape.ts';
import { readSource } from '../../document/text-file.ts';
import { isAnsibleIni } from '../../inventory/formats.ts';
import type { Role } from '../../inventory/schema.ts';
import { type ImportedNode, JUMP_KEY_REMEDY, jumpOf, labelsOf, nodeSections, peerAddress } from '../nodes.ts';
import { type Draft, defined, unlessEmpty } from '../print.ts';
import { sighupVip } from '../sighup.ts';
import type { Source } from '../source.ts';
import { openDocument, type Value } from '../value.ts';
import { carryVariables } from './carry.ts';
import { hasProxy, readBalancer, readCluster, readProxy, type Setting, settingAmong } from './cluster.ts';
import { openYaml } from './documents.ts';
import { readIni } from './ini.ts';
import { loginOf } from './login.ts';
import { Model } from './model.ts';
import { type HostView, KUBESPRAY_GROUP, viewsOf } from './variables.ts';
import { VarsFolder } from './vars-folders.ts';
import { readYaml } from './yaml.ts';

export const handover = `Take the roles that write proxy settings, haproxy.cfg or keepalived.conf out of your playbooks.
kubespray needs http_proxy for its own downloads, and then rewrites the runtime's http-proxy.conf: set
skip_http_proxy_on_os_packages to true, and run \`provision apply\` after each of its runs.`;

const GROUPS: [Role, RegExp][] = [
  ['control-plane', /^((kube|k8s|k3s|rke2)_)?(control_?planes?|masters?|controllers?)$|^((k3s|rke2)_servers?|server)$/],
  ['worker', /^((kube|k8s|k3s|rke2)_)?(workers?|agents?)$|^(kube|k8s)_nodes?$/],
  ['balancer', /^(haproxy|lbs?|(load_?)?balancers?)$/],
  ['etcd', /^etcd$/],
];
const OF_KUBEASZ = ['SERVICE_CIDR', 'CLUSTER_CIDR', 'CLUSTER_NETWORK', 'CONTAINER_RUNTIME', 'SECURE_PORT'];
const UNREMARKABLE = /^(all|ungrouped|k8s_cluster|nodes?)$/;
/** Variables that concern provision's subjects, and have no key in the inventory. */
const LEFT_BEHIND: [RegExp, string][] = [
  [/^(Ansible|ANSIBLE)_/, 'Ansible ignores it too: its variables are in lower case.'],
  [
    /^ansible_(?!(ssh_)?(host|user|port|pass|password|private_key_file)$|ssh_(common_|extra_)?args$|become($|_method|_pass)|sudo_pass|connection|group_priority|.*(interpreter|pipelining))/,
    'If logging in needs it, see docs/ssh.md.',
  ],
  [/^EX_APISERVER_VIP$/, 'Give these hosts the role balancer, and list the address under vrrpIps.'],
  [/^https_proxy_cert_file$/, 'List a local copy of it under caCertificates.'],
  [/^kube_vip_(enabled|address)$/, 'kube-vip runs in the cluster, and stays there.'],
  [
    /^(containerd_registries_mirrors|containerd_registry_configs)$/,
    'For mirrors that provision manages, see registryMirrors.',
  ],
  [
    /^(haproxy|keepalived)_(?!(cluster|ip|interface|virtual_router_id|passphrase)$)/,
    'See loadBalancer and vrrpIps in docs/inventory.md.',
  ],
];

export function convert(source: Source): Draft {
  const top = openDocument(source, undefined);
  const model = readModel(source);
  const beside = (name: string): VarsFolder =>
    new VarsFolder(source, join(source.folder?.path ?? dirname(source.file), name));
  const folders = { groups: beside('group_vars'), hosts: beside('host_vars') };
  const all = viewsOf(model, folders);
  const isBastion = (host: HostView): boolean =>
    (host.name === 'bastion' || host.groups.includes('bastion')) && rolesOf(host).length === 0;
  const hosts = all.filter((host) => !isBastion(host));
  const jump = readBastions(all.filter(isBastion));
  const nodeOf = new Map(hosts.map((host) => [host, readNode(host, jump)]));
  const nodes = [...nodeOf.values()];
  const setting = settingAmong(hosts, top.nothing());
  // kubeasz has the same groups, and names its variables in capitals.
  const isKubeasz = hosts.some((host) => host.groups.includes('ex_lb') || host.get(...OF_KUBEASZ).exists);
  const isKubespray =
    !isKubeasz && hosts.some(({ groups }) => groups.some((name) => /^kube_(control_plane|master|node)$/.test(name)));
  const balancers = nodes.filter(({ roles }) => roles.includes('balancer'));
  const isSighup = setting('kubernetes_control_plane_address').exists;
  const withoutWorkers = setting('no_proxy_exclude_workers').flag();
  const direct = nodes.filter(({ roles }) => roles.some((role) => role !== 'worker' || !withoutWorkers));

  for (const name of unique(hosts.flatMap((host) => host.names()))) {
    const [, remedy] = LEFT_BEHIND.find(([pattern]) => pattern.test(name)) ?? [];
    if (remedy && String(setting(name).data).toLowerCase() !== 'false')
      setting(name).drop(`${remedy} Playbooks still get the variable.`);
  }
  balancers[0]?.place.note(
    `an Ansible inventory does not say what HAProxy serves, so the balancers get ${isSighup ? 'only the API' : 'the default frontends'}`,
    'Compare haproxy.cfg in the plan.',
  );
  const proxy = readProxy(setting, isKubespray ? direct.map(({ name }) => name) : undefined);
  if (proxy && isKubespray)
    top.noteAssumed("the groups are kubespray's, so the proxy goes only where kubespray puts it");
  const unproxied = proxy ? hosts.map((host) => !hasProxy(host)) : [];
  for (const [index, node] of nodes.entries()) if (unproxied[index]) node.proxy = false;
  const cluster = readCluster(setting, isKubespray);
  const vrrpIps = readVips(setting, balancers);
  const loadBalancer = balancers.length > 0 ? readBalancer(setting, isSighup) : undefined;
  if (isKubespray && !model.has(KUBESPRAY_GROUP) && folders.groups.of(KUBESPRAY_GROUP).size > 0)
    model
      .group(KUBESPRAY_GROUP, top)
      .place?.note(
        `the group ${KUBESPRAY_GROUP} has variables but no hosts, since kubespray's playbooks fill it`,
        'For your nodes to get these variables, give it "hosts: [kube_control_plane, kube_node]".',
      );
  const variables = carryVariables(model, folders, nodeOf);
  for (const folder of Object.values(folders)) folder.noteUnread();
  return { cluster, ...nodeSections(nodes, top), proxy, vrrpIps, loadBalancer, ...variables };
}

function readModel(source: Source): Model {
  const model = new Model();
  source.notes.push(...(source.folder?.notes ?? []));
  for (const file of source.folder?.files ?? [source.file]) {
    const text = file === source.file ? source.text : readSource(file);
    if (isAnsibleIni(text)) readIni({ ...source, file, text }, model);
    else readYaml(openYaml(source, file, text), model);
  }
  return model;
}

/** A bastion is no node. The first becomes the jump host of all. */
function readBastions([first, ...others]: HostView[]): string | undefined {
  if (!first) return undefined;
  for (const { name, place } of others)
    place.note(
      `not carried over: ${name}, since all nodes are reached through ${first.name}`,
      'Set ssh.jump on its nodes.',
    );
  const { user, host, port, identityFile, password, jump } = loginOf(first);
  if (identityFile ?? password ?? jump)
    first.place.note("not carried over: the jump host's key, password or own jump host", JUMP_KEY_REMEDY);
  return first.place.assume(jumpOf(user, host, port) ?? first.name, `${first.name} is a jump host, and no node`);
}

function rolesOf({ groups }: HostView): Role[] {
  const roles = GROUPS.filter(([, pattern]) => groups.some((name) => pattern.test(name))).map(([role]) => role);
  // "nodes" means the workers in some inventories, and all machines in others.
  return roles.length === 0 && groups.some((name) => /^nodes?$/.test(name)) ? ['worker'] : roles;
}

function readNode(host: HostView, jump: string | undefined): ImportedNode {
  const ssh = { jump, ...loginOf(host) };
  const roles = rolesOf(host);
  if (roles.length === 0)
    host.place.note(
      'no group of this host tells its role',
      'Add "roles" if it is a control plane, a worker or a balancer.',
    );
  for (const role of roles) {
    const group = host.groups.find((name) => GROUPS.some(([own, pattern]) => own === role && pattern.test(name)));
    if (group !== role.replace('-', '_'))
      host.place.noteAssumed(`the group ${group ?? 'nodes'} means the role ${role}`);
  }
  const others = host.groups.filter(
    (name) => !UNREMARKABLE.test(name) && !GROUPS.some(([, pattern]) => pattern.test(name)),
  );
  const labels = host.get('node_labels');
  if (labels.exists && !isRecord(labels.data))
    labels.note('these became no labels, since they are no plain mapping', 'Write them under "labels".');
  if (host.name.includes(':'))
    host.place.noteAssumed('a host that is named by an IPv6 address gets "-" for ":" in its name');
  return {
    place: host.place,
    // An IPv6 address is no name.
    name: host.name.replaceAll(':', '-'),
    address: host.get('access_ip', 'ip', 'access_ip6', 'ip6').text() ?? peerAddress(ssh.host) ?? peerAddress(host.name),
    roles,
    labels: defined({
      ...Object.fromEntries(others.map((name) => [name, 'true'])),
      ...(isRecord(labels.data) && labelsOf(labels)),
    }),
    ssh,
  };
}

function readVips(setting: Setting, balancers: ImportedNode[]): object[] | undefined {
  if (!setting('keepalived_ip').exists || setting('keepalived_cluster').flag() === false) return undefined;
  const variable = (key: string): Value => setting(`keepalived_${key.replaceAll(/[A-Z]/g, '_$&').toLowerCase()}`);
  return unlessEmpty([sighupVip(variable, balancers)]);
}
