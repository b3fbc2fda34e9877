// An archive on the node, unpacked with tar or unzip.
import { unique } from '../../../../collections.ts';
import { NodeError } from '../../../../errors.ts';
import { type Probe, probe } from '../../../../remote/probe.ts';
import { commandLine, shellScript } from '../../../../remote/quote.ts';
import { unknownUntil } from '../../../../resources/resource.ts';
import type { TreeOptions } from '../../../../resources/tree.ts';
import type { Attributes } from '../attributes.ts';
import { differs, modeWord, ownerWord } from './recurse.ts';

export interface Unpacking extends Attributes {
  archive: string;
  /** What the operator calls the archive. */
  name: string;
  dest: string;
  include?: string[];
  exclude?: string[];
  extra_opts?: string[];
}

export function unpackScript(verb: 'compare' | 'list' | 'change', options: Unpacking): string {
  const { archive, dest, mode, include = [], exclude = [], extra_opts = [] } = options;
  const forTar = [
    ...extra_opts,
    ...exclude.map((one) => `--exclude=${one.replace(/\/+$/, '')}`),
    '-f',
    archive,
    ...include,
  ];
  const forZip = [archive, ...include, ...(exclude.length > 0 ? ['-x', ...exclude] : [])];
  // With -j, unzip drops the folders that its listing still has.
  const flatten = extra_opts.includes('-j') ? " | sed 's|.*/||'" : '';
  return [
    `with_tar() { tar "$@" --show-transformed-names ${commandLine(...forTar)}; }`,
    `list_zip() { ${commandLine('unzip', '-Z1', ...forZip)}${flatten}; }`,
    `unpack_zip() { ${commandLine('unzip', '-qo', ...extra_opts, ...forZip)}; }`,
    shellScript(
      'lib/playbook/modules/ansible/files/shell/unpack.sh',
      verb,
      archive,
      dest,
      ownerWord(options),
      mode ? modeWord(mode) : '',
    ),
  ].join('\n');
}

export function compareUnpacked(options: Unpacking): TreeOptions['compare'] {
  const { name, dest, mode, owner, group } = options;
  // What the step sets afterwards differs from the archive for good.
  const signs = [
    'No such file',
    'Mod time differs',
    'Size differs',
    'Contents differ',
    'Symlink differs',
    'File type differs',
    'Not linked to',
    ...(mode ? [] : ['Mode differs']),
    ...(owner ? [] : ['Uid differs']),
    ...(group ? [] : ['Gid differs']),
  ];
  return probe(unpackScript('compare', options), (output) => {
    const [verdict, ...lines] = output.trimEnd().split('\n');
    if (verdict === 'missing')
      return unknownUntil(
        new NodeError(`${name} or the folder ${dest} does not exist`, { remedy: 'Check `src` and `dest`.' }),
      );
    if (verdict === 'invalid') {
      const remedy = 'Check the archive and `include`, and install tar, unzip or the decompressor in an earlier step.';
      return unknownUntil(new NodeError(`Failed to find handler for "${name}"`, { output: lines.join('\n'), remedy }));
    }
    const members = unique(
      lines
        .filter((line) => signs.some((sign) => line.includes(`: ${sign}`)))
        .map((line) => line.replace(/^tar: /, '').split(': ')[0]),
    );
    if (members.length > 0)
      return { action: 'update', summary: `${members.length} of the paths in ${name}`, opaque: true };
    const isOff = lines.some((line) => line.startsWith('\t') && differs(line.slice(1).split('\t'), options));
    return isOff ? { action: 'update', summary: `mode or owner of the paths in ${name}` } : undefined;
  });
}

export function membersOf(options: Unpacking): Probe<string[]> {
  return probe(unpackScript('list', options), (output) => output.trimEnd().split('\n').slice(1));
}
