import { groupBy, unique } from '../collections.ts';
import { hasApiGroup } from '../inventory/formats.ts';
import type { Role } from '../inventory/schema.ts';
import { withPort } from '../network.ts';
import { suggest } from '../suggest.ts';
import { type ImportedNode, JUMP_KEY_REMEDY, jumpOf, nodeSections, peerAddress } from './nodes.ts';
import { type Draft, unlessEmpty } from './print.ts';
import { proxySection } from './proxy.ts';
import type { Source } from './source.ts';
import { type Expand, openDocument, Unresolved, type Value } from './value.ts';

export const handover = `k0sctl writes each host's "environment" to /etc/environment and to the k0s service whenever it runs.
Delete the proxy variables from k0sctl.yaml. It leaves what it wrote before, so look for the old values in the plan.`;

const ROLES = new Map<string, Role[]>([
  ['controller', ['control-plane']],
  ['controller+worker', ['control-plane', 'worker']],
  ['single', ['control-plane', 'worker']],
  ['worker', ['worker']],
]);
const VARIABLES = ['http_proxy', 'https_proxy', 'no_proxy'];
// They concern the installation of k0s.
const OF_NO_CONCERN =
  'uploadBinary k0sBinaryPath k0sDownloadURL k0sInstallPath useExistingK0s os files hooks installFlags dataDir kubeletRootDir noTaints reset'.split(
    ' ',
  );

