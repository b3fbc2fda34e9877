import { fail } from '../template/error.ts';
import { spend } from '../template/rendering.ts';
import { percentFormat } from '../template/values/format.ts';
import type { LookupPlugin } from './lookup.ts';
import { integerIn, optionsOf, splitOptions, textIn } from './terms.ts';

const USUAL = { start: 1, end: undefined, count: undefined, stride: 1, format: '%d' };
const SHORT = /^(?:(?<start>\w+)-)?(?<end>\w+)(?:\/(?<stride>\w+))?(?::(?<format>.+))?$/;

export const sequence: LookupPlugin = (terms, given) =>
  (terms.length > 0 ? terms : ['']).flatMap((term) => {
    const options = optionsOf(USUAL, given, optionsIn(textIn(term)));
    const [start, stride] = [integerIn(options.start), integerIn(options.stride)];
    if ((options.end === undefined) === (options.count === undefined)) fail('expected either end or count');
    if (options.count !== undefined && integerIn(options.count) === 0) return [];
    const end = options.end === undefined ? start + integerIn(options.count) * stride - 1 : integerIn(options.end);
    if (stride === 0) return [];
    if ((end - start) * stride < 0) fail('the stride leads away from the end', 'To count down, make it negative.');
    const length = Math.floor((end - start) / stride) + 1;
    spend(length);
    return Array.from({ length }, (_, index) => percentFormat(textIn(options.format), BigInt(start + index * stride)));
  });

function optionsIn(term: string): Record<string, string> {
  const short = SHORT.exec(term)?.groups;
  if (short) return Object.fromEntries(Object.entries(short).filter(([, value]) => value));
  const [rest, options] = splitOptions(term);
  return rest ? fail('expected a term such as "start=1 end=9 stride=2" or "1-9/2"') : options;
}
