import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { posix } from 'node:path';
import { flag } from '../../../../document/fields.ts';
import { allProbes, known, probe } from '../../../../remote/probe.ts';
import { quote } from '../../../../remote/quote.ts';
import { haveSameContent, readAnyFile } from '../../../../resources/file-content.ts';
import { type Answer, defineModule, failure, type ModuleContext, question, type Work } from '../../module.ts';
import { anyText, anyValue, nodePath, normalPath, required, type Values } from '../../params.ts';
import { ATTRIBUTES, mode } from '../attributes.ts';
import { asJson, asText } from './as-text.ts';
import { copyFolder, nodeItems } from './copy-folder.ts';
import { LABELS } from './labels.ts';
import { localItems, localPath, localSource } from './local-source.ts';
import { lookAt } from './look-at.ts';
import { onNode } from './node-source.ts';
import { modeOrPreserve, putFile, WRITING_DIFFERENCES } from './put-file.ts';

/** The keys that `template` shares. */
export const WRITING = {
  dest: required(nodePath),
  ...ATTRIBUTES,
  mode: modeOrPreserve,
  directory_mode: mode,
  ...LABELS,
  backup: flag(),
  force: flag(),
  follow: flag(),
};

const params = {
  src: anyText,
  content: anyValue,
  ...WRITING,
  remote_src: flag(),
  local_follow: flag(),
  decrypt: flag(),
  checksum: anyText,
};

export const copy = defineModule({
  name: 'copy',
  summary: 'Writes a text, a file or a folder to the node, or copies one that is there.',
  differences: [
    ...WRITING_DIFFERENCES,
    'With `remote_src`, the copy gets the present time, and a folder needs `find` on the node.',
    '`validate` checks a single file, and none of a folder.',
  ],
  params,
  target: 'dest',
  build(values, context) {
    const { src, content, decrypt = true, local_follow = true } = values;
    if (content !== undefined) {
      if (src) return failure('src and content are mutually exclusive');
      const isData = Array.isArray(content) || (typeof content === 'object' && asText(content).startsWith('{'));
      const bytes = Buffer.from(isData ? asJson(content) : asText(content));
      return mismatch(values, () => sha1(bytes)) ?? putFile({ content: bytes }, values, context);
    }
    if (!src) return failure('src (or content) is required');
    if (values.remote_src) return copyOnNode(onNode(src, context), values, context);
    const path = localPath(src, context);
    // Each is read once a run, for all nodes.
    const read = <T>(how: string, reader: () => T): T => context.source(`src ${how} ${decrypt}`, src, 'files', reader);
    if (statSync(path).isDirectory())
      return copyFolder(
        src,
        read(`${local_follow}`, () => localItems(path, local_follow, decrypt)),
        values,
        context,
      );
    const source = read('file', () => localSource(path, decrypt));
    const digest = (): string => sha1(source.bulk ? readFileSync(path) : source.content);
    return mismatch(values, digest) ?? putFile(source, values, context, { src: path });
  },
});

function copyOnNode(src: string, values: Values<typeof params>, context: ModuleContext): Work {
  const path = normalPath(src);
  const digest = values.checksum
    ? probe(`{ sha1sum <${quote(path)}; } 2>/dev/null; true`, (said) => said.slice(0, 40))
    : known('');
  const dest = normalPath(values.dest);
  const name = posix.basename(path);
  const present = values.mode ? [] : [dest, posix.join(dest, name)];
  const items = nodeItems(path, values.local_follow === true);
  return question(allProbes([lookAt(path), readAnyFile(path), items, digest, allProbes(present.map(readAnyFile))]), {
    about: [path],
    next([{ followed }, found, inside, checksum, copies]) {
      if (!followed) return failure(`Source ${src} not found`);
      if (followed.type === 'directory') return copyFolder(src, inside, values, context, followed.mode);
      if (!found) return failure(`Cannot copy invalid source '${src}': not a file`);
      const { content, bulk, mode: bits } = found;
      // Nobody has said what is in it, and a file that only some may read may be a key.
      const source = { content, bulk, mode: bits, name, isSecret: !(bits & 0o004), summary: bulk && `from ${path}` };
      // In Ansible, only a file that takes the place of another brings its mode along.
      const replaces = copies.some((other) => other && !haveSameContent(other, found));
      const options = replaces ? { ...values, mode: 'preserve' as const } : values;
      return mismatch(values, () => checksum) ?? putFile(source, options, context, { src });
    },
  });
}

function mismatch({ checksum: expected }: { checksum?: string }, digest: () => string): Answer | undefined {
  const checksum = expected && digest();
  if (checksum === expected) return undefined;
  return failure('Copied file does not match the expected checksum. Transfer failed.', {
    checksum,
    expected_checksum: expected,
  });
}

function sha1(content: Buffer): string {
  return createHash('sha1').update(content).digest('hex');
}
