import { kernelModuleSetting } from './kernel-module.ts';
import { pathSetting } from './path.ts';
import type { Setting } from './setting.ts';
import { unitSetting } from './unit.ts';
import { userSetting } from './user.ts';

/** By kind. */
export const SETTINGS: Record<string, Setting | undefined> = Object.fromEntries(
  [pathSetting, unitSetting, userSetting, kernelModuleSetting].map((setting) => [setting.kind, setting as Setting]),
);
