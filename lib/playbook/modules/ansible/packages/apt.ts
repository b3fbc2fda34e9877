import { posix } from 'node:path';
import { choice, flag, integer } from '../../../../document/fields.ts';
import { allProbes } from '../../../../remote/probe.ts';
import { commandLine } from '../../../../remote/quote.ts';
import { command } from '../../../../resources/command.ts';
import type { PackageRequest } from '../../../../resources/packages/request.ts';
import {
  type Built,
  defineModule,
  failure,
  type ModuleContext,
  question,
  type Result,
  type Work,
} from '../../module.ts';
import { alias, noEffect, type Values } from '../../params.ts';
import { namesIn, PLACEMENT, packageNames, packageStep, word } from './built.ts';
import { afterDownload, downloading, downloadPath, isUrl, shownUrl } from './download.ts';
import { RETRIES, withAptLists } from './lists.ts';
import { optionsOf, outcomeOf } from './outcome.ts';

export const APT_PARAMS = {
  name: alias(packageNames, 'package', 'pkg'),
  state: choice(['present', 'latest', 'absent', 'build-dep', 'fixed']),
  deb: word,
  upgrade: choice(['no', 'yes', 'safe', 'full', 'dist'], { aliases: { true: 'yes', false: 'no' } }),
  update_cache: alias(flag(), 'update-cache'),
  cache_valid_time: integer(0, 2 ** 31),
  ...RETRIES,
  purge: flag(),
  autoremove: flag(),
  autoclean: flag(),
  clean: flag(),
  default_release: alias(word, 'default-release'),
  install_recommends: alias(flag(), 'install-recommends'),
  only_upgrade: flag(),
  force: flag(),
  fail_on_autoremove: flag(),
  allow_unauthenticated: alias(flag(), 'allow-unauthenticated'),
  allow_downgrade: alias(flag(), 'allow-downgrade', 'allow_downgrades', 'allow-downgrades'),
  allow_change_held_packages: flag(),
  dpkg_options: word,
  policy_rc_d: integer(0, 255),
  lock_timeout: integer(0, 86_400),
  force_apt_get: noEffect('apt-get does all the work, and aptitude none.'),
  auto_install_module_deps: noEffect('The node needs no Python.'),
};

type Apt = Values<typeof APT_PARAMS>;

const STATES = {
  present: 'present',
  fixed: 'present',
  latest: 'latest',
  absent: 'absent',
  'build-dep': 'buildable',
} as const;

export const apt = defineModule({
  name: 'apt',
  summary: 'Installs, upgrades and removes packages with apt.',
  differences: [
    "A plan does not update the package lists, so it shows the versions of today's lists.",
    'If the lists lack a package, or name a file that is gone, they are updated once and the install is tried again.',
    'Marking a named package as installed by hand counts as a change, because a plan shows all that is written.',
    'needrestart is kept from restarting other services, because that would disturb them outside a wave.',
    '`stdout` holds both of the streams of apt-get.',
  ],
  params: APT_PARAMS,
  build: buildApt,
});

export function buildApt(values: Apt, context: ModuleContext): Work {
  const { deb, upgrade = 'no', state = 'present', name } = values;
  if ([deb, name, upgrade === 'no' ? undefined : upgrade].filter((one) => one !== undefined).length > 1)
    return failure('parameters are mutually exclusive: deb|package|upgrade');
  if (deb && state !== 'present') return failure('deb only supports state=present');
  const names = namesIn(name);
  const invalid = names.find((one) => /=.*=|\s|-$/.test(one));
  if (invalid) return failure(`invalid package spec: ${invalid}`);
  if (state === 'latest' && names.includes('*') && names.length > 1)
    return failure('unable to install additional packages when upgrading all installed packages');
  return withAptLists(values, context, (lists) => {
    const request = requestOf(values);
    if (deb) return installFiles(deb, { ...request, state: 'present', names: [] }, lists, context);
    const wanted = stateOf(values, names);
    const step =
      wanted && packageStep({ ...request, state: wanted, names: names.filter((one) => one !== '*') }, lists, context);
    const resources = [...cleanings(values), ...(step?.resources ?? [])];
    if (resources.length === 0) return { result: { ...lists, changed: lists.cache_updated } };
    return { placement: PLACEMENT, ...step, resources };
  });
}

