import { remember, unique } from '../collections.ts';
import type { SourceDocument } from '../document/document.ts';
import { LIMITS } from '../document/limits.ts';
import type { Path } from '../document/shape.ts';
import type { Node } from './inventory.ts';
import { type CoreData, ROLES } from './schema.ts';
import { evaluateSelector, isNarrowing, partsOf, termsOf } from './select.ts';

type Source = SourceDocument<CoreData>;

interface Term {
  text: string;
  path: Path;
}

/** Gives each group's members in service, and tells all nodes their groups. */
export function readGroups(source: Source, nodes: Node[]): Map<string, Node[]> {
  const byName = new Map(nodes.map((node) => [node.name, node]));
  const terms = readTerms(source, byName);
  const knownGroups = [...terms.keys()];
  for (const node of nodes) Object.assign(node, { groups: [] }, knownGroups.length > 0 && { knownGroups });

  const members = new Map<string, Node[]>();
  const depths = new Map<string, number>();
  const select = ({ text, path }: Term): Node[] => {
    // A list of many names must not take a pass over all nodes for each.
    const named = ROLES.some((role) => role === text) || text === 'all' ? undefined : byName.get(text);
    if (named) return [named];
    const { nodes: found, problems } = evaluateSelector(text, nodes);
    // No node may have that label yet. A plain name, however, is misspelt.
    for (const { message, remedy } of problems)
      if (/[=*?]/.test(message)) source.warn(path, message, remedy);
      else source.error(path, message, remedy, [['nodes'], ['groups']]);
    const selected = new Set(found);
    return members.get(partsOf(text)[0]?.word ?? '')?.filter((node) => selected.has(node)) ?? found;
  };
  const order = dependenciesFirst(source, terms);
  for (const name of order) {
    const own = terms.get(name) ?? [];
    const united = own.filter(({ text }) => !isNarrowing(text));
    const allowed = own.filter(({ text }) => isNarrowing(text)).map((term) => new Set(select(withAll(term))));
    const candidates = united.length === 0 && own.length > 0 ? nodes : unique(united.flatMap(select));
    const found = candidates.filter((node) => allowed.every((some) => some.has(node)));
    members.set(name, found);
    for (const node of found) node.groups?.push(name);
  }

  const depthOf = (name: string): number => depths.get(name) ?? 0;
  for (const parent of order.toReversed())
    for (const { text } of terms.get(parent) ?? [])
      if (terms.has(text)) depths.set(text, Math.max(depthOf(text), depthOf(parent) + 1));
  const byRank = (a: string, b: string): number => depthOf(a) - depthOf(b) || (a < b ? -1 : 1);
  for (const node of nodes) node.groups?.sort(byRank);
  return new Map(
    order.toSorted(byRank).map((name) => [name, members.get(name)?.filter((node) => !node.retired) ?? []]),
  );
}

function withAll({ text, path }: Term): Term {
  return { text: `all&${text}`, path };
}

/** The terms of each group's `hosts`. A group whose name is taken is reported, and left out. */
function readTerms(source: Source, nodes: Map<string, Node>): Map<string, Term[]> {
  const terms = new Map<string, Term[]>();
  for (const [name, { hosts = [] }] of Object.entries(source.data.groups ?? {})) {
    const path = ['groups', name];
    const node = nodes.get(name);
    if (name === 'all') source.error(path, '"all" always means every node', 'Put its variables under "vars".');
    else if (ROLES.some((role) => role === name))
      source.error(path, `"${name}" is the name of a role`, `Rename the group, or use roleVars.${name}.`);
    else if (node)
      source.error(
        path,
        `"${name}" is the name of a node`,
        `Rename one of them; the node is at ${source.placeOf(['nodes', node.index])}.`,
      );
    else
      terms.set(
        name,
        hosts.flatMap((selector, index) =>
          termsOf(selector).map((text) => ({ text, path: [...path, 'hosts', index] })),
        ),
      );
  }
  return terms;
}

/** Each group after those that it names. Circles are reported. */
function dependenciesFirst(source: Source, terms: Map<string, Term[]>): string[] {
  const done = new Map<string, void>();
  const visit = (name: string, above: string[]): void => {
    const chain = [...above, name];
    for (const { text, path } of terms.get(name) ?? []) {
      for (const { word } of partsOf(text).filter((part) => terms.has(part.word))) {
        if (chain.includes(word))
          source.error(
            path,
            `the groups form a circle: ${[...chain.slice(chain.indexOf(word)), word].join(' names ')}`,
            'Take one of them out of "hosts".',
          );
        else if (chain.length >= LIMITS.depth)
          source.error(path, `groups are nested more than ${LIMITS.depth} levels deep`, 'Name the nodes directly.');
        else remember(done, word, () => visit(word, chain));
      }
    }
  };
  for (const name of terms.keys()) remember(done, name, () => visit(name, []));
  return [...done.keys()];
}
