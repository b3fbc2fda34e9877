import { block, type Description, line, NodeError, restart, shellScript } from '../../lib/task-api.ts';
import { type Requirement, refuseOlder } from '../versions/index.ts';
import { DEFAULT_FOLDER, MARKER, registryTable, tableBlock } from './config-edit.ts';
import { type ContainerdConfig, DEFAULT_CONFIG, withEffectiveConfig } from './containerd-config.ts';
import { hasApiRoot, type Mirror } from './settings.ts';

/** What it takes for containerd to read the hosts.toml files of these mirrors. */
export function enableHostFiles(config: ContainerdConfig, mirrors: Mirror[]): Description {
  const { version, hostsFolder, isExtensible, isMissing, obstacle, path = DEFAULT_CONFIG } = config;
  refuseOlder('containerd', { isInstalled: true, version }, requirementsOf(mirrors));
  if (hostsFolder !== undefined) return { resources: [] };
  // A file written now would stand in the way of the package's own.
  if (isMissing) {
    const warning = `there is no ${path}, so the mirrors may not be used yet. Apply again once containerd is set up, or name another runtime in registryRuntimes`;
    return { resources: [], warnings: [warning] };
  }
  const remedy = `Set the registry's config_path to "${DEFAULT_FOLDER}" yourself, in ${path} or in the import that overrides it, and restart containerd.`;
  if (!isExtensible) {
    throw new NodeError(obstacle?.cause ?? `${path} does not let containerd read hosts.toml files`, {
      remedy: obstacle?.remedy ?? remedy,
    });
  }
  const { edit = { block: tableBlock(registryTable({ value: '2' })) } } = config;
  const options = { path, sensitive: ['(?<=(password|auth|token)\\s*=).*'], notify: [restart('containerd')] };
  const script = withEffectiveConfig(shellScript('tasks/registry-mirror/shell/check-config.sh', DEFAULT_FOLDER));
  return {
    resources: [
      'block' in edit ? block({ ...options, marker: MARKER, content: edit.block }) : line({ ...options, ...edit }),
    ],
    validations: [{ name: 'containerd config dump', script, paths: [path], remedy }],
  };
}

function requirementsOf(mirrors: Mirror[]): Requirement[] {
  const all: (Requirement | false)[] = [
    mirrors.some(({ registry }) => registry === '_default') && {
      version: '1.6.17',
      feature: 'the mirror for _default',
      otherwise: 'name each registry',
    },
    mirrors.some(hasApiRoot) && { version: '1.6', feature: 'a mirror with a path in its URL' },
    { version: '1.5', feature: 'a registry mirror', otherwise: 'leave registryMirrors out' },
  ];
  return all.filter((requirement) => requirement !== false);
}
