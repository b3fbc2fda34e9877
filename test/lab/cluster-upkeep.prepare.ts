import { kubernetes } from './harness/cluster/programs.ts';
import { promtool } from './support/promtool.ts';

export const prepare = ({ includesLong }) => includesLong && Promise.all([kubernetes.ensure(), promtool.ensure()]);
