import { choice, flag } from '../../../document/fields.ts';
import { chosenPackage } from '../../../resources/package.ts';
import { atVersion, type Manager, type PackageRequest } from '../../../resources/packages/request.ts';
import { packageStep } from '../ansible/packages/built.ts';
import { withFreshLists } from '../ansible/packages/lists.ts';
import { defineModule, failure, type ModuleContext, SLOT, type Work } from '../module.ts';
import { commaList, matching, required, type Values } from '../params.ts';

const APT_SETTINGS = ['Dpkg::Options::=--force-confdef', 'Dpkg::Options::=--force-confold', 'DPkg::Lock::Timeout=300'];
const OPTIONS: Record<Manager, string[]> = {
  apt: APT_SETTINGS.flatMap((setting) => ['-o', setting]),
  dnf: [],
  yum: [],
  zypper: ['--auto-agree-with-licenses', '--no-recommends'],
};

const params = {
  // To apt, a final "-" means "remove".
  name: required(commaList(matching(/^(\w([\w.+:-]*[\w+])?|\*)$/, 'the name of a package')), 'pkg'),
  state: choice(['present', 'absent', 'latest'], { aliases: { installed: 'present', removed: 'absent' } }),
  version: matching(/^\d[\w.+~:*^-]*$/, 'a version such as 2.6.12-1 or 2.6.*'),
  exclude: commaList(matching(/^[\w*][\w.+*-]*$/, 'the name of a package, which may have * in it')),
  only_upgrade: flag(),
  // Only `latest` heeds it: before an install, the lists are updated whenever that is needed.
  update_cache: flag(),
};

export const packageModule = defineModule({
  name: 'package',
  aliases: ['apt', 'dnf', 'yum', 'zypper'],
  params,
  shorthand: 'name',
  build(values, context) {
    const { name: names, state = 'present', version } = values;
    const { refuse } = context;
    if (names.includes('*') && (state !== 'latest' || names.length > 1))
      refuse('name', '"*" stands for all installed packages', 'Give it alone, and with `state: latest`.');
    if (version !== undefined && state !== 'present')
      refuse('version', `a version contradicts "state: ${state}"`, 'Leave out one of the two.');
    for (const key of ['exclude', 'only_upgrade'] as const)
      if (values[key] && state !== 'latest') refuse(key, 'this is for upgrades only', 'Add `state: latest`.');
    if (state === 'latest' || version !== undefined) return withVersions(values, context);
    return {
      resources: names.map((name) => chosenPackage(name, state === 'present')),
      placement: { slot: state === 'present' ? SLOT.installs : SLOT.scripts, closes: `packages ${state}` },
    };
  },
});

function withVersions(values: Values<typeof params>, context: ModuleContext): Work {
  const { name: names, version, exclude = [], only_upgrade, update_cache = true } = values;
  const manager = (context.facts ? context.facts.package_manager : 'apt') as Manager;
  if (!Object.hasOwn(OPTIONS, manager)) return failure('The node has none of apt, dnf, yum and zypper.');
  const step = (request: Omit<PackageRequest, 'manager'>): Work =>
    packageStep({ manager, options: OPTIONS[manager], ...request }, {}, context);
  if (version !== undefined)
    return step({
      state: 'present',
      names: names.map((name) => atVersion(manager, name, version)),
      allowDowngrade: true,
    });
  const upgrade = (): Work =>
    step(
      names.includes('*')
        ? { state: 'upgraded', names: [], heldBack: exclude }
        : { state: 'latest', names, heldBack: exclude, onlyUpgrade: only_upgrade },
    );
  return update_cache ? withFreshLists(manager, context, upgrade) : upgrade();
}
