export { checkRun } from '../../engine/cluster/inspect.ts';
