import { posix } from 'node:path';
import { isAnsible } from '../rendering.ts';
import { type Library, takes } from '../values/signature.ts';
import { asText, itemsOf, tuple } from '../values/value.ts';

export const PATH_FILTERS: Library = {
  basename: takes('path', (path) => asText(path).slice(asText(path).lastIndexOf('/') + 1)),
  dirname: takes('path', (path) => {
    const folder = asText(path).slice(0, asText(path).lastIndexOf('/') + 1);
    // Released playbooks may put "/name" after the folder of a file in the root.
    if (!isAnsible()) return folder.slice(0, -1);
    return /^\/*$/.test(folder) ? folder : folder.replace(/(?<!\/)\/+$/, '');
  }),
  splitext: takes('path', (path) => {
    const text = asText(path);
    const dot = text.lastIndexOf('.');
    const hasEnding = dot > text.lastIndexOf('/') && /[^.]/.test(text.slice(text.lastIndexOf('/') + 1, dot));
    return tuple(hasEnding ? [text.slice(0, dot), text.slice(dot)] : [text, '']);
  }),
  normpath: takes('path', (path) => posix.normalize(asText(path)).replace(/(?<=.)\/$/, '')),
  path_join: takes('paths', (paths) =>
    (typeof paths === 'string' ? [paths] : itemsOf(paths).map(asText)).reduce(
      (path, part) =>
        part.startsWith('/') ? part : path === '' || path.endsWith('/') ? path + part : `${path}/${part}`,
      '',
    ),
  ),
};

const isAbsolute = takes('path', (path) => asText(path).startsWith('/'));

export const PATH_TESTS: Library = { abs: isAbsolute, is_abs: isAbsolute };
