import type { Module } from '../../module.ts';
import { slurp } from './slurp.ts';

export const FILE_MODULES: Module[] = [slurp];
