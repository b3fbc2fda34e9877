import {
  block,
  type Description,
  defineFact,
  field,
  mapProbe,
  NodeError,
  readFile,
  restart,
  type Static,
} from '../../lib/task-api.ts';

const { flag, object, optional, text } = field;

export const DEFAULT_FOLDER = '/etc/containerd/certs.d';
const CONFIG = '/etc/containerd/config.toml';
const MARKER = 'registry-mirror';
const REGISTRY_TABLE = '[plugins."io.containerd.grpc.v1.cri".registry]';

const schema = object({ hostsFolder: optional(text()), isExtensible: flag(), isMissing: optional(flag()) });
type ContainerdConfig = Static<typeof schema>;

/** How containerd's own configuration stands to hosts.toml files. */
export const containerdConfig = defineFact({
  name: 'containerd',
  schema,
  probe: mapProbe(readFile(CONFIG), (found) =>
    found ? readContainerdConfig(String(found.content)) : { isExtensible: false, isMissing: true },
  ),
  assume: () => ({ hostsFolder: DEFAULT_FOLDER, isExtensible: true }),
});

export function readContainerdConfig(config: string): ContainerdConfig {
  const theirs = config
    .replace(new RegExp(`^# BEGIN provision ${MARKER}$.*^# END provision ${MARKER}$`, 'ms'), '')
    .replaceAll(/^\s*#.*/gm, '');
  const version = Number(/^\s*version\s*=\s*(\d+)/m.exec(theirs)?.[1] ?? 1);
  const table = /^\s*\[plugins\.["']io\.containerd\.(?:grpc\.v1\.cri|cri\.v1\.images)["']\.registry\]([^[]*)/m.exec(
    theirs,
  )?.[1];
  const folder = /config_path\s*=\s*["'](\/[^"':]*)/.exec(table ?? '')?.[1];
  // With one of these beside config_path, containerd starts without its CRI plugin.
  const hasOldTables = /\.registry\.(mirrors\.|configs\..*\.tls\])/.test(theirs);
  // containerd 2, the only one that reads version 3, looks in the default folder by itself.
  return {
    hostsFolder: folder ?? (version >= 3 && !hasOldTables ? DEFAULT_FOLDER : undefined),
    isExtensible: version === 2 && table === undefined && !hasOldTables,
  };
}

/** What it takes for containerd to read hosts.toml files. */
export function enableHostFiles({ hostsFolder, isExtensible, isMissing }: ContainerdConfig): Description {
  if (hostsFolder !== undefined) return { resources: [] };
  const setting = `config_path = "${DEFAULT_FOLDER}"`;
  // A file written now would stand in the way of the package's own.
  if (isMissing) {
    const warning = `there is no ${CONFIG}, so the mirrors may not be used yet. Apply again once containerd is set up`;
    return { resources: [], warnings: [warning] };
  }
  if (!isExtensible) {
    throw new NodeError(`${CONFIG} does not let containerd read hosts.toml files`, {
      remedy: `It needs "version = 2" and, under ${REGISTRY_TABLE}, the line ${setting} and neither "mirrors" nor "tls" tables. Set that and restart containerd.`,
    });
  }
  return {
    resources: [
      block({
        path: CONFIG,
        marker: MARKER,
        content: `${REGISTRY_TABLE}\n  ${setting}`,
        sensitive: ['(?<=(password|auth|token)\\s*=).*'],
        notify: [restart('containerd')],
      }),
    ],
    validations: [
      {
        name: 'containerd config dump',
        script: `! command -v containerd >/dev/null || containerd --config "$(staged_for_root ${CONFIG})" config dump >/dev/null`,
        paths: [CONFIG],
        remedy: `Add ${setting} to ${CONFIG} yourself.`,
      },
    ],
  };
}
