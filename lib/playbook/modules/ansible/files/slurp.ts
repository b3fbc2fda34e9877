import { probe } from '../../../../remote/probe.ts';
import { commandLine } from '../../../../remote/quote.ts';
import { defineModule, failure, question } from '../../module.ts';
import { nodePath, required } from '../../params.ts';

export const slurp = defineModule({
  name: 'slurp',
  summary: 'Reads a file of the node, as base64.',
  params: { src: required(nodePath, 'path') },
  isReadOnly: true,
  build: ({ src }) =>
    // Files in /proc and /sys have no size, so this reads to the end.
    question(probe(`${commandLine('base64', '-w0', '--', src)} 2>&1 && echo || true`, String), {
      about: [src],
      next: (output) =>
        output.startsWith('base64: ')
          ? failure(output.includes('No such file') ? `file not found: ${src}` : output.slice(8).trim())
          : { result: { content: output.trim(), source: src, encoding: 'base64' } },
    }),
});
