import { chosenPackage } from '../../../resources/package.ts';
import { defineModule, SLOT } from '../module.ts';
import { flag } from '../../../document/fields.ts';
import { commaList, matching, presence, required } from '../params.ts';

export const packageModule = defineModule({
  name: 'package',
  aliases: ['apt', 'dnf', 'yum', 'zypper'],
  params: {
    // To apt, a final "-" means "remove".
    name: required(commaList(matching(/^\w([\w.+:-]*[\w+])?$/, 'the name of a package')), 'pkg'),
    state: presence,
    // Accepted for Ansible's sake: the lists are always updated before an install.
    update_cache: flag(),
  },
  shorthand: 'name',
  build: ({ name: names, state = 'present' }) => ({
    resources: names.map((name) => chosenPackage(name, state === 'present')),
    placement: { slot: state === 'present' ? SLOT.installs : SLOT.scripts, closes: `packages ${state}` },
  }),
});
