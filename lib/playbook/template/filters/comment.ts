import { fail } from '../error.ts';
import { joined } from '../rendering.ts';
import { repeat } from '../values/arithmetic.ts';
import { type Library, takes } from '../values/signature.ts';
import { asInteger, asText } from '../values/value.ts';

/** What begins each line, and the lines before and after all of them. */
const STYLES = new Map([
  ['plain', ['# ', '', '']],
  ['erlang', ['% ', '', '']],
  ['c', ['// ', '', '']],
  ['cblock', [' * ', '/*', ' */']],
  ['xml', [' - ', '<!--', '-->']],
]);

export const COMMENT_FILTERS: Library = {
  comment: takes(
    'text style? decoration? beginning? end? prefix? postfix? prefix_count? postfix_count? newline?',
    (text, style = 'plain', decoration, beginning, end, prefix, postfix, before = 1n, after = 1n, newline = '\n') => {
      const usual = STYLES.get(asText(style)) ?? fail(`expected one of the styles ${[...STYLES.keys()].join(', ')}`);
      const [mark = '', first, last] = [decoration, beginning, end].map((given, index) =>
        asText(given ?? usual[index] ?? ''),
      );
      const [bare, eol] = [mark.trimEnd(), asText(newline)];
      const [top, bottom] = [asText(prefix ?? bare), asText(postfix ?? bare)];
      const lines = asText(text).split(eol);
      return joined([
        first ? first + eol : '',
        top ? repeat(top === eol ? eol : top + eol, asInteger(before)) : '',
        joined(
          lines.map((line) => mark + line),
          eol,
        ).replaceAll(mark + eol, () => bare + eol),
        repeat(eol + bottom, asInteger(after)),
        last ? eol + last : '',
      ]);
    },
  ),
};
