import { unique } from '../../collections.ts';
import { isRecord } from '../../document/shape.ts';
import { familyOf } from '../../network.ts';
import { nodeSections } from '../nodes.ts';
import type { Draft } from '../print.ts';
import type { Source } from '../source.ts';
import { templates } from '../templates.ts';
import { openDocument, type Value } from '../value.ts';
import { readBalancer } from './balancer.ts';
import { readEndpoints } from './endpoints.ts';
import { readIngress } from './ingress.ts';
import { readNodes } from './nodes.ts';
import { readVips } from './vips.ts';

export const handover = `Kubemarine rewrites haproxy.cfg and keepalived.conf unless its cluster.yaml says:
  services:
    loadbalancer:
      haproxy: { keep_configs_updated: false }
      keepalived: { keep_configs_updated: false }
If you select the maintenance configuration with a drop-in for haproxy.service, delete that drop-in.`;

export function convert(source: Source): Draft {
  const [document] = source.documents;
  const top: Value = openDocument(
    source,
    document,
    templates((name) => top.child(name).data),
  );
  const nodes = readNodes(top);
  const name = top.at('cluster_name').text();
  const kubeadm = top.at('services.kubeadm');
  const isIpv6 = familyOf(nodes[0]?.address ?? '') === 6;
  const ranges = (key: string, fallback: string): string[] =>
    unique(
      kubeadm
        .at(`networking.${key}`)
        .textOr(fallback)
        .split(/[\s,]+/),
    );
  const draft = {
    cluster: {
      name,
      ...readEndpoints(
        top,
        kubeadm.at('controlPlaneEndpoint').text() ??
          (name && kubeadm.at('controlPlaneEndpoint').assume(`${name}:6443`)),
      ),
      dnsDomain: kubeadm.at('networking.dnsDomain').text(),
      podCIDRs: ranges('podSubnet', isIpv6 ? 'fd02::/48' : '10.128.0.0/14'),
      serviceCIDRs: ranges('serviceSubnet', isIpv6 ? 'fd03::/112' : '172.30.0.0/16'),
    },
    ...nodeSections(nodes, top.at('nodes')),
    vrrpIps: readVips(top.at('vrrp_ips'), nodes),
    loadBalancer: readBalancer(top, nodes),
    ingress: readIngress(top.at('plugins.nginx-ingress-controller')),
  };
  for (const key of ['registry', 'services.cri.containerdConfig', 'services.cri.containerdRegistriesConfig'])
    top.at(key).drop('It stays with Kubemarine. For mirrors that provision manages, see registryMirrors.');
  top.at('patches').drop('Patches are not applied: compare the result with them.');
  const associations = top.at('services.packages.associations');
  for (const holder of [associations, ...associations.entries().map(([, family]) => family)])
    for (const key of isRecord(holder.data) ? ['haproxy', 'keepalived'] : [])
      holder
        .at(key)
        .drop("The distribution's packages are used. For others, see loadBalancer.install and loadBalancer.service.");
  top.at('services.loadbalancer').dropUnread();
  // They are filled in where they are used.
  top.pass('values');
  top.leave('globals', 'rbac', 'plugins', 'plugin_defaults', 'procedure_history', 'services');
  top.dropUnread();
  return draft;
}
