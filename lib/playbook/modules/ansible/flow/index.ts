import type { Module } from '../../module.ts';

export const FLOW_MODULES: Module[] = [];
