// What the author of a task needs. docs/tasks.md describes each name, and a test keeps the two alike.

export type { SecretSource, Static } from '../document/fields.ts';
export * as field from '../document/fields.ts';
export type { Path } from '../document/shape.ts';
export type { ClusterCheck, RolloutGroup } from '../engine/rollout/groups.ts';
export {
  type ClusterContext,
  type Description,
  defineFact,
  defineTask,
  type Fact,
  type Finding,
  type NodeContext,
  type Restoration,
  type Task,
  type Validation,
} from '../engine/task.ts';
export { InputError, NodeError, type Problem } from '../errors.ts';
export type { Cluster, Inventory, Node, Topology, Vip, VipHost } from '../inventory/inventory.ts';
export type { ReadContext } from '../inventory/load.ts';
export type { Secret } from '../inventory/secrets.ts';
export { evaluateSelector } from '../inventory/select.ts';
export { allProbes, mapProbe, type Probe, probe } from '../remote/probe.ts';
export { commandLine, quote } from '../remote/quote.ts';
export { absentBlock, block } from '../resources/block.ts';
export { type CommandOptions, command } from '../resources/command.ts';
export { absentFile, file } from '../resources/file.ts';
export { readFile } from '../resources/file-content.ts';
export { kernelModule } from '../resources/kernel-module.ts';
export { line } from '../resources/line.ts';
export { localFile } from '../resources/local-file.ts';
export { NETWORK_ACCESS, packageTag, systemPackage } from '../resources/package.ts';
export { absentPath, attributes, directory, link } from '../resources/path.ts';
export type { Action, Resource } from '../resources/resource.ts';
export { reloadSystemd, restart, service } from '../resources/service.ts';
export { absentSysctl, sysctl } from '../resources/sysctl.ts';
export { unitHandler, unitState } from '../resources/unit.ts';
export { user } from '../resources/user.ts';
