import { choice, flag } from '../../../../document/fields.ts';
import { allProbes, probe } from '../../../../remote/probe.ts';
import { shellScript } from '../../../../remote/quote.ts';
import { formatMode } from '../../../../resources/file-content.ts';
import { defineModule, question, type Result } from '../../module.ts';
import { alias, nodePath, normalPath, required } from '../../params.ts';
import { type Entry, type Found, lookAt } from './look-at.ts';

export const checksumAlgorithm = alias(
  choice(['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512']),
  'checksum',
  'checksum_algo',
);

const TYPE_KEYS = {
  isdir: 'directory',
  ischr: 'character',
  isblk: 'block',
  isreg: 'file',
  isfifo: 'fifo',
  islnk: 'link',
  issock: 'socket',
};
const MODE_KEYS = {
  rusr: 0o400,
  wusr: 0o200,
  xusr: 0o100,
  rgrp: 0o40,
  wgrp: 0o20,
  xgrp: 0o10,
  roth: 4,
  woth: 2,
  xoth: 1,
  isuid: 0o4000,
  isgid: 0o2000,
};
const FLAG_NAMES: Record<string, string> = Object.fromEntries(
  `A=noatime a=append c=compressed C=nocow d=nodump D=dirsync e=extents E=encrypted h=blocksize i=immutable I=indexed
  j=journalled N=inline s=zero S=synchronous t=notail T=blockroot u=undelete X=compressedraw Z=compresseddirty`
    .split(/\s+/)
    .map((pair) => pair.split('=')),
);

export const stat = defineModule({
  name: 'stat',
  summary: 'Tells what is at a path of the node.',
  params: {
    path: required(nodePath, 'dest', 'name'),
    follow: flag(),
    get_checksum: flag(),
    checksum_algorithm: checksumAlgorithm,
    get_mime: alias(flag(), 'mime', 'mime_type', 'mime-type'),
    get_attributes: alias(flag(), 'attr', 'attributes'),
    get_selinux_context: flag(),
  },
  isReadOnly: true,
  build(values, { user }) {
    const { path, get_checksum = true, checksum_algorithm = 'sha1', get_mime = true, get_attributes = true } = values;
    const follows = values.follow === true || path.endsWith('/');
    const wanted = Object.entries({
      follow: follows,
      [`${checksum_algorithm}sum`]: get_checksum,
      mime: get_mime,
      flags: get_attributes,
      context: values.get_selinux_context,
    }).flatMap(([word, isWanted]) => (isWanted ? word : []));
    const script = shellScript('lib/playbook/modules/ansible/files/shell/stat-details.sh', path, user, ...wanted);
    return question(allProbes([lookAt(normalPath(path)), probe(script, detailsOf)]), {
      about: [normalPath(path)],
      next([found, details]) {
        const entry = follows ? found.followed : found.own;
        return {
          result: { stat: entry ? { exists: true, path, ...describe(entry, found), ...details } : { exists: false } },
        };
      },
    });
  },
});

/** The keys that `stat` and `find` share. */
export function statOf(entry: Entry): Result {
  const { type, mode, owner, group, uid, gid, size, inode, dev, nlink, atime, mtime, ctime } = entry;
  return {
    mode: formatMode(mode),
    ...Object.fromEntries(Object.entries(TYPE_KEYS).map(([key, wanted]) => [key, type === wanted])),
    uid,
    gid,
    size,
    inode,
    dev,
    nlink,
    atime,
    mtime,
    ctime,
    ...Object.fromEntries(Object.entries(MODE_KEYS).map(([key, bit]) => [key, (mode & bit) !== 0])),
    ...(owner && { pw_name: owner }),
    ...(group && { gr_name: group }),
  };
}

function describe(entry: NonNullable<Found['own']>, { end, target }: Found): Result {
  return {
    ...statOf(entry),
    blocks: entry.blocks,
    block_size: entry.blockSize,
    device_type: entry.device,
    ...(entry.type === 'link' && { lnk_source: end, lnk_target: target }),
  };
}

function detailsOf(output: string): Result {
  const lines = new Map(output.split('\n').map((line) => [line.split(' ', 1)[0], line.split(/[ ;]+/).slice(1)]));
  const [access = [], checksum, mime, flags, context] = ['access', 'checksum', 'mime', 'flags', 'context'].map((key) =>
    lines.get(key),
  );
  const letters = flags?.[1]?.replaceAll('-', '') ?? '';
  return {
    readable: access.includes('r'),
    writeable: access.includes('w'),
    executable: access.includes('x'),
    ...(checksum && { checksum: checksum[0] }),
    ...(mime && { mimetype: mime[0] || 'unknown', charset: mime[1]?.replace('charset=', '') ?? 'unknown' }),
    ...(flags && {
      version: flags[0] || null,
      attributes: letters.split('').flatMap((letter) => FLAG_NAMES[letter] ?? []),
      attr_flags: letters,
    }),
    ...(context && {
      selinux_context: context[0]?.includes(':') ? context[0].split(/(?<!(?::.*){3}):/) : [null, null, null],
    }),
  };
}
