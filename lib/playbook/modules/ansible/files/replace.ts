import { defineModule } from '../../module.ts';
import { anyText, required } from '../../params.ts';
import { BACKUP_DIFFERENCE } from './backup.ts';
import { EDITING, type Edited, editStep, withUnixBreaks } from './edit-step.ts';
import { compile, expand, regexp, search, searchAll } from './regexp.ts';

interface Replacement {
  regexp: string;
  replace?: string;
  after?: string;
  before?: string;
}

export const replace = defineModule({
  name: 'replace',
  summary: 'Replaces every match of a regular expression in a file, or in a part of it.',
  differences: [BACKUP_DIFFERENCE],
  params: { ...EDITING, regexp: required(regexp), replace: anyText, after: regexp, before: regexp },
  target: 'path',
  build: (values, context) =>
    editStep(
      values,
      {
        edit: (text = '') => ({ ...replaced(text, values), rc: 0 }),
        whenMissing: `Path ${values.path} does not exist !`,
      },
      context,
    ),
});

export function replaced(text: string, options: Replacement): Edited {
  const { after = '', before = '', replace: replacement = '' } = options;
  const whole = withUnixBreaks(text);
  const bounds = `${after}(?P<subsection>.*${after && before ? '?' : ''})${before}`;
  const [from, to] = after || before ? partOf(whole, bounds) : [0, whole.length];
  if (from === undefined)
    return { text, msg: `Pattern for before/after params did not match the given file: ${bounds}` };
  const part = whole.slice(from, to);
  const matches = searchAll(compile(options.regexp, true), part);
  const ends = [0, ...matches.map((match) => match.index + match[0].length)];
  const pieces = matches.map((match, index) => part.slice(ends[index], match.index) + expand(replacement, match));
  const edited = whole.slice(0, from) + pieces.join('') + part.slice(ends.at(-1)) + whole.slice(to);
  return edited === whole ? { text, msg: '' } : { text: edited, msg: `${matches.length} replacements made` };
}

function partOf(text: string, bounds: string): number[] {
  // Without the anchor, a search that fails would start again at every character.
  const { source, flags } = compile(`(?s)${bounds.startsWith('(?P<subsection>') ? '\\A' : ''}${bounds}`);
  return search(new RegExp(source, `${flags}d`), text)?.indices?.groups?.subsection ?? [];
}
