import type { Module } from '../../module.ts';
import { assemble } from './assemble.ts';
import { blockinfile } from './blockinfile.ts';
import { copy } from './copy.ts';
import { fetch } from './fetch.ts';
import { file } from './file.ts';
import { find } from './find.ts';
import { getUrl } from './get-url.ts';
import { iniFile } from './ini-file.ts';
import { lineinfile } from './lineinfile.ts';
import { replace } from './replace.ts';
import { slurp } from './slurp.ts';
import { stat } from './stat.ts';
import { tempfile } from './tempfile.ts';
import { template } from './template.ts';
import { unarchive } from './unarchive.ts';
import { uri } from './uri.ts';
import { waitFor } from './wait-for.ts';

export const FILE_MODULES: Module[] = [
  assemble,
  blockinfile,
  copy,
  fetch,
  file,
  find,
  getUrl,
  iniFile,
  lineinfile,
  replace,
  slurp,
  stat,
  tempfile,
  template,
  unarchive,
  uri,
  waitFor,
];
