import { parse } from 'yaml';
import {
  type Finding,
  mapProbe,
  type NodeContext,
  type Probe,
  probe,
  readFile,
  shellScript,
  type Topology,
  unique,
} from '../../lib/task-api.ts';
import { unitsOf } from './consumers.ts';
import { bypassOf, GO } from './dialects.ts';
import { checkLogin, checkUrl } from './fetch-checks.ts';
import { ENVIRONMENT_FILE, variablesOf } from './formats.ts';
import { splitEntries } from './no-proxy.ts';
import { type Proxy, type ProxyValues, valuesOf } from './settings.ts';

const MANIFESTS = '/etc/kubernetes/manifests';
const APPLY = 'Run `provision task proxy`.';

export function proxyChecks(context: NodeContext<Proxy>): Probe<Finding[]>[] {
  const { settings: proxy, node } = context;
  const consumers = proxy.consumersOf(node);
  if (consumers.size === 0) return [];
  const values = valuesOf(proxy, context.secret);
  return [
    ...unique([values.http ?? [], values.https ?? []].flat()).map(checkLogin),
    ...proxy.testUrls.map((url) => checkUrl(url, values)),
    mapProbe(readFile(ENVIRONMENT_FILE), (found) => [checkBypass(context, found && String(found.content))]),
    probe(shellScript('tasks/proxy/shell/running-variables.sh', ...unitsOf(consumers)), (output) =>
      checkUnits(output, values),
    ),
    ...(node.roles.includes('control-plane') || node.roles.includes('etcd')
      ? [
          probe(
            `for file in ${MANIFESTS}/*; do [ ! -f "$file" ] || { printf '\\0%s\\n' "$file"; cat "$file"; }; done`,
            (output) => checkStaticPods(output, values),
          ),
        ]
      : []),
  ];
}

/** Goes by the list that is on the node, not by the one that the inventory would write. */
function checkBypass({ cluster, nodes, vips = [] }: Topology, environmentFile: string | undefined): Finding {
  const check = 'cluster traffic bypasses the proxy';
  if (environmentFile === undefined)
    return { check, status: 'failed', message: 'the node has no proxy settings yet', remedy: APPLY };
  const noProxy = splitEntries(/^NO_PROXY="?([^"\n]*)/m.exec(environmentFile)?.[1] ?? '');
  const hosts = unique(
    [cluster.endpoint?.host ?? [], vips.map(({ ip }) => ip), nodes.map(({ address }) => address)].flat(),
  );
  const proxied = hosts.filter((host) => bypassOf(GO, noProxy, { host, port: 0 }) === undefined);
  if (proxied.length === 0)
    return { check, status: 'ok', message: 'the API endpoint, the VIPs and all nodes are in NO_PROXY' };
  return {
    check,
    status: 'failed',
    message: `NO_PROXY on the node misses ${proxied.slice(0, 5).join(', ')}${proxied.length > 5 ? ' and more' : ''}`,
    remedy: APPLY,
  };
}

export function checkUnits(output: string, values: ProxyValues): Finding[] {
  return output
    .split(/^unit /m)
    .slice(1)
    .map((part): Finding => {
      const [unit, ...held] = part.split('\n');
      const check = `${unit} holds today's proxy settings`;
      const stale = variablesOf(values).filter(([name, value]) => !held.includes(`${name}=${value}`));
      if (stale.length === 0) return { check, status: 'ok', message: 'read from the running process' };
      return {
        check,
        status: 'failed',
        message: `the running process has another ${namesOf(stale)}`,
        remedy: `${APPLY} If that changes nothing, restart ${unit} and look for overrides with \`systemctl cat ${unit}\`.`,
      };
    });
}

/** kubeadm copies the proxy variables of its shell into these manifests, and nothing updates them later. */
export function checkStaticPods(output: string, values: ProxyValues): Finding[] {
  const check = 'static pods hold no stale proxy settings';
  const manifests = output.split('\0').slice(1);
  if (manifests.length === 0)
    return [{ check, status: 'skipped', message: `the cluster is not created yet: ${MANIFESTS} is empty` }];
  const wanted = new Map(variablesOf(values));
  const comparable = (value: string | undefined): string =>
    splitEntries(value ?? '')
      .map((entry) => entry.replace(/\/$/, ''))
      .toSorted()
      .join();
  const failures = manifests.flatMap((manifest): Finding[] => {
    const [file, text = ''] = manifest.split(/\n(.*)/s);
    const stale = variablesIn(text).filter(([name, value]) => comparable(value) !== comparable(wanted.get(name)));
    const remedy =
      "Edit the manifest on one control plane at a time; the kubelet then restarts the pod. `provision export proxy-secret` prints today's values.";
    return stale.length === 0
      ? []
      : [{ check, status: 'failed', message: `${file} has another ${namesOf(stale)}`, remedy }];
  });
  return failures.length > 0 ? failures : [{ check, status: 'ok', message: `read from ${MANIFESTS}` }];
}

function variablesIn(manifest: string): [string, string][] {
  try {
    const containers: { env?: { name?: unknown; value?: unknown }[] }[] = parse(manifest, { logLevel: 'silent' }).spec
      .containers;
    return containers.flatMap(({ env = [] }) =>
      env.flatMap(({ name, value }): [string, string][] =>
        typeof name === 'string' && typeof value === 'string' && /^(https?|no)_proxy$/i.test(name)
          ? [[name, value]]
          : [],
      ),
    );
  } catch {
    // The kubelet passes over what is no pod, too.
    return [];
  }
}

function namesOf(variables: [string, string][]): string {
  return unique(variables.map(([name]) => name.toUpperCase())).join(', ');
}
