import { unique } from '../collections.ts';
import { InputError, type Problem } from '../errors.ts';
import { matchesGlob } from '../glob.ts';
import { suggest } from '../suggest.ts';
import type { Node } from './inventory.ts';
import { ROLE_ALIASES, ROLES } from './schema.ts';

export interface Selection {
  /** In the order of the inventory. */
  nodes: Node[];
  /** Words that name nothing: `!w-O1` must not quietly exclude nobody. */
  problems: Problem[];
}

/**
 * Names, roles, groups, globs and `label=value`. Commas unite, `&` intersects and `!` excludes.
 * A term that starts with `&` or `!` applies to the union of all the others.
 */
export function evaluateSelector(selector: string, nodes: Node[]): Selection {
  const problems: Problem[] = [];
  const matcherOf = (term: string): ((node: Node) => boolean) => {
    const tests = partsOf(term).map(({ word, isExcluded }) => {
      const matching = new Set(nodes.filter(matcherFor(word, nodes)));
      if (matching.size === 0 && !roleFor(word) && word !== 'all' && !isGroup(word, nodes))
        problems.push(explainNoMatch(word, nodes));
      return (node: Node) => matching.has(node) !== isExcluded;
    });
    return (node) => tests.length > 0 && tests.every((test) => test(node));
  };

  const terms = termsOf(selector);
  const united = terms.filter((term) => !isNarrowing(term)).map(matcherOf);
  const narrowing = terms.filter(isNarrowing).map(matcherOf);
  const isSelected = (node: Node): boolean =>
    (united.length === 0 ? narrowing.length > 0 : united.some((matches) => matches(node))) &&
    narrowing.every((matches) => matches(node));
  return { nodes: nodes.filter(isSelected), problems };
}

/** The nodes of `--hosts`. Matching nothing is an error. */
export function selectHosts(selector: string | undefined, nodes: Node[]): Node[] {
  if (selector === undefined) return nodes;
  const { nodes: selected, problems } = evaluateSelector(selector, nodes);
  if (problems.length === 0 && selected.length === 0) {
    problems.push({ message: `"${selector}" matches no node`, remedy: 'Commas unite, & intersects and ! excludes.' });
  }
  if (problems.length > 0) throw new InputError(...problems.map((problem) => ({ place: '--hosts', ...problem })));
  return selected;
}

export function termsOf(selector: string): string[] {
  return selector
    .split(',')
    .map((term) => term.trim())
    .filter(Boolean);
}

export function isNarrowing(term: string): boolean {
  return /^[&!]/.test(term);
}

/** What a term intersects. */
export function partsOf(term: string): { word: string; isExcluded: boolean }[] {
  return (
    term
      .split(/&|(?=!(?!=))/)
      // zone!=a, as kubectl spells it
      .map((part) => part.trim().replace(/^([^!=]+)!=/, '!$1='))
      .filter(Boolean)
      .map((part) => ({ word: part.replace(/^!\s*/, ''), isExcluded: part.startsWith('!') }))
  );
}

function isGroup(word: string, [node]: Node[]): boolean {
  return node?.knownGroups?.includes(word) ?? false;
}

function matcherFor(word: string, nodes: Node[]): (node: Node) => boolean {
  if (word.includes('=')) {
    const [label = '', value = ''] = word.split(/\s*=\s*(.*)/s);
    return ({ labels }) => Object.hasOwn(labels, label) && matchesGlob(value, labels[label] ?? '');
  }
  if (word === 'all') return () => true;
  if (isGroup(word, nodes)) return ({ groups = [] }) => groups.includes(word);
  // A node may be called "master" or "workers"; only a role's own name outranks it.
  const role =
    ROLES.find((name) => name === word) ?? (nodes.some(({ name }) => name === word) ? undefined : roleFor(word));
  return role ? ({ roles }) => roles.includes(role) : ({ name }) => matchesGlob(word, name);
}

function roleFor(word: string): Node['roles'][number] | undefined {
  const lower = word.toLowerCase();
  return ROLES.find((role) => role === lower) ?? (Object.hasOwn(ROLE_ALIASES, lower) ? ROLE_ALIASES[lower] : undefined);
}

function explainNoMatch(word: string, nodes: Node[]): Problem {
  const candidates = word.includes('=')
    ? unique(nodes.flatMap(({ labels }) => Object.entries(labels).map((pair) => pair.join('='))))
    : [...ROLES, 'workers', 'balancers', ...(nodes[0]?.knownGroups ?? []), ...nodes.map(({ name }) => name)];
  return { message: `"${word}" matches no node`, remedy: suggest(word, candidates) ?? 'No node has a label.' };
}
