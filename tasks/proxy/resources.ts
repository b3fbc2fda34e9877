import { type Description, type NodeContext, remember } from '../../lib/task-api.ts';
import { PUBLIC_CONSUMERS, unitsOf } from './consumers.ts';
import { dnfNotes } from './dnf.ts';
import { proxyFacts } from './facts.ts';
import * as formats from './formats.ts';
import { isAtRisk } from './login-copies.ts';
import { type Proxy, type ProxyValues, secretsOf, valuesOf } from './settings.ts';
import { trialFacts, trialOn } from './trial.ts';
import type { WriterInput } from './writer.ts';
import { aptWarnings, SUDOERS_FILE, unitResources, WRITERS } from './writers.ts';

const PAM_LINE_LIMIT = 1023;
const ROOT_NOTE = `in root's shell only ${formats.CLIENTS.join(', ')} get the proxy's login, because kubeadm would copy it into pods. Run any other program as: with_proxy_login PROGRAM`;

const described = new WeakMap<Proxy, Map<string, Description>>();

/** Like nodes share one description. Each holds NO_PROXY several times, and that can list every node. */
export function describeProxy(context: NodeContext<Proxy>): Description {
  const { settings: proxy, node, fact, secret } = context;
  const known = remember(described, proxy, () => new Map<string, Description>());
  const key = JSON.stringify([
    [...proxy.consumersOf(node)],
    fact(proxyFacts),
    fact(trialFacts),
    secretsOf(proxy).map(secret),
    isAtRisk(node, proxy),
  ]);
  return remember(known, key, () => describeNode(context));
}

// It may go only by what is in the key above.
function describeNode(context: NodeContext<Proxy>): Description {
  const { settings: proxy, node, secret } = context;
  const consumers = proxy.consumersOf(node);
  if (consumers.size === 0) return { resources: [] };
  const facts = context.fact(proxyFacts);
  const full = valuesOf(proxy, secret);
  const input: WriterInput = {
    proxy,
    facts,
    full,
    guardsLogin: isAtRisk(node, proxy) && !proxy.exposed.includes('shell'),
    secret,
    visibleTo: (consumer) => (proxy.exposed.includes(consumer) ? full : valuesOf(proxy)),
  };

  const warnings = facts.rivals
    .filter(({ consumer }) => consumers.has(consumer))
    .map(
      ({ consumer, place }) =>
        `${place} sets a proxy too. Delete that setting, or leave it in charge with proxy.consumers.${consumer}: false`,
    );
  if (consumers.has('apt')) warnings.push(...aptWarnings(input));
  if (consumers.has('environment') && isTooLongForPam(input.visibleTo('environment'))) {
    consumers.delete('environment');
    warnings.push(
      `/etc/environment gets no proxy: PAM would cut a line at ${PAM_LINE_LIMIT} characters. Shorten proxy.noProxy with ranges and domains, or set proxy.consumers.environment: false`,
    );
  }
  const written = new Map([...consumers].map((consumer) => [consumer, WRITERS[consumer]?.(input) ?? []]));
  const withoutLogin = PUBLIC_CONSUMERS.filter(
    (name) => secretsOf(proxy).length > 0 && written.get(name)?.length && !proxy.exposed.includes(name),
  );
  const note = `these get the proxy without its login, because every user can read their settings: ${withoutLogin.join(', ')}. List them under proxy.exposeCredentials to opt in`;
  const trial = trialOn(context, proxy, [formats.ENVIRONMENT_FILE]);
  return {
    resources: [...unitResources(unitsOf(consumers), full), ...[...written.values()].flat()],
    validations: [
      {
        name: 'visudo -c',
        script: `! command -v visudo >/dev/null || visudo -cf "$(staged_for_root ${SUDOERS_FILE})"`,
        paths: [SUDOERS_FILE],
        remedy: "This node's sudo refuses the setting: set proxy.consumers.sudo to false.",
      },
      ...trial.validations,
    ],
    warnings,
    onChange: {
      warnings: trial.warnings,
      notes: [
        ...(withoutLogin.length > 0 ? [note] : []),
        ...(input.guardsLogin && consumers.has('shell') ? [ROOT_NOTE] : []),
        ...(consumers.has('dnf') ? dnfNotes(input) : []),
      ],
    },
  };
}

function isTooLongForPam(values: ProxyValues): boolean {
  return formats
    .pamEnvironment(values)
    .split('\n')
    .some((line) => line.length >= PAM_LINE_LIMIT);
}
