import { block, type Description, file, type NodeContext, type Resource, reloadSystemd } from '../../lib/task-api.ts';
import { type Consumer, PUBLIC_CONSUMERS, unitsOf } from './consumers.ts';
import * as formats from './formats.ts';
import { aptResources, aptWarnings, dnfResources, zypperResources } from './package-managers.ts';
import { type Proxy, type ProxyValues, secretsOf, valuesOf } from './settings.ts';
import { MARKER, NEIGHBOURS_SECRETS, type WriterInput } from './writer.ts';
import { proxyFacts } from './facts.ts';
import { trialFacts, trialOn } from './trial.ts';
import { unitResources } from './units.ts';

const SUDOERS_FILE = '/etc/sudoers.d/provision-proxy';
const PAM_LINE_LIMIT = 1023;

const described = new WeakMap<Proxy, Map<string, Description>>();

/** Like nodes share one description. Each holds NO_PROXY several times, and that can list every node. */
export function describeProxy(context: NodeContext<Proxy>): Description {
  const { settings: proxy, node, fact, secret } = context;
  const known = described.get(proxy) ?? new Map<string, Description>();
  const key = JSON.stringify([
    [...proxy.consumersOf(node)],
    fact(proxyFacts),
    fact(trialFacts),
    secretsOf(proxy).map(secret),
  ]);
  const description = known.get(key) ?? describeNode(context);
  described.set(proxy, known.set(key, description));
  return description;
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
    warnings: [...warnings, ...trial.warnings],
    notes:
      withoutLogin.length === 0
        ? []
        : [
            `these get the proxy without its login, because every user can read their settings: ${withoutLogin.join(', ')}. List them under proxy.exposeCredentials to opt in`,
          ],
  };
}

const WRITERS: Partial<Record<Consumer, (input: WriterInput) => Resource[]>> = {
  systemd: ({ visibleTo, facts }) => [
    file({
      path: '/etc/systemd/system.conf.d/provision-proxy.conf',
      content: formats.managerDropIn(visibleTo('systemd'), facts.systemdVersion),
      notify: [reloadSystemd],
    }),
  ],
  shell: ({ visibleTo }) => [
    file({ path: '/etc/profile.d/provision-proxy.sh', content: formats.shellProfile(visibleTo('shell')) }),
  ],
  environment: ({ visibleTo }) => [
    block({
      path: '/etc/environment',
      marker: MARKER,
      content: formats.pamEnvironment(visibleTo('environment')),
      sensitive: NEIGHBOURS_SECRETS,
    }),
  ],
  sudo: ({ facts, proxy }) =>
    facts.sudo
      ? [file({ path: SUDOERS_FILE, content: formats.sudoers(proxy.exposed.includes('sudo')), mode: 0o440 })]
      : [],
  apt: aptResources,
  dnf: dnfResources,
  zypper: zypperResources,
};

function isTooLongForPam(values: ProxyValues): boolean {
  return formats
    .pamEnvironment(values)
    .split('\n')
    .some((line) => line.length >= PAM_LINE_LIMIT);
}
