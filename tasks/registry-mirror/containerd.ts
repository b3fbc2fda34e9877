import { block, type Description, NodeError, restart, shellScript, uniqueBy } from '../../lib/task-api.ts';
import { isOlder } from '../versions/index.ts';
import { DEFAULT_FOLDER, LOGINS_MARKER, registryTable } from './config-edit.ts';
import { type ContainerdConfig, DEFAULT_CONFIG, refuseSystemFile, withEffectiveConfig } from './containerd-config.ts';
import { encodeLogin, type Resolve } from './credentials.ts';
import { enableHostFiles } from './enable.ts';
import { hostFiles } from './host-files.ts';
import type { Mirror } from './settings.ts';
import { dotted } from './toml-lines.ts';

// Older ones do not pass a header of hosts.toml on to a registry's token service. They need the table "configs", which
// newer ones have deprecated.
const PASSES_HEADERS = '2.1';

export function describeContainerd(mirrors: Mirror[], config: ContainerdConfig, resolve: Resolve): Description[] {
  const { version, isMissing, hostsFolder = DEFAULT_FOLDER } = config;
  const enabling = enableHostFiles(config, mirrors);
  const isOld = version !== undefined && isOlder(version, PASSES_HEADERS);
  const logins = uniqueBy(mirrors, ({ hostPort }) => hostPort).flatMap(({ hostPort, login }) =>
    login ? { hostPort, auth: encodeLogin(login, resolve) } : [],
  );
  // The path tells a fact that was read from one that `render` assumes.
  const isUnsure = logins.length > 0 && version === undefined && config.path !== undefined && !isMissing;
  const warning = 'containerd is not installed yet, and its version decides where logins go. Apply again once it is';
  return [
    { resources: hostFiles(mirrors, { hostsFolder, hasLogins: !isOld, resolve }), warnings: isUnsure ? [warning] : [] },
    enabling,
    ...(isOld && logins.length > 0 ? [loginTables(logins, config)] : []),
  ];
}

function loginTables(logins: { hostPort: string; auth: string }[], config: ContainerdConfig): Description {
  const { path, table, foreign } = config.logins ?? {
    path: DEFAULT_CONFIG,
    table: registryTable({ value: '2' }),
    foreign: [] as string[],
  };
  const { obstacle } = refuseSystemFile(path) ?? {};
  if (obstacle) throw new NodeError(obstacle.cause, { remedy: obstacle.remedy });
  const hosts = logins.map(({ hostPort }) => hostPort);
  const taken = hosts.find((host) => foreign.includes(host));
  if (taken) {
    throw new NodeError(`${path} already has a login for ${taken}`, {
      remedy: 'Delete its "auth" table there, or the login in registryMirrors.',
    });
  }
  const content = logins
    .map(({ hostPort, auth }) => `[${dotted([...table, 'configs', hostPort, 'auth'])}]\n  auth = "${auth}"`)
    .toSorted()
    .join('\n');
  const notify = [restart('containerd')];
  return {
    resources: [
      block({ path, marker: LOGINS_MARKER, content, mode: 0o600, enforcesMode: true, sensitive: true, notify }),
    ],
    validations: [
      {
        name: 'containerd config dump, with the logins',
        script: withEffectiveConfig(shellScript('tasks/registry-mirror/shell/check-logins.sh', path, ...hosts)),
        paths: [path],
        remedy: `Look in ${path} and its imports for what overrides or rules out [${dotted([...table, 'configs'])}].`,
      },
    ],
  };
}
