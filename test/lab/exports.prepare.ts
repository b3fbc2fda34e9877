import { kubernetes } from './harness/cluster/programs.ts';

export const prepare = ({ includesLong }) => (includesLong ? kubernetes.ensure() : undefined);
