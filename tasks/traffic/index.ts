export { drainHooks, drainPeers } from './hooks.ts';
export { connectionsTo, isServer, trafficTask } from './task.ts';
