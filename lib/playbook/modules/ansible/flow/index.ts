import { assert } from './assert.ts';
import { debug } from './debug.ts';
import { fail } from './fail.ts';
import { includeRole } from './include-role.ts';
import { includeTasks } from './include-tasks.ts';
import { includeVars } from './include-vars.ts';
import { meta } from './meta.ts';
import { pause } from './pause.ts';
import { ping } from './ping.ts';
import { setFact } from './set-fact.ts';
import { validateArgumentSpec } from './validate-argument-spec.ts';

export const FLOW_MODULES = [
  setFact,
  includeVars,
  includeTasks,
  includeRole,
  debug,
  assert,
  fail,
  validateArgumentSpec,
  meta,
  pause,
  ping,
];
