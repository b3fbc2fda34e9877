import { choice, flag } from '../../../../document/fields.ts';
import { commandLine } from '../../../../remote/quote.ts';
import type { PackageRequest } from '../../../../resources/packages/request.ts';
import { defineModule, failure, type ModuleContext, type Work } from '../../module.ts';
import { alias, commaList, noEffect, type Values } from '../../params.ts';
import { namesIn, packageNames, packageStep, word } from './built.ts';
import { withRpmFiles } from './download.ts';
import { withRpmLists } from './lists.ts';
import { optionsOf } from './outcome.ts';

const words = commaList(word);

export const DNF_PARAMS = {
  name: alias(packageNames, 'pkg'),
  state: choice(['present', 'latest', 'absent'], { aliases: { installed: 'present', removed: 'absent' } }),
  update_cache: alias(flag(), 'expire-cache'),
  update_only: flag(),
  autoremove: flag(),
  allow_downgrade: flag(),
  allowerasing: flag(),
  best: flag(),
  nobest: flag(),
  bugfix: flag(),
  security: flag(),
  skip_broken: flag(),
  cacheonly: flag(),
  enablerepo: words,
  disablerepo: words,
  enable_plugin: words,
  disable_plugin: words,
  exclude: words,
  disable_excludes: word,
  disable_gpg_check: flag(),
  install_weak_deps: flag(),
  conf_file: word,
  releasever: word,
  sslverify: flag(),
  validate_certs: flag(),
  lock_timeout: noEffect('dnf itself waits for its lock.'),
  use_backend: noEffect("The node's own dnf or yum does the work."),
  auto_install_module_deps: noEffect('The node needs no Python.'),
};

type Dnf = Values<typeof DNF_PARAMS>;

export const dnf = defineModule({
  name: 'dnf',
  aliases: ['yum', 'dnf5'],
  summary: 'Installs, upgrades and removes packages with dnf or yum.',
  differences: [
    "A plan does not update the package lists, so it shows the versions of today's lists.",
    'The result has `stdout`, which is what dnf printed, in place of `results`.',
  ],
  params: DNF_PARAMS,
  build: buildDnf,
});

export function buildDnf(values: Dnf, context: ModuleContext): Work {
  const names = namesIn(values.name);
  const { autoremove, state = autoremove ? 'absent' : 'present', update_cache } = values;
  if (autoremove && state !== 'absent') return failure('Autoremove should be used alone or with state=absent');
  const manager = context.facts()?.package_manager === 'yum' ? 'yum' : 'dnf';
  const options = optionsFor(values, manager);
  // dnf fetches only the lists that have expired, unless it is told otherwise.
  const refresh = commandLine(
    manager,
    '-y',
    '-q',
    ...options,
    ...optionsOf({ '--refresh': update_cache && manager === 'dnf' }),
    'makecache',
  );
  const needsLists = !values.cacheonly && (update_cache || state === 'latest');
  return withRpmLists(needsLists ? refresh : undefined, context, () => {
    if (names.length === 0 && !autoremove)
      return { result: { msg: update_cache ? 'Cache updated' : 'Nothing to do', rc: 0, results: [] } };
    const isAll = state === 'latest' && names.includes('*');
    const request: Omit<PackageRequest, 'names'> = {
      manager,
      state: isAll ? 'upgraded' : names.length === 0 ? 'autoremoved' : state,
      options: [
        ...options,
        ...optionsOf({
          '--allowerasing': values.allowerasing,
          '--security': values.security,
          '--bugfix': values.bugfix,
          '--skip-broken': values.skip_broken,
        }),
      ],
      onlyUpgrade: values.update_only && state === 'latest',
      allowDowngrade: values.allow_downgrade,
    };
    return withRpmFiles(isAll ? [] : names, values.validate_certs, context, (local) =>
      packageStep({ ...request, names: local }, { rc: 0 }, context),
    );
  });
}

function optionsFor(values: Dnf, manager: string): string[] {
  const valued = {
    // Those that are enabled by name outrank a wildcard that disables all.
    disablerepo: values.disablerepo,
    enablerepo: values.enablerepo,
    disableplugin: values.disable_plugin,
    enableplugin: values.enable_plugin,
    exclude: values.exclude,
    config: values.conf_file,
    releasever: values.releasever,
  };
  const settings = {
    disable_excludes: values.disable_excludes,
    best: values.nobest === undefined ? values.best : !values.nobest,
    sslverify: values.sslverify,
    install_weak_deps: manager === 'dnf' ? (values.install_weak_deps ?? true) : undefined,
    clean_requirements_on_remove: values.autoremove ?? false,
    localpkg_gpgcheck: !values.disable_gpg_check,
  };
  return [
    ...Object.entries(valued).flatMap(([option, value]) =>
      namesIn([value ?? []].flat()).map((one) => `--${option}=${one}`),
    ),
    ...Object.entries(settings).flatMap(([key, value]) => (value === undefined ? [] : `--setopt=${key}=${value}`)),
    ...optionsOf({ '--nogpgcheck': values.disable_gpg_check, '--cacheonly': values.cacheonly }),
  ];
}
