import { choice } from '../../../../document/fields.ts';
import { NodeError } from '../../../../errors.ts';
import { mapProbe, probe } from '../../../../remote/probe.ts';
import { commandLine, quote } from '../../../../remote/quote.ts';
import { readFile } from '../../../../resources/file-content.ts';
import { oneStep } from '../../../../resources/one-step.ts';
import type { Resource } from '../../../../resources/resource.ts';
import { undoable } from '../../../../resources/undoable.ts';
import { defineModule, SLOT } from '../../module.ts';
import { alias, matching } from '../../params.ts';

export const timezone = defineModule({
  name: 'timezone',
  collection: 'community.general',
  summary: 'Sets the time zone, and whether the hardware clock keeps local time.',
  params: {
    name: matching(/^\w[\w+-]*(\/[\w+-]+)*$/, 'a time zone such as Europe/Paris'),
    hwclock: alias(choice(['local', 'UTC']), 'rtc'),
  },
  build({ name, hwclock }, { refuse }) {
    if (!name && !hwclock) refuse(undefined, 'this sets nothing', 'Add `name` or `hwclock`.');
    return {
      resources: [...(name ? [zone(name)] : []), ...(hwclock ? [hardwareClock(hwclock)] : [])],
      placement: { slot: SLOT.scripts },
    };
  },
});

function zone(wanted: string): Resource {
  const set = (name: string): string => commandLine('timedatectl', 'set-timezone', name);
  // timedatectl would start a service only to read this link.
  const reading = `readlink /etc/localtime || { [ -e /etc/localtime ] && echo copy; } || echo /zoneinfo/UTC
[ -f ${quote(`/usr/share/zoneinfo/${wanted}`)} ] || echo unknown`;
  const look = probe(reading, (output) => {
    const live = /\/zoneinfo\/(.+)/.exec(output)?.[1];
    if (live === wanted) return undefined;
    const remedy = 'Check the name with `timedatectl list-timezones`, or install tzdata in an earlier step.';
    return {
      ...oneStep(
        'set',
        'the time zone',
        { script: set(wanted), undo: live && set(live) },
        `${live ?? 'unknown'} to ${wanted}`,
      ),
      irreversible: !live,
      unmet: /^unknown$/m.test(output)
        ? new NodeError(`given timezone "${wanted}" is not available`, { remedy })
        : undefined,
    };
  });
  return undoable({
    id: 'timezone',
    name: 'time zone',
    request: { wanted },
    watches: ['/etc/localtime'],
    look: () => look,
  });
}

function hardwareClock(wanted: string): Resource {
  const set = (keeps: string): string => commandLine('timedatectl', 'set-local-rtc', keeps === 'local' ? 'yes' : 'no');
  const look = mapProbe(readFile('/etc/adjtime'), (file) => {
    const live = /^LOCAL$/m.test(String(file?.content)) ? 'local' : 'UTC';
    if (live === wanted) return undefined;
    return oneStep('set', 'the hardware clock', { script: set(wanted), undo: set(live) }, `${live} to ${wanted}`);
  });
  return undoable({
    id: 'hwclock',
    name: 'hardware clock',
    request: { wanted },
    watches: ['/etc/adjtime'],
    look: () => look,
  });
}
