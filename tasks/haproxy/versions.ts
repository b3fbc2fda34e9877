import type { Resource } from '../../lib/task-api.ts';
import { type Requirement, readVersion, requireVersion } from '../versions/index.ts';

/** The newest first. A configuration needs a version when one of its lines has the keyword. */
const REQUIREMENTS: (Requirement & { keyword: string })[] = [
  {
    keyword: 'option idle-close-on-response',
    version: '2.6',
    feature: 'a router',
    otherwise: 'run no router on this node',
  },
  {
    keyword: 'http-request return',
    version: '2.2',
    feature: 'the maintenance answer of a business VIP',
    otherwise: 'give no VIP the purpose "business"',
  },
  {
    keyword: 'use-service prometheus-exporter',
    version: '2.0',
    feature: 'the Prometheus exporter',
    otherwise: 'set loadBalancer.stats.prometheus to false',
  },
  { keyword: 'balance random', version: '1.9', feature: 'the algorithm "random"', otherwise: 'choose another' },
  { keyword: 'expose-fd listeners', version: '1.8', feature: 'a reload that loses no connection' },
];

/** HAProxy's package, in a version that can run `config`, which is to be written to `path`. */
export function newEnoughFor(config: string, path: string, haproxyPackage: Resource): Resource {
  const requirements = REQUIREMENTS.filter(({ keyword }) => config.includes(keyword));
  const found = readVersion('haproxy', path, `^[^#]*${requirements[0]?.keyword}`);
  return requireVersion('HAProxy', haproxyPackage, found, requirements);
}
