// Everything that a task may use. The built-in tasks import nothing else from lib/.
export { groupBy, remember, unique, uniqueBy } from './collections.ts';
export { type Findings, readDocument } from './document/document.ts';
export * as field from './document/fields.ts';
export type { SecretSource, Static } from './document/fields.ts';
export type { Path } from './document/shape.ts';
export { decodeText, readUserFile } from './document/text-file.ts';
export type { ClusterCheck, RolloutGroup } from './engine/rollout/groups.ts';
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
export { causeOf, InputError, NodeError, type Problem } from './errors.ts';
export type { Cluster, Inventory, Node, Topology, Vip, VipHost } from './inventory/inventory.ts';
export type { ReadContext } from './inventory/load.ts';
export { reportRepeats } from './inventory/repeats.ts';
export { isPlaceholder, type Secret } from './inventory/secrets.ts';
export { evaluateSelector } from './inventory/select.ts';
export * from './network.ts';
export { resolveUserPath } from './paths.ts';
export type { Entry, SourcePlay } from './playbook/read/playbook.ts';
export { STEP_KEYS } from './playbook/read/schema.ts';
export type { Variables } from './playbook/read/variables.ts';
export { osRelease } from './remote/os-release.ts';
export { allProbes, mapProbe, type Probe, probe } from './remote/probe.ts';
export { commandLine, quote, shellScript } from './remote/quote.ts';
export { absentBlock, block } from './resources/block.ts';
export { type CommandOptions, command } from './resources/command.ts';
export { boundedTest, statusWithin } from './resources/condition.ts';
export { absentFile, file } from './resources/file.ts';
export { readFile } from './resources/file-content.ts';
export { kernelModule } from './resources/kernel-module.ts';
export { line } from './resources/line.ts';
export { localFile } from './resources/local-file.ts';
export { chosenPackage, NETWORK_ACCESS, packageTag, providersOf, systemPackage } from './resources/package.ts';
export { absentPath, attributes, directory, link } from './resources/path.ts';
export type { Action, Difference, Hook, Hook as Errand, Resource } from './resources/resource.ts';
export { reloadSystemd, restart, runningUnits, service } from './resources/service.ts';
export { absentSysctl, sysctl } from './resources/sysctl.ts';
export { cycleUnit, unitHandler, unitState } from './resources/unit.ts';
export { user } from './resources/user.ts';
export { suggest } from './suggest.ts';
