// Tests of what a step has registered.
import { type Library, takes } from '../values/signature.ts';
import { asMapping, type Callable, isTruthy, type Value } from '../values/value.ts';

const succeeded = opposite('failed');
const skipped = flag('skipped');
const changed = takes('result', (result) => {
  const each = asMapping(result).get('results');
  const isOfLoop = !asMapping(result).has('changed') && Array.isArray(each) && each[0] instanceof Map;
  return (isOfLoop ? each : [result]).some((one) => has(one, 'changed'));
});

export const RESULT_TESTS: Library = {
  failed: flag('failed'),
  failure: flag('failed'),
  succeeded,
  success: succeeded,
  successful: succeeded,
  changed,
  change: changed,
  skipped,
  skip: skipped,
  timedout: flag('timedout'),
  // A step that did not run in the background has both started and finished.
  started: takes('result', (result) => isTruthy(asMapping(result).get('started') ?? true)),
  finished: takes('result', (result) => isTruthy(asMapping(result).get('finished') ?? true)),
  unreachable: flag('unreachable'),
  reachable: opposite('unreachable'),
};

function has(result: Value, key: string): boolean {
  return isTruthy(asMapping(result).get(key) ?? false);
}

function flag(key: string): Callable {
  return takes('result', (result) => has(result, key));
}

function opposite(key: string): Callable {
  return takes('result', (result) => !has(result, key));
}
