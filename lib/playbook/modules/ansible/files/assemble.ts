import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { flag } from '../../../../document/fields.ts';
import { attempt } from '../../../../errors.ts';
import { allProbes, probe } from '../../../../remote/probe.ts';
import { shellScript } from '../../../../remote/quote.ts';
import { defineModule, failure, question, type Work } from '../../module.ts';
import { anyText, nodePath, normalPath, oneLine, required } from '../../params.ts';
import { ATTRIBUTES } from '../attributes.ts';
import { LABELS } from './labels.ts';
import { localPath, localSource } from './local-source.ts';
import { lookAt } from './look-at.ts';
import { onNode } from './node-source.ts';
import { putFile, WRITING_DIFFERENCES } from './put-file.ts';
import { compile, regexp, search } from './regexp.ts';

const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '\r', '\\': '\\' };

export const assemble = defineModule({
  name: 'assemble',
  summary: 'Joins the files of a folder into one, in the order of their names.',
  differences: WRITING_DIFFERENCES,
  params: {
    src: required(oneLine),
    dest: required(nodePath),
    remote_src: flag(),
    delimiter: anyText,
    regexp,
    ignore_hidden: flag(),
    decrypt: flag(),
    ...ATTRIBUTES,
    ...LABELS,
    backup: flag(),
  },
  target: 'dest',
  build(values, context) {
    const { src, remote_src = true, decrypt = true } = values;
    const pattern = compile(values.regexp ?? '');
    const chosen = (names: string[]): string[] =>
      names.filter((name) => search(pattern, name) && !(values.ignore_hidden && name.startsWith('.'))).toSorted();
    const put = (parts: Buffer[], isSecret: boolean): Work =>
      putFile({ content: joinParts(parts, values.delimiter), isSecret }, { ...values, remote_src }, context, {
        src,
        msg: 'OK',
      });

    if (!remote_src) {
      const folder = localPath(src, context);
      if (!statSync(folder).isDirectory()) return failure(`Source (${src}) is not a directory`);
      const paths = chosen(readdirSync(folder)).map((name) => join(folder, name));
      const parts = paths
        .filter((path) => attempt(() => statSync(path).isFile()))
        .map((path) => localSource(path, decrypt));
      return put(
        parts.map(({ bulk, content }) => (bulk ? readFileSync(bulk.path) : content)),
        parts.some(({ isSecret }) => isSecret),
      );
    }

    const folder = normalPath(onNode(src, context));
    const listing = probe(
      shellScript('lib/playbook/modules/ansible/files/shell/read-folder.sh', folder),
      (output) =>
        new Map(
          [...output.matchAll(/([^\0]+)\0(\d+) ([^\0]*)\0/g)].map(([, name = '', mode = '', text = '']) => [
            name,
            { mode, text },
          ]),
        ),
    );
    return question(allProbes([lookAt(folder), listing]), {
      about: [folder],
      next([{ followed }, files]) {
        if (followed?.type !== 'directory')
          return failure(`Source (${src}) ${followed ? 'is not a directory' : 'does not exist'}`);
        const parts = chosen([...files.keys()]).flatMap((name) => files.get(name) ?? []);
        // A part that only some may read may be a key.
        return put(
          parts.map(({ text }) => Buffer.from(text, 'base64')),
          parts.some(({ mode }) => !/[4-7]$/.test(mode)),
        );
      },
    });
  },
});

export function joinParts(parts: Buffer[], delimiter = ''): Buffer {
  const text = delimiter.replaceAll(/\\([ntr\\])/g, (_, letter: string) => ESCAPES[letter] ?? '');
  const between = text && !text.endsWith('\n') ? `${text}\n` : text;
  const gapAfter = (part: Buffer): Buffer => Buffer.from(part.at(-1) === 0x0a ? between : `\n${between}`);
  return Buffer.concat(parts.flatMap((part, index) => (index < parts.length - 1 ? [part, gapAfter(part)] : [part])));
}
