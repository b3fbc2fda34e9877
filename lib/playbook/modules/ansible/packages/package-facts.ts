import { groupBy } from '../../../../collections.ts';
import { choice } from '../../../../document/fields.ts';
import { probe } from '../../../../remote/probe.ts';
import { shellScript } from '../../../../remote/quote.ts';
import { defineModule, failure, question } from '../../module.ts';
import { commaList } from '../../params.ts';
import { word } from './built.ts';

const DATABASES: Record<string, string[]> = {
  auto: ['apt', 'rpm'],
  apt: ['apt'],
  ...Object.fromEntries(['rpm', 'dnf', 'dnf5', 'yum', 'zypper'].map((name) => [name, ['rpm']])),
};

type Package = { name: string; source: string; [key: string]: unknown };

export const packageFacts = defineModule({
  name: 'package_facts',
  summary: 'Sets the fact `packages`, which lists the installed versions of each package.',
  differences: ["A package of apt has no `origin`, because only apt's whole cache could tell it."],
  params: { manager: commaList(word), strategy: choice(['first', 'all']) },
  isReadOnly: true,
  factsSet: () => ['packages'],
  build({ manager = ['auto'], strategy = 'first' }) {
    const unknown = manager.filter((name) => !DATABASES[name.toLowerCase()]);
    if (unknown.length > 0) return failure(`Unsupported package managers requested: ${unknown.join(', ')}`);
    const wanted = new Set(manager.flatMap((name) => DATABASES[name.toLowerCase()] ?? []));
    return question(probe(shellScript('lib/playbook/modules/ansible/packages/shell/list-packages.sh'), parsePackages), {
      about: ['/var/lib/dpkg/status', '/var/lib/rpm'],
      next(all) {
        const lists = [...wanted]
          .map((name) => all.filter(({ source }) => source === name))
          .filter(({ length }) => length > 0);
        if (lists.length === 0)
          return failure(`Could not detect a supported package manager from the following list: ${manager.join(', ')}`);
        const packages = Object.fromEntries(
          groupBy(lists.slice(0, strategy === 'first' ? 1 : undefined).flat(), ({ name }) => name),
        );
        return { result: { ansible_facts: { packages } }, facts: { packages } };
      },
    });
  },
});

export function parsePackages(output: string): Package[] {
  const rows = output.split('\n').map((line) => line.split('\t'));
  const native = ['all', rows.find(([source, name]) => source === 'apt' && name === 'dpkg')?.[3]];
  return rows.flatMap(([source = '', name = '', version, arch, more, last = '']): Package[] => {
    if (source === 'rpm') {
      const [epoch, shown] = [last, arch].map((value) => (value === '(none)' ? null : value));
      return [{ name, version, release: more, epoch, arch: shown, source }];
    }
    if (source !== 'apt' || ['not-installed', 'config-files'].includes(last)) return [];
    return [{ name: native.includes(arch) ? name : `${name}:${arch}`, version, arch, category: more, source }];
  });
}
