// Everything that a task may use. The built-in tasks import nothing else from lib/.
export { groupBy, unique, uniqueBy } from './collections.ts';
export { readDocument } from './document/document.ts';
export * as field from './document/fields.ts';
export type { SecretSource, Static } from './document/fields.ts';
export type { Path } from './document/shape.ts';
export { decodeText, readUserFile } from './document/text-file.ts';
export type { ClusterCheck, RolloutGroup } from './engine/groups.ts';
export {
  type ClusterContext,
  type Description,
  defineFact,
  defineTask,
  type Fact,
  type Finding,
  liveFact,
  type NodeContext,
  type Restoration,
  type Task,
  type Validation,
} from './engine/task.ts';
export { causeOf, InputError, NodeError } from './errors.ts';
export type { Cluster, Inventory, Node, Topology, Vip, VipHost } from './inventory/inventory.ts';
export type { ReadContext } from './inventory/load.ts';
export { reportRepeats } from './inventory/repeats.ts';
export { isPlaceholder, type Secret } from './inventory/secrets.ts';
export { evaluateSelector } from './inventory/select.ts';
export * from './network.ts';
export { allProbes, mapProbe, type Probe, probe } from './remote/probe.ts';
export { commandLine, quote, shellScript } from './remote/quote.ts';
export { block } from './resources/block.ts';
export { command } from './resources/command.ts';
export { file } from './resources/file.ts';
export { readFile } from './resources/file-content.ts';
export { NETWORK_ACCESS, packageTag, systemPackage } from './resources/package.ts';
export type { Action, Resource } from './resources/resource.ts';
export { reloadSystemd, restart, runningUnits, service } from './resources/service.ts';
export { sysctl } from './resources/sysctl.ts';
export { suggest } from './suggest.ts';
