import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { flag } from '../../../../document/fields.ts';
import { defineModule } from '../../module.ts';
import { matching, oneLine, required } from '../../params.ts';
import { WRITING } from './copy.ts';
import { encoding } from './encoding.ts';
import { putFile, WRITING_DIFFERENCES } from './put-file.ts';

const delimiter = matching(/^[^,\n]+$/, 'a delimiter without a comma', true);

const SYNTAX = {
  trim_blocks: flag(),
  lstrip_blocks: flag(),
  newline_sequence: matching(/^(\n|\r|\r\n|\\n|\\r|\\r\\n)$/, String.raw`"\n", "\r" or "\r\n"`, true),
  block_start_string: delimiter,
  block_end_string: delimiter,
  variable_start_string: delimiter,
  variable_end_string: delimiter,
  comment_start_string: delimiter,
  comment_end_string: delimiter,
};

export const template = defineModule({
  name: 'template',
  summary: 'Renders a Jinja template into a file of the node.',
  differences: WRITING_DIFFERENCES,
  params: { src: required(oneLine), ...WRITING, ...SYNTAX, output_encoding: encoding },
  target: 'dest',
  build(values, context) {
    const { src, output_encoding } = values;
    const text = context.template('src', src, headerFor(values));
    const content = output_encoding?.encode(text) ?? Buffer.from(text);
    const mode =
      values.mode === 'preserve'
        ? context.source('mode', src, 'templates', (path) => statSync(path).mode & 0o7777)
        : undefined;
    return putFile({ content, name: basename(src), mode }, values, context, { src });
  },
});

function headerFor(values: Record<string, unknown>): string | undefined {
  const settings = Object.keys(SYNTAX).flatMap((key) => {
    const value = values[key];
    if (typeof value === 'boolean') return `${key}: ${value ? 'True' : 'False'}`;
    return typeof value === 'string' ? `${key}: '${value.replace('\r', '\\r').replace('\n', '\\n')}'` : [];
  });
  return settings.length > 0 ? `#jinja2: ${settings.join(', ')}\n` : undefined;
}
