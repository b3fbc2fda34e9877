import { flag, integer } from '../../../document/fields.ts';
import { user } from '../../../resources/user.ts';
import { defineModule, SLOT } from '../module.ts';
import { account, alias, commaList, matching, path, presence, required } from '../params.ts';

export const userModule = defineModule({
  name: 'user',
  params: {
    name: required(matching(/^[A-Za-z_][\w.-]{0,31}$/, 'a user name')),
    uid: integer(0, 2 ** 32 - 2),
    group: account,
    groups: commaList(matching(/^[A-Za-z_][\w.-]*$/, 'the name of a group')),
    append: flag(),
    shell: path,
    home: path,
    comment: matching(/^[^:\p{Cc}]*$/u, 'text without a colon'),
    system: flag(),
    create_home: alias(flag(), 'createhome'),
    state: presence,
  },
  shorthand: 'name',
  build({ state, create_home, ...values }, { refuse, node }) {
    const absent = state === 'absent';
    if (absent && ['root', node.ssh.user].includes(values.name))
      refuse('name', `provision itself needs the user ${values.name}`, 'Log in as someone else.');
    return {
      resources: [user({ ...values, createHome: create_home, absent })],
      placement: { slot: SLOT.scripts, closes: 'users' },
    };
  },
});
