import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { flag } from '../../../../document/fields.ts';
import { attempt, causeOf } from '../../../../errors.ts';
import { allProbes, type Probe, probe } from '../../../../remote/probe.ts';
import { quote } from '../../../../remote/quote.ts';
import { type Answer, defineModule, failure, question, type Work } from '../../module.ts';
import { nodePath, normalPath, oneLine, required } from '../../params.ts';
import { LocalCopy } from './local-copy.ts';
import { lookAt } from './look-at.ts';

// A reply is held in memory, so a large file comes in pieces.
const PIECE_BYTES = 8 << 20;

export const fetch = defineModule({
  name: 'fetch',
  summary: 'Copies a file of the node to the machine that runs provision.',
  differences: [
    'A plan writes nothing on this machine either, and a rollback leaves the copy.',
    'The copy of a file that not every user can read gets the mode 0600, since it may be a key.',
    'A file comes in pieces of 8 MB, and gets its name once it is whole. `validate_checksum` matters only if there are several.',
  ],
  params: {
    src: required(nodePath),
    dest: required(oneLine),
    flat: flag(),
    fail_on_missing: flag(),
    validate_checksum: flag(),
  },
  isReadOnly: true,
  build({ src: typed, dest, flat, fail_on_missing = true, validate_checksum = true }, { node, playbook }) {
    const src = normalPath(typed);
    const base = resolve(playbook.folder, dest.replace(/^~(?=\/|$)/, homedir()));
    const path = flat ? (dest.endsWith('/') ? join(base, basename(src)) : base) : join(base, node.name, src);
    if (attempt(() => statSync(path).isDirectory()))
      return failure(
        'dest is an existing directory, use a trailing slash if you want to fetch src into that directory',
      );
    const asking = { effect: `fetch ${src} to ${path}`, writesLocally: true, timeoutSeconds: 1800 };
    const writing = (copy: LocalCopy | undefined, work: () => Work): Work => {
      try {
        return work();
      } catch (error) {
        copy?.discard();
        return failure(`${path} cannot be written: ${causeOf(error)}`);
      }
    };
    const finish = (copy: LocalCopy): Work => writing(copy, () => saved(copy, src, path));
    // A file that has only grown meanwhile, as a log does, passes.
    const validate = (copy: LocalCopy): Work =>
      question(probe(`head -c ${copy.size} -- ${quote(src)} | sha1sum`, String), {
        ...asking,
        next(output) {
          if (output.startsWith(copy.checksums.checksum)) return finish(copy);
          copy.discard();
          return failure('checksum mismatch: the file has changed while it was fetched', { file: src });
        },
      });
    const take = (copy: LocalCopy, bytes: Buffer): Work =>
      writing(copy, () => {
        copy.append(bytes);
        if (bytes.length === PIECE_BYTES)
          return question(pieceOf(src, copy.size), { ...asking, next: (more) => take(copy, more) });
        return validate_checksum && copy.size >= PIECE_BYTES ? validate(copy) : finish(copy);
      });
    const first = pieceOf(src, 0);
    return question(allProbes([lookAt(src), { ...first, scripts: [`[ ! -f ${quote(src)} ] || ${readOf(src, 0)}`] }]), {
      ...asking,
      next([{ followed }, bytes]) {
        if (followed?.type === 'file')
          return writing(undefined, () => take(new LocalCopy(path, (followed.mode & 0o004) === 0), bytes));
        const msg = followed
          ? 'remote file is a directory, fetch cannot work on directories'
          : `the remote file does not exist, not transferring${fail_on_missing ? '' : ', ignored'}`;
        return fail_on_missing ? failure(msg, { file: src }) : { result: { msg, file: src } };
      },
    });
  },
});

function readOf(src: string, offset: number): string {
  return `dd if=${quote(src)} bs=${PIECE_BYTES} skip=${offset / PIECE_BYTES} count=1 iflag=fullblock status=none`;
}

function pieceOf(src: string, offset: number): Probe<Buffer> {
  return { scripts: [readOf(src, offset)], parse: ([output]) => output ?? Buffer.alloc(0) };
}

function saved(copy: LocalCopy, file: string, dest: string): Answer {
  const result = { file, dest, ...copy.checksums };
  if (!copy.finish()) return { result };
  return { result: { ...result, changed: true, remote_checksum: result.checksum, remote_md5sum: null } };
}
