import type { Module } from '../../module.ts';
import { blockinfile } from './blockinfile.ts';
import { copy } from './copy.ts';
import { file } from './file.ts';
import { iniFile } from './ini-file.ts';
import { lineinfile } from './lineinfile.ts';
import { replace } from './replace.ts';
import { slurp } from './slurp.ts';
import { stat } from './stat.ts';
import { template } from './template.ts';

export const FILE_MODULES: Module[] = [blockinfile, copy, file, iniFile, lineinfile, replace, slurp, stat, template];
