import { canonicalAddress, isAddress, type ReadContext, withPort } from '../../lib/task-api.ts';
import { ANY_IPV4, ANY_IPV6 } from './binds.ts';
import type { Balancer, Bind } from './model.ts';

interface BindRange {
  address: string;
  first: number;
  last: number;
}

/**
 * HAProxy binds one address and port twice without a word, and shares its connections at random.
 * A single address beside a wildcard is no clash: the kernel prefers it.
 */
export function checkRawBinds(
  context: ReadContext,
  { raw }: Balancer,
  owner: string,
  binds: Bind[],
  remedy: string,
): void {
  const ranges = rangesIn(raw?.sections ?? '');
  const clash = binds.find(({ address, port }) =>
    ranges.some((range) => range.address === address && range.first <= port && port <= range.last),
  );
  if (!clash) return;
  context.error(
    ['loadBalancer', 'raw', 'sections'],
    `${withPort(clash.address, clash.port)} is bound here and by ${owner}, so they would share its connections at random`,
    `Delete or move that "bind" line, or ${remedy}.`,
  );
}

/** Only what is certain: not names, variables, conditional blocks, or a bind that is confined to a device. */
function rangesIn(sections: string): BindRange[] {
  let depth = 0;
  return sections.split('\n').flatMap((line) => {
    const [keyword, list = '', ...options] = line.replace(/#.*/, '').replaceAll(/["']/g, '').trim().split(/\s+/);
    if (keyword === '.if') depth++;
    if (keyword === '.endif') depth--;
    const isConfined = options.includes('interface') || options.includes('namespace');
    return keyword === 'bind' && depth === 0 && !isConfined ? list.split(',').flatMap(rangeOf) : [];
  });
}

function rangeOf(text: string): BindRange[] {
  const [, family, host = '', first, last = first] = /^(?:(?:ipv|tcp)([46]?)@)?(.*):(\d+)(?:-(\d+))?$/.exec(text) ?? [];
  const any = family === '6' ? ANY_IPV6 : ANY_IPV4;
  const address = host === '' || host === '*' ? any : host.replaceAll(/[[\]]/g, '');
  if (first === undefined || !isAddress(address)) return [];
  return [{ address: canonicalAddress(address), first: Number(first), last: Number(last) }];
}
