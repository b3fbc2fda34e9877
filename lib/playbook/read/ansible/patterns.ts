// Ansible's host patterns. Their words are groups, roles, nodes, or any of provision's selectors.
import { unique } from '../../../collections.ts';
import { attempt, type Problem } from '../../../errors.ts';
import { matchesGlob } from '../../../glob.ts';
import type { Inventory, Node } from '../../../inventory/inventory.ts';
import { evaluateSelector, type Selection } from '../../../inventory/select.ts';

export function hostsMatching(pattern: string, inventory: Inventory): Selection {
  const problems: Problem[] = [];
  const terms = (pattern.includes(',') ? pattern.split(',') : (pattern.match(/(?:\[[^\]]*\]|[^:])+/g) ?? [])).map(
    (term) => term.trim(),
  );
  const having = (sign: string): Node[][] =>
    terms
      .filter((term) => term && (/^[&!]?/.exec(term)?.[0] ?? '') === sign)
      .map((term) => nodesOf(term.slice(sign.length), inventory, problems));
  const [united, intersected, excluded] = [having(''), having('&'), having('!').flat()];
  const nodes = unique(united.length > 0 ? united.flat() : inventory.nodes);
  return {
    nodes: nodes.filter((node) => intersected.every((some) => some.includes(node)) && !excluded.includes(node)),
    problems,
  };
}

function nodesOf(term: string, inventory: Inventory, problems: Problem[]): Node[] {
  const { nodes, groups } = inventory;
  const [, word = term, from, colon, to] = /^([^~].*)\[(-?\d*)(:?)(\d*)\]$/.exec(term) ?? [];
  if (from !== undefined) {
    const all = nodesOf(word, inventory, problems);
    return colon ? all.slice(Number(from), to ? Number(to) + 1 : undefined) : [all.at(Number(from)) ?? []].flat();
  }
  if (word === 'ungrouped') return nodes.filter((node) => node.roles.length === 0 && !node.groups?.length);
  const fits = (name: string): boolean =>
    word.startsWith('~')
      ? attempt(() => new RegExp(`^(?:${word.slice(1)})`).test(name)) === true
      : matchesGlob(word, name);
  const found = [
    ...[...groups].flatMap(([name, members]) => (fits(name) ? members : [])),
    ...nodes.filter(({ name }) => fits(name)),
  ];
  if (found.length > 0) return found.filter(({ retired }) => !retired);
  const selection = evaluateSelector(word, nodes);
  problems.push(...selection.problems);
  return selection.nodes;
}
