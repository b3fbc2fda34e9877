import type { Module } from '../../module.ts';

export const COMMAND_MODULES: Module[] = [];
