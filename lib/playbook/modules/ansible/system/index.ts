import type { Module } from '../../module.ts';

export const SYSTEM_MODULES: Module[] = [];
