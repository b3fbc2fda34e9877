import { choice, flag } from '../../../../document/fields.ts';
import { commandLine } from '../../../../remote/quote.ts';
import type { PackageRequest } from '../../../../resources/packages/request.ts';
import { defineModule, failure, type ModuleContext, type Work } from '../../module.ts';
import { alias, noEffect, required, type Values } from '../../params.ts';
import { namesIn, packageNames, packageStep, word } from './built.ts';
import { withRpmFiles } from './download.ts';
import { withRpmLists } from './lists.ts';
import { optionsOf } from './outcome.ts';

export const ZYPPER_PARAMS = {
  name: required(packageNames, 'pkg'),
  state: choice(['present', 'latest', 'absent', 'dist-upgrade'], {
    aliases: { installed: 'present', removed: 'absent' },
  }),
  type: choice(['package', 'pattern', 'product']),
  update_cache: alias(flag(), 'refresh'),
  disable_gpg_check: flag(),
  auto_import_keys: flag(),
  disable_recommends: flag(),
  force_resolution: flag(),
  oldpackage: flag(),
  allow_vendor_change: flag(),
  replacefiles: flag(),
  clean_deps: flag(),
  extra_args: word,
  extra_args_precommand: word,
  quiet: noEffect("zypper's output is shown only if it fails."),
  simple_errors: noEffect("zypper's output is shown as plain text."),
};

type Zypper = Values<typeof ZYPPER_PARAMS>;

export const zypper = defineModule({
  name: 'zypper',
  collection: 'community.general',
  summary: 'Installs, upgrades and removes packages with zypper.',
  differences: ["A plan does not update the package lists, so it shows the versions of today's lists."],
  params: ZYPPER_PARAMS,
  build: buildZypper,
});

export function buildZypper(values: Zypper, context: ModuleContext): Work {
  const { state = 'present', type = 'package', update_cache } = values;
  const typed = namesIn(values.name);
  const isAll = typed.includes('*');
  if (isAll ? state === 'absent' || state === 'present' : state === 'dist-upgrade')
    return failure('The name "*" goes with the states latest and dist-upgrade, and dist-upgrade with no other name.');
  const globalOptions = [
    ...wordsIn(values.extra_args_precommand),
    ...optionsOf({ '--no-gpg-checks': values.disable_gpg_check, '--gpg-auto-import-keys': values.auto_import_keys }),
  ];
  // Any command refreshes the repositories that are set to autorefresh.
  const refresh = commandLine(
    'zypper',
    '--non-interactive',
    '--quiet',
    ...globalOptions,
    update_cache ? 'refresh' : 'list-updates',
  );
  const request: Omit<PackageRequest, 'names'> = {
    manager: 'zypper',
    state: state === 'dist-upgrade' ? 'dist-upgraded' : isAll ? 'upgraded' : state,
    globalOptions,
    options: [...optionsFor(values), ...wordsIn(values.extra_args)],
    allowDowngrade: values.oldpackage || typed.some((name) => /[<=>]/.test(name)),
  };
  const names = isAll ? [] : typed.map((name) => (type === 'package' ? name : `${type}:${name}`));
  return withRpmLists(update_cache || isAll || state === 'latest' ? refresh : undefined, context, () =>
    typed.length === 0
      ? { result: { rc: 0 } }
      : withRpmFiles(names, true, context, (local) =>
          packageStep({ ...request, names: local }, { rc: 0, name: typed, state }, context),
        ),
  );
}

function optionsFor(values: Zypper): string[] {
  if (values.state === 'absent') return optionsOf({ '--clean-deps': values.clean_deps });
  return optionsOf({
    '--auto-agree-with-licenses': true,
    '--no-recommends': values.disable_recommends ?? true,
    '--force-resolution': values.force_resolution,
    '--allow-vendor-change': values.allow_vendor_change,
    '--replacefiles': values.replacefiles,
  });
}

function wordsIn(text = ''): string[] {
  return text.split(' ').filter(Boolean);
}
