import { kernelModule } from '../../resources/kernel-module.ts';
import { chosenPackage } from '../../resources/package.ts';
import { absentSysctl, sysctl } from '../../resources/sysctl.ts';
import { cycleUnit, unitState, unitStateAfter } from '../../resources/unit.ts';
import { user } from '../../resources/user.ts';
import { defineModule, SLOT } from './module.ts';
import { choice, flag, integer, list } from '../../document/fields.ts';
import { account, alias, commaList, matching, path, presence, required } from './params.ts';
import { scripted } from './command.ts';

const slot = SLOT.scripts;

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
    placement: { slot: state === 'present' ? SLOT.installs : slot, closes: `packages ${state}` },
  }),
});

export const serviceModule = defineModule({
  name: 'service',
  aliases: ['systemd', 'systemd-service'],
  params: {
    name: required(matching(/^\w[\w@:.\\-]*$/, 'the name of a unit')),
    state: choice(['started', 'stopped', 'restarted', 'reloaded', 'absent']),
    enabled: flag(),
    // Accepted for Ansible's sake: a step that changes a unit file reloads systemd by itself.
    daemon_reload: flag(),
  },
  build({ name: unit, state, enabled = state === 'absent' ? false : undefined }, context) {
    if (state === undefined && enabled === undefined)
      context.refuse(undefined, 'this does not say how the unit should be', 'Add `state` or `enabled`.');
    if (state !== 'restarted' && state !== 'reloaded') {
      const running = state && state === 'started';
      const options = { unit, enabled, running };
      const reversing = { resource: unitStateAfter(!running, options), isBlind: enabled === undefined };
      const effect = running === undefined ? undefined : { name: unit, running, reversing };
      return { resources: [unitState(options)], placement: { slot }, unit: effect };
    }
    const verb = state === 'restarted' ? 'restart' : 'reload';
    const script = cycleUnit(verb, unit);
    const cycle = scripted(
      context,
      { name: unit, script, disruptive: true },
      {
        action: verb,
        summary: 'always',
        opaque: false,
        ...(verb === 'reload' ? { hitless: true } : { takesDown: unit }),
      },
    );
    return {
      resources: [
        ...(enabled === undefined ? [] : [unitState({ unit, enabled })]),
        { ...cycle, interrupts: verb === 'restart', irreversible: undefined },
      ],
      placement: { slot },
      unit: { name: unit, running: true },
    };
  },
});

export const sysctlModule = defineModule({
  name: 'sysctl',
  params: {
    name: required(matching(/^\w+(\.\w[\w@-]*(\/\w+)*)+$/, 'a key such as net.ipv4.ip_forward'), 'key'),
    value: matching(/^[^\0\r\n]+$/, 'a value'),
    state: presence,
  },
  build: ({ name: key, value, state }, { refuse, writesSecret }) => ({
    resources: [
      state === 'absent'
        ? absentSysctl({ key })
        : sysctl({
            key,
            sensitive: writesSecret,
            value: value?.replaceAll(/\s+/g, ' ') ?? refuse(undefined, 'it has no "value"', 'Add one.'),
          }),
    ],
    placement: { slot },
  }),
});

export const modprobeModule = defineModule({
  name: 'kernel-module',
  aliases: ['modprobe'],
  params: { name: required(list(matching(/^\w[\w-]*$/, 'the name of a module'))), state: presence },
  shorthand: 'name',
  build: ({ name: names, state }) => ({
    resources: names.flatMap((name) => kernelModule({ name, absent: state === 'absent' })),
    placement: { slot, closes: 'modules' },
  }),
});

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
    return { resources: [user({ ...values, createHome: create_home, absent })], placement: { slot, closes: 'users' } };
  },
});
