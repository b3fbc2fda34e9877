import { kubernetes } from './harness/cluster/programs.ts';
import { prepare as prepareRpm } from './rpm.prepare.ts';

export async function prepare({ includesLong }) {
  if (!includesLong) return;
  await kubernetes.ensure();
  await prepareRpm({ includesLong });
}