const envsubst: Expand = (typed, outside) =>
  typed.replaceAll(
    /\$(?:\$|([A-Za-z_]\w*)|\{(\w+)(?::?[-=]([^{}$]*))?\}|\{)/g,
    (all, bare?: string, braced?: string, fallback?: string) => {
      if (all === '${') throw new Unresolved('it is an expression of envsubst');
      return all === '$$' ? '$' : outside.env(bare ?? braced ?? '', fallback);
    },
  );

export function convert(source: Source): Draft {
  const open = (group: string): Value =>
    openDocument(
      source,
      source.documents.find(({ value }) => hasApiGroup(value, group)),
      envsubst,
    );
  const top = open('k0sctl.k0sproject.io');
  const second = open('k0s.k0sproject.io');
  const k0s = top.at('spec.k0s.config.spec').or(second.at('spec'));
  const counts = new Map<string, number>();
  const hosts = top.at('spec.hosts');
  const nodes = hosts.items().flatMap((host) => readHost(host, counts));
  // Hosts behind one address differ by their SSH port, and have other addresses among themselves.
  for (const same of groupBy(nodes, ({ address }) => address).values()) {
    if (same.length > 1) for (const node of same) node.address = undefined;
  }
  const proxy = readProxy(nodes, k0s);
  const address = k0s.at('api.externalAddress').text();
  const network = k0s.at('network');
  const ranges = (key: string, fallback: string): string[] | undefined =>
    unlessEmpty([
      network.at(key).textOr(fallback),
      network.at('dualStack.enabled').flag() ? network.at(`dualStack.IPv6${key}`).text() : undefined,
    ]);
  network.at('controlPlaneLoadBalancing').drop('k0s runs this Keepalived itself, so it stays there.');
  const draft = {
    cluster: {
      name: top.at('metadata.name').text(),
      endpoint: address && withPort(address, k0s.at('api.port').integerOr(6443)),
      dnsDomain: network.at('clusterDomain').text(),
      podCIDRs: ranges('podCIDR', '10.244.0.0/16'),
      serviceCIDRs: ranges('serviceCIDR', '10.96.0.0/12'),
    },
    ...nodeSections(nodes, hosts),
    proxy,
  };
  for (const document of [top, second, top.at('spec.k0s.config')]) document.pass('apiVersion', 'kind');
  second.leaveUnread();
  top.leave('metadata', 'spec.k0s', 'spec.options');
  top.dropUnread();
  return draft;
}

function readHost(host: Value, counts: Map<string, number>): ImportedNode[] {
  if (host.at('winRM').exists) {
    host.drop('Windows nodes are not supported.');
    return [];
  }
  const role = host.at('role').text()?.toLowerCase() ?? '';
  if (!ROLES.has(role))
    host.at('role').fail(`expected one of ${[...ROLES.keys()].join(', ')}`, suggest(role, [...ROLES.keys()]));
  const kind = role === 'worker' ? role : 'controller';
  counts.set(kind, (counts.get(kind) ?? 0) + 1);
  for (const upload of host.itemsAt('files').filter((file) => /\.(crt|pem|cer)"/.test(JSON.stringify(file.data))))
    upload.drop('If this is a CA that the nodes must trust, list it under caCertificates.');
  host.leave(...OF_NO_CONCERN);
  host.at('localhost').drop('Nodes are always reached over SSH.');
  const login = host.at('ssh').or(host.at('openSSH'));
  const bastion = login.at('bastion');
  bastion.at('keyPath').drop(JUMP_KEY_REMEDY);
  for (const key of ['configPath', 'options']) login.at(key).drop('Put these settings in ~/.ssh/config.');
  const target = login.at('address').text();
  return [
    {
      place: host,
      name:
        host.at('hostname').text() ??
        host.assume(`${kind}-${counts.get(kind)}`, 'hosts without a hostname are named after their role, and numbered'),
      address: addressOf(host, target),
      roles: ROLES.get(role) ?? [],
      ssh: {
        user:
          login.at('user').exists || !host.at('ssh').exists ? login.at('user').text() : login.at('user').assume('root'),
        port: login.at('port').integer(),
        identityFile: login.at('keyPath').localPath(),
        jump: bastion.exists
          ? jumpOf(bastion.at('user').textOr('root'), bastion.at('address').text(), bastion.at('port').integer())
          : undefined,
        host: target,
      },
    },
  ];
}

/** k0sctl asks the host for the address of its privateInterface, which need not be the one that SSH reaches. */
function addressOf(host: Value, target: string | undefined): string | undefined {
  const card = host.at('privateInterface');
  const [address, device] = [host.at('privateAddress').text(), card.text()];
  if (address !== undefined) return address;
  if (device === undefined) {
    const reached = peerAddress(target);
    return reached && host.assume(reached, 'hosts without a privateAddress reach each other at their SSH address');
  }
  return card.note(
    `only the host knows its address on ${device}`,
    `As the node's "address", fill in the one that \`ip -brief address show ${device}\` prints there.`,
  );
}

/** k0sctl has no proxy setting, only each host's variables. */
function readProxy(nodes: ImportedNode[], k0s: Value): object | undefined {
  const settings = nodes.map((node) => {
    const environment = node.place.at('environment');
    const values = VARIABLES.map((name) => environment.child(name.toUpperCase()).or(environment.child(name)));
    return { node, values, hasProxy: values.slice(0, 2).some(({ exists }) => exists) };
  });
  const [http, https, noProxy] = settings.find(({ hasProxy }) => hasProxy)?.values ?? [];
  if (!http || !https || !noProxy) return undefined;
  const vips = k0s
    .itemsAt('network.controlPlaneLoadBalancing.keepalived.vrrpInstances')
    .flatMap((instance) => instance.itemsAt('virtualIPs'));
  const lists = settings.flatMap(({ values }) => values.slice(2));
  const proxy = proxySection({ http, https, noProxy: lists, direct: vips.map((vip) => vip.text()?.split('/')[0]) });
  if (unique(settings.flatMap(({ values, hasProxy }) => (hasProxy ? [values[2]?.data] : []))).length > 1)
    noProxy.note('the hosts have different lists, and all get the entries of all');
  for (const { node, values, hasProxy } of settings) {
    if (proxy && !hasProxy) node.proxy = false;
    for (const [index, first] of [http, https].entries()) {
      if (values[index]?.data === first.data) values[index]?.pass();
      else values[index]?.drop('All nodes share one proxy: that of the first host.');
    }
  }
  return proxy;
}
