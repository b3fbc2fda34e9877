import { choice, flag } from '../../../document/fields.ts';
import { cycleUnit, unitState, unitStateAfter } from '../../../resources/unit.ts';
import { scripted } from '../command.ts';
import { defineModule, SLOT } from '../module.ts';
import { matching, required } from '../params.ts';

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
      return { resources: [unitState(options)], placement: { slot: SLOT.scripts }, unit: effect };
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
      placement: { slot: SLOT.scripts },
      unit: { name: unit, running: true },
    };
  },
});
