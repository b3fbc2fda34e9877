import { choice, flag } from '../../../../document/fields.ts';
import { mapProbe } from '../../../../remote/probe.ts';
import { group as groupResource, readGroup } from '../../../../resources/group.ts';
import { defineModule } from '../../module.ts';
import { account, required } from '../../params.ts';
import { ACCOUNTS, accountNumber, loginDefaults, notLocal } from './user.ts';

export const group = defineModule({
  name: 'group',
  summary: 'Creates, renumbers or removes a group.',
  differences: ['`local` can only be false, since libuser is not supported.'],
  params: {
    name: required(account),
    state: choice(['present', 'absent']),
    gid: accountNumber,
    gid_min: accountNumber,
    gid_max: accountNumber,
    non_unique: flag(),
    system: flag(),
    force: flag(),
    local: notLocal,
  },
  build({ name, state = 'present', gid, gid_min, gid_max, non_unique: nonUnique, system = false, force }, { refuse }) {
    if (nonUnique && gid === undefined) refuse('non_unique', 'this needs a "gid"', 'Add one.');
    const creation = [...(system ? ['-r'] : []), ...loginDefaults({ GID_MIN: gid_min, GID_MAX: gid_max })];
    return {
      resources: [groupResource({ name, absent: state === 'absent', gid, nonUnique, force, creation })],
      placement: ACCOUNTS,
      result: () => ({ name, state }),
      afterwards: mapProbe(readGroup(name), (live) => (live ? { gid: Number(live.gid), system } : {})),
    };
  },
});
