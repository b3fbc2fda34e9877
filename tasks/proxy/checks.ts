import {
  type Finding,
  failed,
  known,
  mapProbe,
  type Node,
  type NodeContext,
  type Probe,
  passed,
  probe,
  readFile,
  shellScript,
  skipped,
  type Topology,
  unique,
} from '../../lib/task-api.ts';
import { CONSUMERS, unitsOf } from './consumers.ts';
import { bypassOf, GO } from './dialects.ts';
import { checkLogin, checkUrl } from './fetch-checks.ts';
import { ENVIRONMENT_FILE, listVariables, VARIABLES, variablesOf } from './formats.ts';
import { splitEntries } from './no-proxy.ts';
import { type Proxy, type ProxyValues, valuesOf } from './settings.ts';
import { checkStaticPods } from './static-pods.ts';

const APPLY = 'Run `provision task proxy`.';
const NOTHING_TO_FETCH = known([
  {
    ...skipped('fetch through the proxy', 'proxy.testUrls is empty'),
    remedy: 'List what the nodes must reach, such as https://registry.k8s.io/v2/',
  },
]);

export function proxyChecks(context: NodeContext<Proxy>): Probe<Finding[]>[] {
  const { settings: proxy, node } = context;
  const consumers = proxy.consumersOf(node);
  if (consumers.size === 0) return [];
  const values = valuesOf(proxy, context.secret);
  return [
    ...unique([values.http ?? [], values.https ?? []].flat()).map(checkLogin),
    ...(proxy.testUrls.length > 0 ? proxy.testUrls.map((url) => checkUrl(url, values)) : [NOTHING_TO_FETCH]),
    mapProbe(readFile(ENVIRONMENT_FILE), (found) => [checkBypass(context, found && String(found.content))]),
    ...checkHolders(node, unitsOf(consumers), values),
  ];
}

/** After `proxy: false`: what still holds a proxy. */
export function removalChecks(node: Node): Probe<Finding[]>[] {
  return checkHolders(node, unitsOf(CONSUMERS), undefined);
}

function checkHolders({ roles }: Node, units: string[], values: ProxyValues | undefined): Probe<Finding[]>[] {
  const wanted = new Map(values ? variablesOf(values) : []);
  return [
    probe(shellScript('tasks/proxy/shell/running-variables.sh', ...units), (output) => judgeUnits(output, wanted)),
    ...(roles.includes('control-plane') || roles.includes('etcd') ? [checkStaticPods(wanted)] : []),
  ];
}

/** Goes by the list that is on the node, not by the one that the inventory would write. */
function checkBypass({ cluster, nodes, vips = [] }: Topology, environmentFile: string | undefined): Finding {
  const check = 'cluster traffic bypasses the proxy';
  if (environmentFile === undefined) return failed(check, 'the node has no proxy settings yet', APPLY);
  const noProxy = splitEntries(/^NO_PROXY="?([^"\n]*)/m.exec(environmentFile)?.[1] ?? '');
  const hosts = unique(
    [cluster.endpoint?.host ?? [], vips.map(({ ip }) => ip), nodes.map(({ address }) => address)].flat(),
  );
  const proxied = hosts.filter((host) => bypassOf(GO, noProxy, { host, port: 0 }) === undefined);
  if (proxied.length === 0) return passed(check, 'the API endpoint, the VIPs and all nodes are in NO_PROXY');
  const missed = `${proxied.slice(0, 5).join(', ')}${proxied.length > 5 ? ' and more' : ''}`;
  return failed(check, `NO_PROXY on the node misses ${missed}`, APPLY);
}

export function judgeUnits(output: string, wanted: Map<string, string>): Finding[] {
  return output
    .split(/^unit /m)
    .slice(1)
    .map((part): Finding => {
      const [unit, ...held] = part.split('\n');
      const check = `${unit} holds today's proxy settings`;
      if (!held.some((line) => line.startsWith('INVOCATION_ID=')))
        return skipped(check, 'the process has overwritten its environment');
      const heldValue = (name: string): string | undefined =>
        held.find((line) => line.startsWith(`${name}=`))?.slice(name.length + 1);
      const stale = VARIABLES.filter((name) => heldValue(name) !== wanted.get(name));
      if (stale.length === 0) return passed(check, 'read from the running process');
      const remedy = `${APPLY} If that changes nothing, restart ${unit} and look for overrides with \`systemctl cat ${unit}\`.`;
      return failed(check, `the running process has another ${listVariables(stale)}`, remedy);
    });
}
