import { quote } from '../../remote/quote.ts';

const WILDCARD = /(\*|\?|\[!?[^/][^/\]]*\])/;

/** A shell test of whether something exists at a path, or does not. `*`, `?` and `[...]` are those of Ansible's globs. */
export function pathTest(path: string, exists: boolean): string {
  const not = exists ? '' : '! ';
  if (!WILDCARD.test(path)) return `[ ${not}-e ${quote(path)} ]`;
  const pattern = path
    .split(WILDCARD)
    .map((part, index) => (index % 2 === 0 ? part && quote(part) : wildcard(part)))
    .join('');
  // The path as typed comes first, for a name that has such signs in it. Some shells let ".*" match "." and "..".
  const test = 'case $found in */. | */..) ;; *) [ ! -e "$found" ] || exit 0 ;; esac';
  return `${not}(for found in ${quote(path)} ${pattern}; do ${test}; done; exit 1)`;
}

function wildcard(typed: string): string {
  const [, negation, members] = /^\[(!?)(.+)\]$/s.exec(typed) ?? [];
  return members === undefined ? typed : `[${negation}${members.replaceAll(/[^\w\P{ASCII}-]/gu, '\\$&')}]`;
}
