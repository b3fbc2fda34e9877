import type { Module } from '../../module.ts';

export const PACKAGE_MODULES: Module[] = [];
