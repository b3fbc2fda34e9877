import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { flag } from '../../../../document/fields.ts';
import { attempt, causeOf } from '../../../../errors.ts';
import { allProbes, type Probe } from '../../../../remote/probe.ts';
import { quote } from '../../../../remote/quote.ts';
import { type Answer, defineModule, failure, question } from '../../module.ts';
import { nodePath, noEffect, normalPath, oneLine, required } from '../../params.ts';
import { lookAt } from './look-at.ts';

export const fetch = defineModule({
  name: 'fetch',
  summary: 'Copies a file of the node to the machine that runs provision.',
  differences: [
    'A plan writes nothing on this machine either, and a rollback leaves the copy.',
    'A new copy of a file that not every user can read gets the mode 0600, since it may be a key.',
  ],
  params: {
    src: required(nodePath),
    dest: required(oneLine),
    flat: flag(),
    fail_on_missing: flag(),
    validate_checksum: noEffect('SSH checks all that it carries.'),
  },
  isReadOnly: true,
  build({ src: typed, dest, flat, fail_on_missing = true }, { node, playbook }) {
    const src = normalPath(typed);
    const base = resolve(playbook.folder, dest.replace(/^~(?=\/|$)/, homedir()));
    const path = flat ? (dest.endsWith('/') ? join(base, basename(src)) : base) : join(base, node.name, src);
    if (attempt(() => statSync(path).isDirectory()))
      return failure(
        'dest is an existing directory, use a trailing slash if you want to fetch src into that directory',
      );
    const content: Probe<Buffer> = {
      scripts: [`[ ! -f ${quote(src)} ] || cat -- ${quote(src)}`],
      parse: ([output]) => output ?? Buffer.alloc(0),
    };
    return question(allProbes([lookAt(src), content]), {
      effect: `fetch ${src} to ${path}`,
      writesLocally: true,
      timeoutSeconds: 1800,
      next([{ followed }, bytes]) {
        if (followed?.type === 'file') return saved(bytes, src, path, followed.mode & 0o004 ? 0o666 : 0o600);
        const msg = followed
          ? 'remote file is a directory, fetch cannot work on directories'
          : `the remote file does not exist, not transferring${fail_on_missing ? '' : ', ignored'}`;
        return fail_on_missing ? failure(msg, { file: src }) : { result: { msg, file: src } };
      },
    });
  },
});

function saved(content: Buffer, file: string, dest: string, mode: number): Answer {
  const [checksum, md5sum] = ['sha1', 'md5'].map((name) => createHash(name).update(content).digest('hex'));
  const result = { file, dest, checksum, md5sum };
  if (attempt(() => readFileSync(dest).equals(content))) return { result };
  try {
    mkdirSync(dirname(dest), { recursive: true });
    writeFileSync(dest, content, { mode });
  } catch (error) {
    return failure(`${dest} cannot be written: ${causeOf(error)}`);
  }
  return { result: { ...result, changed: true, remote_checksum: checksum, remote_md5sum: null } };
}
