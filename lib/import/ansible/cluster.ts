import { withPort } from '../../network.ts';
import { commented, defined, unlessEmpty } from '../print.ts';
import { proxySection } from '../proxy.ts';
import { apiOnlyBalancer } from '../sighup.ts';
import { orUnresolved, Unresolved, type Value } from '../value.ts';
import type { HostView } from './variables.ts';

const API_PORT = 6443;

/** Finds a variable that describes the whole cluster. */
export type Setting = (...names: string[]) => Value;

/** The first host that has a variable gives its value. */
export function settingAmong(hosts: HostView[], nothing: Value): Setting {
  return (...names) => {
    const [first = nothing, ...others] = hosts.map((host) => host.get(...names)).filter(({ exists }) => exists);
    others
      .find(({ data }) => JSON.stringify(data) !== JSON.stringify(first.data))
      ?.drop('It differs between hosts, and the inventory has one value for all.');
    return first;
  };
}

/** The balancer's port and the API servers'. In kubespray the first defaults to the second. */
function apiPortsOf(setting: Setting): { port: number; targetPort: number } {
  const targetPort = setting('kube_apiserver_port', 'SECURE_PORT').integer() ?? API_PORT;
  return { port: setting('loadbalancer_apiserver').at('port').integer() ?? targetPort, targetPort };
}

export function readCluster(setting: Setting, isKubespray: boolean): object | undefined {
  const ofKubespray = (name: string, range: string): string | undefined => {
    if (!isKubespray) return undefined;
    setting(name).note(`${name} is unknown, so kubespray's default ${range} is assumed`, 'Check it under "cluster".');
    return range;
  };
  const isDualStack = setting('ipv6_stack', 'enable_dual_stack_networks').flag();
  const missing = (name: string): undefined =>
    setting(name).note(`${name} is unknown, so the IPv6 range is left out`, 'Add it under "cluster".');
  const ranges = (fallback: string, name: string, ...others: string[]): string[] | undefined =>
    unlessEmpty([
      setting(name, ...others).text() ?? ofKubespray(name, fallback),
      isDualStack ? (setting(`${name}_ipv6`).text() ?? missing(`${name}_ipv6`)) : undefined,
    ]);
  const external = setting('loadbalancer_apiserver');
  const host = setting('apiserver_loadbalancer_domain_name').text() ?? external.at('address').text();
  if (host && !external.at('port').exists && !setting('kube_apiserver_port', 'SECURE_PORT').exists)
    external.noteAssumed(`the API has the port ${API_PORT}`);
  // kubespray's cluster_name is the DNS domain.
  const domain = (isKubespray ? setting('dns_domain', 'cluster_name') : setting('CLUSTER_DNS_DOMAIN'))
    .text()
    ?.replace(/\.$/, '');
  return defined({
    name: setting('kubernetes_cluster_name').text(),
    endpoint: host ? withPort(host, apiPortsOf(setting).port) : setting('kubernetes_control_plane_address').text(),
    dnsDomain: domain === 'cluster.local' ? undefined : domain,
    podCIDRs: ranges('10.233.64.0/18', 'kube_pods_subnet', 'kubernetes_pod_cidr', 'CLUSTER_CIDR'),
    serviceCIDRs: ranges('10.233.0.0/18', 'kube_service_addresses', 'kubernetes_svc_cidr', 'SERVICE_CIDR'),
  });
}

export function readBalancer(setting: Setting, isSighup: boolean): object | undefined {
  const { port, targetPort } = apiPortsOf(setting);
  const api = defined({
    port: port === API_PORT ? undefined : port,
    targetPort: targetPort === API_PORT ? undefined : targetPort,
  });
  if (isSighup) return apiOnlyBalancer({ api });
  const unlessTaken = (own: number): unknown =>
    port === own ? commented(false, `The API has port ${own}.`) : undefined;
  return api && { frontends: { api, http: unlessTaken(80), https: unlessTaken(443) } };
}

/** `names` are the hosts that kubespray would list in NO_PROXY. */
export function readProxy(setting: Setting, names: string[] | undefined): object | undefined {
  const variable = (name: string): Value => proxyVariable(setting, name);
  const replacement = variable('no_proxy');
  const proxy = proxySection({
    http: variable('http_proxy'),
    https: variable('https_proxy'),
    noProxy: [replacement, setting('additional_no_proxy')],
    direct: [
      setting('loadbalancer_apiserver').at('address').text(),
      setting('kube_vip_address').text(),
      ...((!replacement.exists && names) || []),
    ],
  });
  if (!proxy || !names) return proxy;
  return {
    ...proxy,
    scope: commented('runtime', 'Where kubespray put it. Delete "scope" and "consumers" for the whole node.'),
    consumers: setting('skip_http_proxy_on_os_packages').flag() ? undefined : { apt: true, dnf: true, zypper: true },
  };
}

/** A template that comes out empty for this host gives it none. One that cannot be filled in may well give it one. */
export function hasProxy(host: HostView): boolean {
  return ['http_proxy', 'https_proxy'].some((name) => {
    const value = proxyVariable(host.get, name);
    const url = orUnresolved(() => value.expand({ env: (variable) => variable, file: (path) => path }));
    return url instanceof Unresolved || Boolean(url?.trim());
  });
}

function proxyVariable(setting: Setting, name: string): Value {
  const [own, shared] = [setting(name), setting('proxy_env')];
  return own.exists || typeof shared.data === 'string' ? own : shared.at(name).or(shared.at(name.toUpperCase()));
}
