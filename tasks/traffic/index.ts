// Takes a node out of the traffic: for `traffic drain`, which writes that down, and around a reboot, which does not.
export { awaitConnections, withConnections } from './connections.ts';
export { drainHooks, drainPeers } from './hooks.ts';
export { isServer } from './servers.ts';
export { type TrafficOrder, trafficTask } from './task.ts';
