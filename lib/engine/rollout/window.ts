// The hours in which a rollout group's members may be disturbed.
import { choice, list, object, optional, type Static, text } from '../../document/fields.ts';

const DAYS = ['mon', 'tue', 'wed', 'thu', 'fri', 'sat', 'sun'] as const;
const FULL_NAMES = ['monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'];

const day = choice(DAYS, { aliases: Object.fromEntries(DAYS.map((short, index) => [FULL_NAMES[index], short])) });
const time = text({ pattern: '^(([01]?\\d|2[0-3]):[0-5]\\d|24:00)$', expected: 'a time such as 22:30' });

export const windowSchema = object(
  {
    days: optional(list(day, { minItems: 1, description: 'The days on which it opens. Default: all.' })),
    from: optional({ ...time, description: 'Default: 00:00.' }),
    to: optional({ ...time, description: 'Unless it is later than `from`, it is on the next day. Default: 24:00.' }),
    timezone: optional(text({ description: 'Such as Europe/Berlin. Default: UTC.' })),
  },
  { description: 'A wave begins only within these hours.' },
);

export type Window = Static<typeof windowSchema>;

export function isTimezone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

export function isOpen({ days = [...DAYS], from = '00:00', to = '24:00', timezone }: Window, now: Date): boolean {
  const [weekday = '', clock = ''] = localTime(now, timezone).split(' ');
  const today = DAYS.findIndex((name) => name === weekday);
  const [opens = 0, closes = 0, minute = 0] = [from, to, clock].map(minutesOf);
  const opensOn = (daysAgo: number): boolean => days.some((name) => name === DAYS.at(today - daysAgo));
  if (opens < closes) return opensOn(0) && minute >= opens && minute < closes;
  return (opensOn(0) && minute >= opens) || (opensOn(1) && minute < closes);
}

export function describeWindow({ days, from = '00:00', to = '24:00', timezone = 'UTC' }: Window): string {
  return `${days ? `${days.join(', ')} ` : ''}${from} to ${to}, ${timezone}`;
}

/** Such as "sat 22:30". */
export function localTime(now: Date, timeZone = 'UTC'): string {
  const format = { timeZone, weekday: 'short', hour: '2-digit', minute: '2-digit', hourCycle: 'h23' } as const;
  const parts = new Map(
    new Intl.DateTimeFormat('en', format).formatToParts(now).map(({ type, value }) => [type, value]),
  );
  return `${parts.get('weekday')?.toLowerCase()} ${parts.get('hour')}:${parts.get('minute')}`;
}

function minutesOf(clock: string): number {
  const [hours = 0, minutes = 0] = clock.split(':').map(Number);
  return hours * 60 + minutes;
}
