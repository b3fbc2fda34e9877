import { canonicalCidr, evaluateSelector, isCidr, type Node, type ReadContext } from '../../lib/task-api.ts';
import type { BalancerSection, FrontendSection } from './schema.ts';

type Given = Required<FrontendSection>;

export interface Frontend
  extends Pick<Given, 'port' | 'targetPort' | 'algorithm' | 'allow' | 'deny' | 'timeouts' | 'protocol' | 'raw'> {
  name: string;
  servers: Node[];
  proxyProtocol: false | 'v1' | 'v2';
  check: { type: 'https' | 'http' | 'tcp' | 'none'; path: string; status: number[]; port?: number; interval: string };
  maxconn?: number;
}

export const API_PORT = 6443;

const DEFAULTS: Record<string, FrontendSection> = {
  api: { port: API_PORT, targetPort: API_PORT, to: 'control-plane' },
  http: { port: 80, targetPort: 80, to: 'worker', protocol: 'http' },
  https: { port: 443, targetPort: 443, to: 'worker', protocol: 'https' },
};
const FALLBACKS = { algorithm: 'roundrobin', protocol: 'tcp', timeouts: {}, raw: {} } as const;

/** The defaults first, then the user's in the order of their names. */
export function readFrontends(context: ReadContext, given: BalancerSection['frontends'] = {}): Frontend[] {
  const names = new Set([...Object.keys(DEFAULTS), ...Object.keys(given).toSorted()]);
  return [...names].flatMap((name) => {
    const [defaults, own] = [DEFAULTS, given].map((table) => (Object.hasOwn(table, name) ? table[name] : undefined));
    return own === false ? [] : readFrontend(context, name, { ...defaults, ...own });
  });
}

function readFrontend(context: ReadContext, name: string, given: FrontendSection): Frontend | [] {
  const path = ['loadBalancer', 'frontends', name];
  const { port, to, proxyProtocol = false } = given;
  if (port === undefined || to === undefined) {
    context.error(path, 'a frontend needs "port" and "to"', 'For example: { port: 8080, to: worker }');
    return [];
  }
  const { nodes, problems } = evaluateSelector(to, context.allNodes);
  for (const { message, remedy } of problems) context.error([...path, 'to'], message, remedy, [['nodes']]);
  const servers = nodes.filter(({ retired }) => !retired).toSorted((a, b) => (a.name < b.name ? -1 : 1));
  if (servers.length === 0 && problems.length === 0) {
    context.warn(
      path,
      `"${to}" matches no node, so port ${port} has no servers`,
      `Give a node that role, or set loadBalancer.frontends.${name} to false.`,
    );
  }
  const check = typeof given.check === 'string' ? { type: given.check } : (given.check ?? {});
  const isApi = name === 'api';
  const sources = (list: string[] = []): string[] =>
    list.flatMap((source) => (isCidr(source) ? canonicalCidr(source) : source));
  // An API server that allows no anonymous requests answers 401. Any gives 403 while it starts.
  const usualCheck: Pick<Frontend['check'], 'type' | 'path' | 'status'> = isApi
    ? { type: 'https', path: '/readyz', status: [200, 401] }
    : { type: (check.path ?? check.status) ? 'http' : 'tcp', path: '/', status: [200] };
  return {
    ...FALLBACKS,
    ...given,
    name,
    port,
    targetPort: given.targetPort ?? port,
    servers,
    proxyProtocol: proxyProtocol === true ? 'v1' : proxyProtocol,
    allow: sources(given.allow),
    deny: sources(given.deny),
    check: { ...usualCheck, interval: '2s', ...check },
  };
}
