import { jointProbe, type Probe } from '../../remote/probe.ts';
import { quote, shellScript } from '../../remote/quote.ts';
import { type Forecast, parseApt, parseDnf, parseZypper } from './forecast.ts';

export type Manager = 'apt' | 'dnf' | 'yum' | 'zypper';

/** What a package manager is to bring about. */
export interface PackageRequest {
  manager: Manager;
  /**
   * `upgraded`, `dist-upgraded` and `autoremoved` concern all packages. `buildable` has what the named ones need to be
   * built. `restored` has each NAME=VERSION that is installed in another version, if a repository still offers it.
   */
  state: 'present' | 'latest' | 'absent' | 'upgraded' | 'dist-upgraded' | 'autoremoved' | 'buildable' | 'restored';
  /** In the manager's own words, with versions and wildcards. */
  names: string[];
  /** With apt: these are installed unless the node has `names`. */
  files?: string[];
  purge?: boolean;
  /** What is not installed stays so. */
  onlyUpgrade?: boolean;
  allowDowngrade?: boolean;
  /** Names, with wildcards, of packages that keep their versions. With this list, so do those that the node holds. */
  heldBack?: string[];
  /** For the manager's command line. zypper wants its global ones before the command. */
  options?: string[];
  globalOptions?: string[];
  /** What /usr/sbin/policy-rc.d answers meanwhile. 101 keeps services from starting. */
  policy?: number;
  environment?: Record<string, string>;
  /** The file that keeps what the manager prints. */
  log?: string;
}

const USUAL_LOG = '/run/provision-packages.log';

/** The name of one version, as this manager wants it. */
export function atVersion(manager: Manager, name: string, version: string): string {
  return `${name}${manager === 'apt' || manager === 'zypper' ? '=' : '-'}${version}`;
}

export function forecast(request: PackageRequest): Probe<Forecast> {
  const parse = { apt: parseApt, dnf: parseDnf, yum: parseDnf, zypper: parseZypper }[request.manager];
  return jointProbe(scriptOf(request), [variablesOf(request, '')], parse);
}

/** It works out again what is needed, so its text does not depend on the node. */
export function changeScript(request: PackageRequest): string {
  return exported(request.environment) + shellScript(scriptOf(request), variablesOf(request, request.log ?? USUAL_LOG));
}

export function exported(environment: Record<string, string> = {}): string {
  return Object.entries(environment)
    .map(([name, value]) => `export ${quote(`${name}=${value}`)}\n`)
    .join('');
}

function scriptOf({ manager }: PackageRequest): string {
  return manager === 'apt' ? 'lib/resources/packages/shell/apt.sh' : 'lib/resources/packages/shell/rpm.sh';
}

// A list has one item a line, and a switch is "yes" or empty.
function variablesOf(request: PackageRequest, log: string): string {
  const { manager, state, names, files, purge, onlyUpgrade, allowDowngrade, heldBack, globalOptions, policy } = request;
  const options = [
    ...(request.options ?? []),
    ...(manager === 'apt' && allowDowngrade ? ['--allow-downgrades'] : []),
    ...(manager === 'dnf' || manager === 'yum' ? (heldBack ?? []) : []).map((name) => `--exclude=${name}`),
  ];
  const variables = {
    manager,
    state,
    specs: names,
    files,
    purge,
    only_upgrade: onlyUpgrade,
    allow_downgrade: allowDowngrade,
    held_back: heldBack,
    keeps_holds: heldBack !== undefined,
    options,
    global_options: globalOptions,
    policy,
    log,
  };
  return Object.entries(variables)
    .map(([name, value = '']) => [name, typeof value === 'boolean' ? (value ? 'yes' : '') : [value].flat().join('\n')])
    .map(([name, value = '']) => `${name}=${quote(value)}`)
    .join(' ');
}
