import { defineTask, InputError, type Inventory } from '../../lib/task-api.ts';
import { proxyChecks, removalChecks } from './checks.ts';
import { proxyFacts } from './facts.ts';
import { loginCopyFacts, loginCopyWarnings } from './login-copies.ts';
import { describeProxy } from './resources.ts';
import { nodeKeys, sections } from './schema.ts';
import { type Proxy, type ProxySettings, readProxy, secretsOf } from './settings.ts';
import { trialFacts } from './trial.ts';

export { unitsOf } from './consumers.ts';
export { destinationOf } from './dialects.ts';
export { explainProxy } from './explain.ts';
export { caConfigMap, k0rdentValues, openshiftProxy, proxySecret, proxyVariables } from './manifests.ts';
export { type Proxy, type ProxyValues, secretsOf, valuesOf } from './settings.ts';
export { trialFacts, trialOn } from './trial.ts';

export const proxy = defineTask({
  name: 'proxy',
  summary: 'proxy settings for services, container runtimes, shells and package managers',
  sections,
  nodeKeys,
  read: (context): ProxySettings | undefined => readProxy(context),
  secrets: (settings) => (settings ? secretsOf(settings) : []),
  facts: (node, settings) => (settings ? [proxyFacts, trialFacts, ...loginCopyFacts(node, settings)] : []),
  describe({ settings, ...context }) {
    if (!settings) return { resources: [] };
    const description = describeProxy({ ...context, settings });
    return {
      ...description,
      warnings: [...(description.warnings ?? []), ...loginCopyWarnings({ ...context, settings })],
    };
  },
  checks: ({ settings, ...context }) =>
    settings ? proxyChecks({ ...context, settings }) : removalChecks(context.node),
});

/** For the commands that make no sense without one. */
export function proxyOf({ settings, file }: Inventory): Proxy {
  const found = settings.get(proxy.name) as ProxySettings | undefined;
  if (found) return found;
  throw new InputError({ place: file, message: 'the inventory sets no proxy', remedy: 'Add a "proxy" section.' });
}
