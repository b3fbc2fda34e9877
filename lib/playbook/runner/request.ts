export type { RunRequest } from '../../engine/request.ts';
