import { flag } from '../../../../document/fields.ts';
import { NodeError } from '../../../../errors.ts';
import { commandLine } from '../../../../remote/quote.ts';
import { oneStep } from '../../../../resources/one-step.ts';
import { type Difference, unknownUntil } from '../../../../resources/resource.ts';
import { inTurn, undoable } from '../../../../resources/undoable.ts';
import { defineModule, SLOT } from '../../module.ts';
import { matching, required } from '../../params.ts';
import { withProgram } from './missing-program.ts';

export const seboolean = defineModule({
  name: 'seboolean',
  collection: 'ansible.posix',
  summary: 'Switches a boolean of SELinux on or off.',
  differences: ['It uses getsebool and setsebool, and semanage with `persistent`, since nodes need no Python library.'],
  params: {
    name: required(matching(/^\w+$/, 'the name of a boolean')),
    state: required(flag()),
    persistent: flag(),
    ignore_selinux_state: flag(),
  },
  build({ name, state, persistent = false, ignore_selinux_state: mayBeDisabled }) {
    const wanted = state ? 'on' : 'off';
    const subject = `the boolean ${name}`;
    const set = (value: string): string => commandLine('setsebool', name, value);
    const compare = (output: string): Difference | undefined => {
      const running = / --> (on|off)/.exec(output)?.[1];
      const stored = new RegExp(`^${name} +\\(\\w+ *, *(on|off)\\)`, 'm').exec(output)?.[1];
      const isDisabled = output.includes('SELinux is disabled');
      if (isDisabled && mayBeDisabled && !persistent) return undefined;
      if (isDisabled && !mayBeDisabled)
        return lacking('SELinux is disabled on this host.', 'Enable it, or add `ignore_selinux_state: true`.');
      const live = persistent ? stored : running;
      if (!live) return lacking(`its SELinux policy has no boolean ${name}`, 'Check the name with `getsebool -a`.');
      if (live === wanted && (running ?? wanted) === wanted) return undefined;
      const store = (value: string): string =>
        running
          ? commandLine('setsebool', '-P', name, value)
          : commandLine('semanage', 'boolean', '-N', '-m', `--${value}`, name);
      const undo = inTurn([...(persistent ? [store(live)] : []), ...(running ? [set(running)] : [])]);
      return oneStep('set', subject, { script: persistent ? store(wanted) : set(wanted), undo }, wanted);
    };
    const reading = `${commandLine('getsebool', name)} 2>&1`;
    const look = persistent
      ? withProgram(
          ['semanage', 'policycoreutils-python-utils'],
          `${reading}\nsemanage boolean -l | ${commandLine('grep', `^${name} `)}`,
          compare,
        )
      : withProgram(['getsebool', 'libselinux-utils'], reading, compare);
    const request = { state, persistent, mayBeDisabled };
    return {
      resources: [undoable({ id: `seboolean:${name}`, name: `SELinux boolean ${name}`, request, look: () => look })],
      placement: { slot: SLOT.scripts },
      result: () => ({ name, state, persistent }),
    };
  },
});

function lacking(message: string, remedy: string): Difference {
  return unknownUntil(new NodeError(message, { remedy }));
}
