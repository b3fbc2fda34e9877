import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode } from '../../errors.ts';
import { matchesGlob } from '../../glob.ts';
import { resolveUserPath } from '../../paths.ts';
import { matchesPatterns } from '../known-hosts.ts';

/** One line of an ssh_config file. */
export interface Rule {
  /** In lower case. */
  keyword: string;
  value: string;
  /** The patterns of each `Host` block around it. */
  hosts: string[][];
  /** Only ssh can tell where it applies, as under `Match`. */
  isUncertain: boolean;
}

type Scope = Pick<Rule, 'hosts' | 'isUncertain'>;

const EVERYWHERE: Scope = { hosts: [], isUncertain: false };
const MAX_DEPTH = 4;

/** Skims a file and its includes, only to learn when ssh must be asked. What it cannot follow is an uncertain `include`. */
export function skimRules(file: string, base = dirname(file), outer = EVERYWHERE, depth = 0): Rule[] {
  const unfollowed = (scope: Scope): Rule[] => [{ ...scope, keyword: 'include', value: file, isUncertain: true }];
  let text: string;
  try {
    text = readFileSync(file, 'utf8');
  } catch (error) {
    return errorCode(error) === 'ENOENT' ? [] : unfollowed(outer);
  }
  // ssh refuses these encodings, and says so. Skipping their lines would lead to another machine.
  if (/^\uFEFF|\0/.test(text)) return unfollowed(outer);
  let scope = outer;
  return text.split('\n').flatMap((line) => {
    if (/^\s*(#|$)/.test(line)) return [];
    const [, name, value = ''] = /^(\w+)(?:\s*=\s*|\s+)(.+)/.exec(line.trim()) ?? [];
    if (name === undefined) return unfollowed(outer);
    const keyword = name.toLowerCase();
    const words = value.replace(/\s+#.*/, '').split(/\s+/);
    const isPlain = !words.some((word) => /["'\\[%$]/.test(word));
    if (keyword === 'host' || keyword === 'match') {
      const isCertain = keyword === 'host' && isPlain;
      scope = isCertain ? { ...outer, hosts: [...outer.hosts, words] } : { ...outer, isUncertain: true };
      return [];
    }
    if (keyword !== 'include') return [{ ...scope, keyword, value }];
    if (!isPlain || depth === MAX_DEPTH) return unfollowed(scope);
    return words
      .flatMap((pattern) => filesMatching(resolveUserPath(pattern, base)))
      .flatMap((included) => skimRules(included, base, scope, depth + 1));
  });
}

export function mayApply({ hosts }: Rule, host: string): boolean {
  return hosts.every((patterns) => matchesPatterns(patterns, host));
}

function filesMatching(pattern: string): string[] {
  if (!/[*?]/.test(pattern)) return [pattern];
  const wanted = pattern.slice(pattern.lastIndexOf('/') + 1);
  const isWanted = (name: string): boolean => matchesGlob(wanted, name) && (name[0] !== '.' || wanted[0] === '.');
  return filesMatching(dirname(pattern)).flatMap((folder) =>
    namesIn(folder)
      .filter(isWanted)
      .map((name) => join(folder, name)),
  );
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).toSorted();
  } catch {
    return [];
  }
}
