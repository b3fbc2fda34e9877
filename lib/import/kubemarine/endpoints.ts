import { isRecord } from '../../document/shape.ts';
import { commented } from '../print.ts';
import type { Value } from '../value.ts';

/** Kubemarine's `control_plain`. `endpoint` is the name by which its nodes know the API, and so stays theirs. */
export function readEndpoints(top: Value, endpoint: string | undefined): object {
  const vips = top.itemsAt('vrrp_ips').filter(({ data }) => isRecord(data));
  const floating = vips.filter((vip) => vip.at('floating_ip').exists);
  const bound = floating.filter((vip) => vip.at('params').at('maintenance-type').text() !== 'not bind');
  const [markedVips = [], markedNodes = []] = [vips, top.itemsAt('nodes')].map((entries) =>
    entries.filter((entry) => entry.at('control_endpoint').flag()),
  );
  const vip = bound.findLast((entry) => markedVips.includes(entry)) ?? bound[0];
  const [given, published] = [top.at('control_plain.external').text(), top.at('public_cluster_ip')];
  // This is its default, which people copy.
  const isDefault = /^\{\{\s*control_plain\W+external\W*\}\}$/.test(String(published.data));
  published.pass();
  const external =
    (isDefault ? undefined : published.text()) ??
    given ??
    (vip?.at('floating_ip') ?? markedNodes.at(-1)?.at('address'))?.text();
  if (given !== undefined && given !== external)
    top.at('control_plain.external').drop('public_cluster_ip became cluster.externalEndpoint.');
  for (const address of floating.map((entry) => entry.at('floating_ip')))
    if (address.text() !== external)
      address.drop('Keepalived never held it: it is an address that the network maps to this one.');
  const internal = top.at('control_plain.internal').text() ?? markedVips.at(-1)?.at('ip').text();
  return {
    endpoint:
      internal && endpoint
        ? commented(
            endpoint,
            `On the nodes, Kubemarine's /etc/hosts points the cluster's name at ${internal.replaceAll(/\p{Cc}/gu, ' ')}.`,
          )
        : (endpoint ?? internal),
    externalEndpoint: external,
  };
}
