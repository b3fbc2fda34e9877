import { failSyntax } from '../error.ts';
import type { Syntax } from './tokens.ts';

/** Obeys a first line such as `#jinja2: trim_blocks: False`, and returns where the template begins. */
export function readHeader(source: string, usual: Syntax): [Syntax, number] {
  const [header, settings] = /^#jinja2:(.*)\r?\n/.exec(source) ?? [];
  if (header === undefined || settings === undefined) return [usual, 0];
  const syntax = structuredClone(usual);
  for (const setting of settings.split(',')) {
    const [, key = '', typed = ''] =
      /^\s*(\w+)\s*:\s*(True|False|'.+'|".+")\s*$/.exec(setting) ??
      failSyntax('after "#jinja2:", expected settings such as "trim_blocks: False, lstrip_blocks: True"', 1);
    const text = /^['"]/.test(typed) ? typed.slice(1, -1) : undefined;
    const [, tag, side] = /^(variable|block|comment)_(start|end)_string$/.exec(key) ?? [];
    if (tag && text) syntax[tag as 'block'][side === 'start' ? 0 : 1] = text;
    else if (key === 'trim_blocks' && !text) syntax.trimBlocks = typed === 'True';
    else if (key === 'lstrip_blocks' && !text) syntax.lstripBlocks = typed === 'True';
    else if (key === 'newline_sequence' && text) syntax.newline = text.replace('\\r', '\r').replace('\\n', '\n');
    // Ansible keeps the last newline whatever this says.
    else if (key !== 'keep_trailing_newline') failSyntax(`"#jinja2:" cannot set "${key}" to this`, 1);
  }
  return [syntax, header.length];
}
