import { defineFact, field, type NodeContext, probe, shellScript, type Validation } from '../../lib/task-api.ts';
import { ENVIRONMENT_FILE } from './formats.ts';
import type { Proxy } from './settings.ts';

/** No such host can exist, so asking for it tries the proxy and its login, and nothing beyond. */
export const PROBE_HOST = 'provision.invalid';

const runtimeProxy = `runtime_proxy() {\n${shellScript('tasks/proxy/shell/runtime-proxy.sh')}}`;

/** What a node can contribute to the trial. */
export const trialFacts = defineFact({
  name: 'trial',
  schema: field.object({ hasCurl: field.flag(), hasProxy: field.flag() }),
  probe: probe(
    `! command -v curl >/dev/null || echo curl; ${runtimeProxy}\nif [ -f ${ENVIRONMENT_FILE} ] || [ -n "$(runtime_proxy)" ]; then echo proxy; fi`,
    (output) => ({
      hasCurl: output.includes('curl'),
      hasProxy: output.includes('proxy'),
    }),
  ),
  assume: () => ({ hasCurl: true, hasProxy: false }),
});

/** Health endpoints never use the proxy, so no gate would notice a wrong password or a CA that is dropped too early. */
export function trialOn(
  { node, fact }: Pick<NodeContext<unknown>, 'node' | 'fact'>,
  proxy: Proxy,
  paths?: string[],
): { validations: Validation[]; warnings: string[] } {
  const { hasCurl, hasProxy } = fact(trialFacts);
  if (!hasCurl)
    return {
      validations: [],
      warnings: ['there is no curl, so a new proxy login or trust set cannot be tried from here'],
    };
  // One node stands for all that share the name. A new node has nothing to lose and a direct one no login to try,
  // so neither may stand for the others.
  const subject =
    proxy.consumersOf(node).size === 0 ? 'new trust set' : `${hasProxy ? 'new' : 'first'} proxy settings and trust`;
  const validation = {
    name: `the trial of the ${subject}`,
    script: `${runtimeProxy}\n${shellScript('tasks/proxy/shell/trial.sh', ENVIRONMENT_FILE, PROBE_HOST, ...proxy.testUrls)}`,
    remedy:
      'Check the proxy, its login and caCertificates. If a URL is meant to stop working, take it out of proxy.testUrls.',
    paths,
    once: true,
  };
  return { validations: [validation], warnings: [] };
}
