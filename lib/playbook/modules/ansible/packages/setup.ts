import { integer } from '../../../../document/fields.ts';
import { matchesGlob } from '../../../../glob.ts';
import { allProbes, probe } from '../../../../remote/probe.ts';
import { shellScript } from '../../../../remote/quote.ts';
import { ansibleFactsOf } from '../../../template/ansible-facts.ts';
import { system } from '../../../template/facts.ts';
import { factsBySubset, factsScript } from '../../../template/node-facts/index.ts';
import { LOCAL_FOLDER } from '../../../template/node-facts/local.ts';
import { defineModule, failure, question } from '../../module.ts';
import { commaList, nodePath, noEffect } from '../../params.ts';
import { word } from './built.ts';

/** The words of `gather_subset`, by the part of the facts that each stands for. */
const SUBSETS = {
  network: /^(network|interfaces|default_ipv[46]|all_ipv[46]_addresses)$/,
  hardware: /^(hardware|devices|mounts|processor(_cores|_count)?)$/,
  virtual: /^(virtual|virtualization_(type|role|tech_guest|tech_host))$/,
  min: /^(min|apparmor|architecture|caps|chroot|cmdline|date_time|distribution\w*|dns|effective_\w+|env|facter|fibre_channel_wwn|fips|is_chroot|iscsi|kernel\w*|loadavg|local|lsb|machine\w*|nvme|ohai|os_family|pkg_mgr|platform|python\w*|real_user_id|selinux|service_mgr|ssh_\w+|system\w*|user\w*)$/,
};

export const setup = defineModule({
  name: 'setup',
  aliases: ['gather_facts'],
  summary: "Reads the node's facts again, and runs the programs among its local facts.",
  differences: [
    'Every run reads the facts at its start, so `filter` and `gather_subset` only choose those that are read again.',
    'A plan goes on with the facts of today, even if an earlier step will change them.',
  ],
  params: {
    filter: commaList(word),
    gather_subset: commaList(word),
    gather_timeout: integer(1, 86_400),
    fact_path: nodePath,
    parallel: noEffect('One script reads all facts.'),
  },
  isReadOnly: true,
  factsSet: () => [],
  build({ filter = [], gather_subset = ['all'], gather_timeout = 10, fact_path = LOCAL_FOLDER }) {
    const bad = gather_subset.find((typed) => !typed.startsWith('!') && partsOf(typed).length === 0);
    if (bad !== undefined) return failure(`Bad subset '${bad}' given to Ansible.`);
    const programs = shellScript('lib/playbook/modules/ansible/packages/shell/run-facts.sh', fact_path, gather_timeout);
    return question(allProbes([system.probe, probe(factsScript(fact_path), String), probe(programs, String)]), {
      isGuess: true,
      next([first, files, local]) {
        const parts = factsBySubset(files + local);
        const all = ansibleFactsOf(first, Object.assign({}, ...Object.values(parts)));
        const chosen = chosenParts(gather_subset);
        const partOf = (name: string): string => Object.entries(parts).find(([, own]) => name in own)?.[0] ?? 'min';
        const names = Object.keys(all).filter(
          (name) => chosen.has(partOf(name)) && name !== 'ansible_local' && passes(name, filter),
        );
        const facts = Object.fromEntries(names.map((name) => [`ansible_${name}`, all[name]]));
        return { result: { ansible_facts: facts }, facts };
      },
    });
  },
});

/** The least is gathered unless it is excluded by name, and all is unless something else is named. */
export function chosenParts(subset: string[]): Set<string> {
  const named = subset.filter((typed) => !typed.startsWith('!'));
  const excluded = subset.flatMap((typed) => (typed.startsWith('!') ? typed.slice(1) : []));
  const isExcluded = (part: string): boolean => excluded.includes(part) || (part !== 'min' && excluded.includes('all'));
  const implied = subset.length === 0 || named.includes('all') ? Object.keys(SUBSETS) : ['min'];
  return new Set([
    ...implied.filter((part) => !isExcluded(part)),
    ...named.flatMap((one) => (one === 'all' ? [] : partsOf(one))),
  ]);
}

function partsOf(typed: string): string[] {
  return Object.entries(SUBSETS).flatMap(([part, words]) => (typed === 'all' || words.test(typed) ? part : []));
}

function passes(name: string, filter: string[]): boolean {
  return (
    filter.length === 0 || filter.some((pattern) => [name, `ansible_${name}`].some((one) => matchesGlob(pattern, one)))
  );
}
