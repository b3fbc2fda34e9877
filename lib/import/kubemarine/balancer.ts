import type { ImportedNode } from '../nodes.ts';
import { commented } from '../print.ts';
import type { Value } from '../value.ts';

const TIMEOUTS = {
  connect: ['timeout_connect', '10s'],
  client: ['timeout_client', '1m'],
  server: ['timeout_server', '1m'],
  tunnel: ['timeout_tunnel', '60m'],
  clientFin: ['timeout_client_fin', '1m'],
} as const;

/** Spells out Kubemarine's defaults, which differ from provision's. */
export function readBalancer(top: Value, nodes: ImportedNode[]): object | undefined {
  const settings = top.at('services.loadbalancer');
  if (!nodes.some(({ roles }) => roles.includes('balancer'))) {
    settings.drop('No node has the role balancer.');
    return undefined;
  }
  const haproxy = settings.at('haproxy');
  haproxy.leave('keep_configs_updated', 'maintenance_mode');
  haproxy.at('mntc_config_location').drop('`provision maintenance on` needs no second file.');
  settings.leave('keepalived.keep_configs_updated');
  for (const key of ['config', 'config_file'])
    settings.at(`keepalived.${key}`).drop('keepalived.conf is always generated: compare it in the plan.');

  const config = haproxy.at('config').text();
  if (config !== undefined) return { config: `${config}\n` };
  haproxy
    .at('config_file')
    .drop('It is a Jinja template. Name the finished file in loadBalancer.configFile, or use loadBalancer.raw.');

  const hasNginx = top.at('plugins.nginx-ingress-controller.install').flag() ?? true;
  const isEnvoy = (settings.at('target_backend').text() ?? (hasNginx ? 'nginx' : 'envoy')) === 'envoy';
  const ports = settings.at('target_ports');
  const ingress = (scheme: string, port: number): object => ({
    targetPort: ports.at(isEnvoy ? `envoy_${scheme}` : scheme).integerOr((isEnvoy ? 21_000 : 20_000) + port),
    proxyProtocol: 'v1',
    algorithm: 'source',
  });
  ports.leave(...(isEnvoy ? ['http', 'https'] : ['envoy_http', 'envoy_https']));
  settings.noteAssumed('the ingress controller expects the PROXY protocol, as since Kubemarine 0.20');
  const perFrontend = haproxy.at('defaults.maxconn').integer();
  return {
    frontends: {
      api: commented(
        { check: 'tcp' },
        "Kubemarine's check. Without it /readyz is asked, which needs anonymous access.",
      ),
      http: commented(
        ingress('http', 80),
        'As in Kubemarine 0.20 and later. For an older cluster, compare ports and send-proxy in the plan.',
      ),
      https: ingress('https', 443),
    },
    maxconn: haproxy.at('global.maxconn').integerOr(10_000),
    timeouts: Object.fromEntries(
      Object.entries(TIMEOUTS).map(([name, [key, fallback]]) => [
        name,
        // HAProxy takes a bare number for milliseconds.
        haproxy.at(`defaults.${key}`).textOr(fallback).replace(/^\d+$/, '$&ms'),
      ]),
    ),
    raw: perFrontend === undefined ? undefined : { defaults: [`maxconn ${perFrontend}`] },
  };
}
