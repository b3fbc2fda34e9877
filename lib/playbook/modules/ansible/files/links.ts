// The states `link` and `hard` of the file module.
import { posix } from 'node:path';
import { NodeError } from '../../../../errors.ts';
import { allProbes, mapProbe, probe } from '../../../../remote/probe.ts';
import { commandLine, quote } from '../../../../remote/quote.ts';
import { absentFile } from '../../../../resources/file.ts';
import { link } from '../../../../resources/path.ts';
import { type Resource, unknownUntil } from '../../../../resources/resource.ts';
import { tree } from '../../../../resources/tree.ts';
import { effectsOf } from '../../files.ts';
import type { Attributes } from '../attributes.ts';
import { type Found, lookAt, stateOf } from './look-at.ts';
import { differs, ownerWord } from './recurse.ts';

/** Resources, or Ansible's message for why not. */
export function symbolicLink({ path, own }: Found, target: string, force: boolean): Resource[] | string {
  const notify = effectsOf(path);
  if (!own || own.type === 'link') return [link({ path, target, notify })];
  if (!force) return `refusing to convert from ${stateOf(own)} to symlink for ${path}`;
  if (own.type === 'file') return [absentFile({ path, notify }), link({ path, target, notify })];
  const clear = commandLine(own.type === 'directory' ? 'rmdir' : 'rm', '--', path);
  const script = `${keeping(path)} && ${clear} && ${commandLine('ln', '-sT', '--', target, path)}`;
  const compare = probe(
    `[ -L ${quote(path)} ] || { echo other; [ ! -d ${quote(path)} ] || ls -A ${quote(path)} | head -n 1; }`,
    (output) => {
      if (output === 'other\n')
        return { action: 'update', summary: `link to ${target}, not a ${own.type}`, paths: [posix.dirname(path)] };
      const message = `the directory ${path} is not empty, refusing to convert it`;
      return output ? unknownUntil(new NodeError(message, { remedy: 'Move what is in it first.' })) : undefined;
    },
  );
  return [tree({ path, verb: 'link', script, compare, notify })];
}

export function hardLink(found: Found, source: Found, force: boolean, follows: boolean): Resource[] | string {
  const { path, own } = found;
  const from = follows ? source.end : source.path;
  if (own && own.type !== 'link' && !force && !areOne(own, follows ? source.followed : source.own))
    return `Cannot link, ${own.nlink > 1 ? 'different hard link' : 'file'} exists at destination`;
  const script = `${keeping(path)} && ${commandLine('ln', '-fT', '--', from, path)}`;
  const compare = mapProbe(allProbes([lookAt(path), lookAt(from)]), ([here, there]) => {
    if (!there.own) return unknownUntil(new NodeError(`${from} does not exist`, { remedy: 'Check `src`.' }));
    const difference = {
      action: here.own ? 'update' : 'create',
      summary: `hard link to ${from}`,
      paths: [posix.dirname(path), from],
    };
    return areOne(here.own, there.own) ? undefined : difference;
  });
  return [tree({ path, verb: 'link', script, compare, notify: effectsOf(path) })];
}

/** The owner of a link itself, which has no mode. */
export function linkOwner(path: string, wanted: Attributes): Resource[] {
  if (!wanted.owner && !wanted.group) return [];
  const real = `"$(readlink -m -- ${quote(posix.dirname(path))})"/${quote(posix.basename(path))}`;
  const script = `printf '%s\\0' ${real} | keep_attributes && ${commandLine('chown', '-h', '--', ownerWord(wanted), path)}`;
  const compare = mapProbe(lookAt(path), ({ own }) =>
    own && !differs(['l', '0', own.uid, own.gid, own.owner, own.group].map(String), wanted)
      ? undefined
      : { action: 'update', summary: `owner of the link ${ownerWord(wanted)}`, paths: [posix.dirname(path)] },
  );
  return [tree({ path, verb: 'set the owner of', script, compare })];
}

function keeping(path: string): string {
  return `printf '%s\\0' ${quote(path)} | keep`;
}

function areOne(a: Found['own'], b: Found['own']): boolean {
  return a !== undefined && a.inode === b?.inode && a.dev === b.dev;
}
