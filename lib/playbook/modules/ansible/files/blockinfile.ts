import { choice, flag } from '../../../../document/fields.ts';
import { defineModule } from '../../module.ts';
import { alias, anyText, type Values } from '../../params.ts';
import { BACKUP_DIFFERENCE } from './backup.ts';
import { EDITING, type Edited, editStep, splitLines, terminated } from './edit-step.ts';
import { refuseTogether } from './exclusive.ts';
import { compile, regexp, search } from './regexp.ts';

const BLOCK = {
  state: choice(['present', 'absent']),
  block: alias(anyText, 'content'),
  marker: anyText,
  marker_begin: anyText,
  marker_end: anyText,
  insertafter: regexp,
  insertbefore: regexp,
  prepend_newline: flag(),
  append_newline: flag(),
};

type BlockOptions = Partial<Values<typeof BLOCK>>;

export const blockinfile = defineModule({
  name: 'blockinfile',
  summary: 'Keeps some lines between two marker lines of a file.',
  differences: [
    BACKUP_DIFFERENCE,
    '`state: absent` succeeds where the file is missing, even without `create`, since the block is absent.',
  ],
  params: { ...EDITING, ...BLOCK, create: flag() },
  target: 'path',
  build(values, context) {
    refuseTogether(values, context, ['insertbefore', 'insertafter']);
    const whenMissing = !values.create && values.state !== 'absent' && `Path ${values.path} does not exist !`;
    return editStep(values, { edit: (text) => withBlock(text, values, values.path), whenMissing }, context);
  },
});

export function withBlock(text: string | undefined, options: BlockOptions, path = ''): Edited {
  const { marker = '# {mark} ANSIBLE MANAGED BLOCK', marker_begin = 'BEGIN', marker_end = 'END', block } = options;
  const isPresent = options.state !== 'absent';
  if (text === undefined && !isPresent) return { text, msg: `File ${path} not present` };
  const lines = splitLines(text ?? '');
  const [begin = '', end = ''] = [marker_begin, marker_end].map((mark) => `${marker.split('{mark}').join(mark)}\n`);
  const marks = [begin, end].map((mark) => lines.lastIndexOf(mark));
  const isThere = !marks.includes(-1);
  const from = isThere ? Math.min(...marks) : placeIn(lines, options);
  const before = lines.slice(0, from).map(terminated);
  const after = lines.slice(isThere ? Math.max(...marks) + 1 : from);
  const gap = (isWanted: boolean | undefined, neighbour = '\n'): string =>
    isPresent && isWanted && neighbour !== '\n' ? '\n' : '';
  const body = isPresent && block ? begin + terminated(block) + end : '';
  const middle = gap(options.prepend_newline, before.at(-1)) + body + gap(options.append_newline, after[0]);
  const edited = [...before, middle, ...after].join('');
  const msg = text === undefined ? 'File created' : body ? 'Block inserted' : 'Block removed';
  return { text: edited, msg: edited === text ? '' : msg };
}

function placeIn(lines: string[], { insertafter, insertbefore }: BlockOptions): number {
  const source = insertafter ?? insertbefore;
  if (insertbefore === 'BOF') return 0;
  if (source === undefined || insertafter === 'EOF') return lines.length;
  const pattern = compile(source);
  const isAfter = insertafter !== undefined;
  let index: number;
  if (/^\(\?[a-z]*m/.test(source)) {
    // With (?m), it may span lines, and the first match counts.
    const match = search(pattern, lines.join(''));
    const upTo = match?.input.slice(0, match.index + (isAfter ? match[0].length : 0));
    index = upTo === undefined ? -1 : upTo.split('\n').length - 1;
  } else index = lines.findLastIndex((line) => search(pattern, line));
  return index < 0 ? lines.length : index + Number(isAfter);
}
