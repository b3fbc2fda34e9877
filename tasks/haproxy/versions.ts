import type { Resource } from '../../lib/task-api.ts';
import { type Requirement, readVersion, requireVersion } from '../versions/index.ts';

/** The newest first, each with the start of a line that provision writes for it. `haproxy -c` judges raw lines. */
const REQUIREMENTS: (Requirement & { line: string })[] = [
  {
    line: 'frontend router:',
    version: '2.6',
    feature: 'a router',
    otherwise: 'run no router on this node',
  },
  {
    line: 'backend provision:maintenance',
    version: '2.2',
    feature: 'the maintenance answer of a business VIP',
    otherwise: 'give no VIP the purpose "business"',
  },
  {
    line: '  http-request use-service prometheus-exporter',
    version: '2.0',
    feature: 'the Prometheus exporter',
    otherwise: 'set loadBalancer.stats.prometheus to false',
  },
  { line: '  balance random', version: '1.9', feature: 'the algorithm "random"', otherwise: 'choose another' },
  { line: '  stats socket .* expose-fd', version: '1.8', feature: 'a reload that loses no connection' },
];

/** HAProxy's package, in a version that can run `config`, which is to be written to `path`. */
export function newEnoughFor(config: string, path: string, haproxyPackage: Resource): Resource {
  const requirements = REQUIREMENTS.filter(({ line }) => new RegExp(`^${line}`, 'm').test(config));
  const found = readVersion('haproxy', path, `^${requirements[0]?.line}`);
  return requireVersion('HAProxy', haproxyPackage, found, requirements);
}
