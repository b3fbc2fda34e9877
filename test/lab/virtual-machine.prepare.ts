import { kubernetes } from './harness/cluster/programs.ts';
import { prepareVm } from './harness/vm/index.ts';

export async function prepare({ includesLong }) {
  if (!includesLong) return;
  await prepareVm();
  await kubernetes.ensure();
}
