import { NodeError } from '../errors.ts';
import { blockKind } from './block.ts';
import { commandKind } from './command.ts';
import { editKind } from './edit.ts';
import { fileKind } from './file.ts';
import { kernelModuleKind } from './kernel-module.ts';
import { kernelSettingKind } from './kernel-setting.ts';
import type { ResourceKind } from './kind.ts';
import { lineKind } from './line.ts';
import { debconfKind } from './packages/debconf.ts';
import { rpmKeyKind } from './packages/rpm-key.ts';
import { selectionKind } from './packages/selection.ts';
import { versionedPackageKind } from './packages/versions.ts';
import { pathKind } from './path.ts';
import type { Json } from './resource.ts';
import { serviceKind } from './service.ts';
import { sysctlKind } from './sysctl.ts';
import { treeKind } from './tree.ts';
import { undoableKinds } from './undoable.ts';
import { unitKind } from './unit.ts';
import { unitMaskKind } from './unit-mask.ts';
import { userKind } from './user.ts';

export const KINDS = [
  fileKind,
  blockKind,
  lineKind,
  editKind,
  pathKind,
  treeKind,
  commandKind,
  versionedPackageKind,
  selectionKind,
  debconfKind,
  rpmKeyKind,
  serviceKind,
  unitKind,
  sysctlKind,
  kernelModuleKind,
  userKind,
  unitMaskKind,
  kernelSettingKind,
  ...undoableKinds,
] as ResourceKind<Json>[];

export function kindCalled(name: string): ResourceKind<Json> {
  const kind = KINDS.find((known) => known.name === name);
  if (kind) return kind;
  throw new NodeError(`it records a resource of the kind "${name}", which this release cannot remove or bring back`, {
    remedy: 'Upgrade provision.',
  });
}
