import { prepareVm } from './harness/vm/index.ts';

export async function prepare({ includesLong }) {
  if (includesLong) await prepareVm();
}