function stateOf(
  { upgrade = 'no', state = 'present', autoremove }: Apt,
  names: string[],
): PackageRequest['state'] | undefined {
  if (upgrade === 'dist' || upgrade === 'full') return 'dist-upgraded';
  if (upgrade !== 'no' || (state === 'latest' && names.includes('*'))) return 'upgraded';
  if (names.some((name) => name !== '*')) return STATES[state];
  return autoremove ? 'autoremoved' : undefined;
}

function requestOf(values: Apt): Omit<PackageRequest, 'state' | 'names'> {
  const { dpkg_options = 'force-confdef,force-confold', lock_timeout = 60, default_release, force } = values;
  const recommends = values.install_recommends ?? (values.deb ? false : undefined);
  const settings = [
    ...namesIn([dpkg_options]).map((option) => `Dpkg::Options::=--${option}`),
    `DPkg::Lock::Timeout=${lock_timeout}`,
    ...(recommends === undefined ? [] : [`APT::Install-Recommends=${recommends}`]),
    ...(default_release ? [`APT::Default-Release=${default_release}`] : []),
  ];
  const switches = optionsOf({
    '--auto-remove': values.autoremove,
    '--no-remove': values.fail_on_autoremove && values.state !== 'absent',
    '--fix-broken': values.state === 'fixed',
    '--allow-unauthenticated': values.allow_unauthenticated || force,
    '--allow-change-held-packages': values.allow_change_held_packages || force,
    '--allow-remove-essential': force,
  });
  return {
    manager: 'apt',
    options: [...settings.flatMap((setting) => ['-o', setting]), ...switches],
    purge: values.purge && (values.state === 'absent' || (values.autoremove && !values.name)),
    onlyUpgrade: values.only_upgrade,
    allowDowngrade: values.allow_downgrade || force,
    policy: values.policy_rc_d,
  };
}

function cleanings({ clean, autoclean, name, upgrade = 'no' }: Apt): Built['resources'] {
  const isAlone = !name?.length && upgrade === 'no';
  const simulation = 'apt-get -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= --simulate autoclean';
  const isEmpty = '! ls /var/cache/apt/archives/*.deb';
  return [
    ...(clean
      ? [command({ name: "empty apt's cache", script: 'apt-get clean', unless: isAlone ? undefined : isEmpty })]
      : []),
    ...(autoclean && isAlone
      ? [
          command({
            name: "drop old files from apt's cache",
            script: 'apt-get -y autoclean',
            unless: `! ${simulation} | grep -q '^Del '`,
          }),
        ]
      : []),
  ];
}

function installFiles(typed: string, request: PackageRequest, lists: Result, context: ModuleContext): Work {
  const install = (files: string[]): Work => {
    const read = (file: string): string =>
      commandLine('dpkg-deb', '--show', `--showformat=\${Package}=\${Version}`, file);
    return question(allProbes(files.map((file) => outcomeOf(read(file)))), {
      about: files,
      next(outcomes) {
        const failed = outcomes.find(({ status }) => status !== 0);
        if (failed) return failure(`Unable to install package: ${failed.output}`);
        return packageStep({ ...request, files, names: outcomes.map(({ output }) => output) }, lists, context);
      },
    });
  };
  if (!isUrl(typed)) return install(namesIn([typed]).map((file) => onNode(file, context)));
  const path = downloadPath(typed, '.deb');
  return downloading(
    { url: typed },
    path,
    context,
    () => install([path]),
    () => afterDownload(shownUrl(typed), 'install', typed, true),
  );
}

// apt takes only a name with a slash for a file.
function onNode(file: string, { homes }: ModuleContext): string {
  return file.startsWith('/') ? file : posix.resolve(homes().login, file.replace(/^~(?=\/)/, homes().own));
}
