import type { Task } from '../lib/task-api.ts';
import { caCert } from './ca-cert/index.ts';
import { haproxy } from './haproxy/index.ts';
import { keepalived } from './keepalived/index.ts';
import { proxy } from './proxy/index.ts';
import { registryMirror } from './registry-mirror/index.ts';
import { router } from './router/index.ts';

/** The tasks that inventories configure and playbooks name. */
export const TASKS = [proxy, caCert, registryMirror, haproxy, router, keepalived] as Task[];
