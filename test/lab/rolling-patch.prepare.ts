import { kubernetes } from './harness/cluster/programs.ts';

export const prepare = () => kubernetes.ensure();
