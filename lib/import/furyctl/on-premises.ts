import { remember } from '../../collections.ts';
import type { Role } from '../../inventory/schema.ts';
import { type ImportedNode, labelsOf, nodeSections } from '../nodes.ts';
import { commented, type Draft, unlessEmpty } from '../print.ts';
import { proxySection } from '../proxy.ts';
import { secretOf } from '../secrets.ts';
import { apiOnlyBalancer, furyctlVip } from '../sighup.ts';
import type { Value } from '../value.ts';

export function convertOnPremises(top: Value): Draft {
  const spec = top.at('spec.kubernetes');
  const balancers = spec.at('loadBalancers');
  const hasBalancers = balancers.at('enabled').flag() === true;
  if (!hasBalancers) balancers.leaveUnread();
  const ssh = {
    user: spec.at('ssh.username').text(),
    identityFile: spec.at('ssh.keyPath').or(spec.at('ssh.privateKeyPath')).localPath(),
  };
  const nodes = new Map<string, ImportedNode>();
  const add = (group: Value, role: Role): ImportedNode[] => {
    if (role !== 'balancer') group.leave('name', 'taints', 'annotations', 'kubeletConfiguration', 'kernelParameters');
    const labels = labelsOf(group.at('labels'));
    return group.itemsAt('hosts').flatMap((host) => {
      const address = host.at('ip').text();
      const name = host.at('name').text() ?? address ?? host.at('name').fail('missing; expected a name');
      if (name === undefined) return [];
      host.leave('dnsZone');
      const node = remember(nodes, address ?? name, () => ({ place: host, name, address, roles: [], ssh }));
      if (node.name !== name) host.at('name').drop(`${node.name} has the same address, so they became one node.`);
      node.roles.push(role);
      if (labels) node.labels = { ...node.labels, ...labels };
      return node;
    });
  };
  const balancerNodes = hasBalancers ? add(balancers, 'balancer') : [];
  add(spec.at('masters'), 'control-plane');
  add(spec.at('etcd'), 'etcd');
  for (const group of spec.itemsAt('nodes')) add(group, 'worker');

  const proxy = proxySection({
    http: spec.at('proxy.http'),
    https: spec.at('proxy.https'),
    noProxy: [spec.at('proxy.noProxy')],
    keepsExceptionsAlone: true,
  });
  const draft = {
    cluster: {
      name: top.at('metadata.name').text(),
      endpoint: spec.at('controlPlaneAddress').text(),
      podCIDRs: unlessEmpty([spec.at('podCidr').text()]),
      serviceCIDRs: unlessEmpty([spec.at('svcCidr').text()]),
    },
    ...nodeSections([...nodes.values()], spec),
    proxy: proxy && {
      ...proxy,
      scope: commented('runtime', 'furyctl gave it to containerd only. Delete this line for the whole node.'),
    },
    vrrpIps: hasBalancers ? unlessEmpty([furyctlVip(balancers.at('keepalived'), balancerNodes)]) : undefined,
    loadBalancer: balancerNodes.length > 0 ? readBalancer(balancers) : undefined,
  };
  spec
    .at('advanced.containerd.registryConfigs')
    .drop('It stays with furyctl. For mirrors that provision manages, see registryMirrors.');
  spec.at('advancedAnsible.config').drop('If logging in needs any of it, see docs/ssh.md.');
  spec.leave('pkiFolder', 'dnsZone', 'advanced', 'advancedAnsible');
  return draft;
}

function readBalancer(balancers: Value): object {
  const password = secretOf(balancers.at('stats.password'), 'HAPROXY_STATS_PASSWORD');
  const username = balancers.at('stats.username').text();
  if (password === undefined)
    balancers.at('stats.username').drop('Without a password, the stats page is served on loopback only.');
  const additional = balancers.at('additionalConfig');
  const sections = additional.text();
  if (sections === undefined && additional.exists)
    additional.note(
      'whatever it serves, such as ingress traffic, would stop',
      'Put it under loadBalancer.raw.sections before you apply.',
    );
  balancers.note(
    'the stats page moves from /stats to /, and the metrics from port 8405 to /metrics beside it',
    'Point Prometheus there.',
  );
  return {
    ...apiOnlyBalancer({ hasOwnSections: additional.exists }),
    maxconn: 20_480,
    stats: password === undefined ? { port: 1936 } : { port: 1936, listen: 'all', username, password },
    raw: sections && { sections: `${sections}\n` },
  };
}
