// A host's facts under Ansible's names: those read at the start, and those that steps have added.
import { remember, unique } from '../../collections.ts';
import type { Node } from '../../inventory/inventory.ts';
import { rebootRequired } from '../modules/reboot-required.ts';
import { computed, type VariableSource } from '../read/variables.ts';
import { ansibleFactsOf, FIRST_FACTS, furtherFacts } from '../template/ansible-facts.ts';
import { type SystemFacts, system } from '../template/facts.ts';
import type { Dialect } from '../template/jinja.ts';
import { LazyRecord } from '../template/values/lazy.ts';
import { isController } from './controller.ts';
import type { Host } from './model.ts';
import type { Walk } from './state.ts';

// These are no facts, so another node need not be asked for them.
const SETTINGS = /^ansible_(host|port|user|connection|managed|limit|(ssh|become|remote|python_interpreter).*)$/;
const memory = new WeakMap<Host, Record<string, unknown>>();

export function systemFacts(node: Node, { access, contexts }: Walk): SystemFacts {
  const facts = access.fact(node, system);
  const needsReboot = contexts.ofNode(node).factOf(node, rebootRequired);
  return needsReboot ? { ...facts, reboot_required: true } : facts;
}

export function gatheredFacts(host: Host, walk: Walk): Record<string, unknown> {
  const { node } = host;
  return remember(memory, host, () =>
    isController(node) ? {} : ansibleFactsOf(systemFacts(node, walk), walk.access.fact(node, furtherFacts)),
  );
}

/** `ansible_facts`. In provision's own dialect, those that came first keep their values, where Ansible's are others. */
export function factsRecord(host: Host, walk: Walk, dialect: Dialect = 'ansible'): LazyRecord {
  const added = host.variables.facts;
  const gathered = (name: string): unknown => {
    const facts = gatheredFacts(host, walk);
    if (!Object.hasOwn(facts, name)) return undefined;
    const first = dialect === 'provision' ? FIRST_FACTS[name] : undefined;
    return first ? first(systemFacts(host.node, walk)) : facts[name];
  };
  return new LazyRecord(
    () => unique([...Object.keys(gatheredFacts(host, walk)), ...[...added.keys()].map(shortName)]),
    (name) => (added.get(name) ?? added.get(`ansible_${name}`) ?? computed(() => gathered(name))).read?.(),
  );
}

/** The same facts as variables, such as `ansible_distribution`. */
export function factVariables(host: Host, walk: Walk): VariableSource {
  const added = host.variables.facts;
  return {
    get(name) {
      if (added.has(name) || !name.startsWith('ansible_') || SETTINGS.test(name)) return added.get(name);
      const facts = gatheredFacts(host, walk);
      const key = name === 'ansible_local' ? name : shortName(name);
      return Object.hasOwn(facts, key) ? computed(() => facts[key]) : undefined;
    },
    keys: () => [
      ...Object.keys(gatheredFacts(host, walk)).map((name) => `ansible_${shortName(name)}`),
      ...added.keys(),
    ],
  };
}

function shortName(name: string): string {
  return name.replace(/^ansible_/, '');
}
