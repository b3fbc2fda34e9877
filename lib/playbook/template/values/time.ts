// Python's `datetime` and `timedelta`. A time is what a clock shows, and has no zone.
import { fail } from '../error.ts';
import { takes } from './signature.ts';
import { asText, Holder, mappingOf, type Value } from './value.ts';

export const MONTHS = 'January February March April May June July August September October November December'.split(
  ' ',
);
const WEEKDAYS = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');
const DAY = 86_400_000;
const SHORT_FORMS: Record<string, string> = {
  F: '%Y-%m-%d',
  T: '%H:%M:%S',
  X: '%H:%M:%S',
  R: '%H:%M',
  D: '%m/%d/%y',
  x: '%m/%d/%y',
  c: '%a %b %e %H:%M:%S %Y',
  h: '%b',
};

export class Time extends Holder {
  readonly kind: 'datetime' | 'timedelta';
  readonly milliseconds: number;
  readonly text: string;

  constructor(kind: Time['kind'], milliseconds: number, text: string, attributes: Record<string, Value>) {
    super(mappingOf(attributes));
    this.kind = kind;
    this.milliseconds = milliseconds;
    this.text = text;
  }
}

/** The clock's reading is given as if it were UTC. */
export function dateTime(clock: number): Time {
  const date = new Date(clock);
  const text = formatTime(clock % 1000 === 0 ? '%F %T' : '%F %T.%f', clock);
  const parts = { year: 'Y', month: 'm', day: 'd', hour: 'H', minute: 'M', second: 'S', microsecond: 'f' };
  return new Time('datetime', clock, text, {
    ...Object.fromEntries(Object.entries(parts).map(([name, code]) => [name, BigInt(formatTime(`%${code}`, clock))])),
    strftime: takes('format', (format) => formatTime(asText(format), clock)),
    isoformat: takes('sep?', (separator = 'T') => text.replace(' ', () => asText(separator))),
    timestamp: takes('', () => epochOf(clock) / 1000),
    weekday: takes('', () => BigInt((date.getUTCDay() + 6) % 7)),
    isoweekday: takes('', () => BigInt(date.getUTCDay() || 7)),
  });
}

export function addTimes(sign: string, left: Time, right: Time): Time {
  const sum = left.milliseconds + (sign === '-' ? -right.milliseconds : right.milliseconds);
  if (left.kind === right.kind && (sign === '-' || (sign === '+' && left.kind === 'timedelta'))) return duration(sum);
  if (left.kind !== right.kind && (sign === '+' || (sign === '-' && left.kind === 'datetime'))) return dateTime(sum);
  return fail(`cannot use ${sign} on these times`, 'Subtract one time from another.');
}

/** What this machine's clock shows at a moment. */
export function clockAt(epoch: number): number {
  return epoch - new Date(epoch).getTimezoneOffset() * 60_000;
}

/** `strftime`. With the moment that the clock's reading belongs to, it can give the zone too. */
export function formatTime(format: string, clock: number, epoch?: number): string {
  const date = new Date(clock);
  const [year, month, weekday] = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDay()];
  const hour = date.getUTCHours();
  const thursday = new Date(clock + (4 - (weekday || 7)) * DAY);
  const daysInto = (one: Date): number => Math.floor((one.getTime() - Date.UTC(one.getUTCFullYear(), 0)) / DAY);
  const offset = epoch === undefined ? undefined : clock - epoch;
  const zone = offset === undefined ? '' : (offset < 0 ? '-' : '+') + formatTime('%H%M', Math.abs(offset));
  const numbers: Record<string, [value: number, width: number, fill?: string]> = {
    Y: [year, 1],
    y: [year % 100, 2],
    m: [month + 1, 2],
    d: [date.getUTCDate(), 2],
    e: [date.getUTCDate(), 2, ' '],
    j: [daysInto(date) + 1, 3],
    H: [hour, 2],
    I: [hour % 12 || 12, 2],
    M: [date.getUTCMinutes(), 2],
    S: [date.getUTCSeconds(), 2],
    f: [date.getUTCMilliseconds() * 1000, 6],
    s: [Math.floor((epoch ?? epochOf(clock)) / 1000), 1],
    w: [weekday, 1],
    u: [weekday || 7, 1],
    U: [Math.floor((daysInto(date) + 7 - weekday) / 7), 2],
    W: [Math.floor((daysInto(date) + 8 - (weekday || 7)) / 7), 2],
    V: [Math.floor(daysInto(thursday) / 7) + 1, 2],
    G: [thursday.getUTCFullYear(), 1],
  };
  const words: Record<string, string | undefined> = {
    A: WEEKDAYS[weekday],
    a: WEEKDAYS[weekday]?.slice(0, 3),
    B: MONTHS[month],
    b: MONTHS[month]?.slice(0, 3),
    p: hour < 12 ? 'AM' : 'PM',
    z: zone,
    Z: offset === 0 ? 'UTC' : zone,
    '%': '%',
  };
  return longForm(format).replaceAll(/%(-?)(.)/g, (whole, isBare: string, code: string) => {
    const [value, width = 0, fill = '0'] = numbers[code] ?? [words[code] ?? fail(`${whole} is not supported`)];
    return String(value).padStart(isBare ? 0 : width, fill);
  });
}

export function longForm(format: string): string {
  return format.replaceAll(/%(.)/g, (whole, code: string) => SHORT_FORMS[code] ?? whole);
}

function duration(milliseconds: number): Time {
  const days = Math.floor(milliseconds / DAY);
  const rest = milliseconds - days * DAY;
  const head = days === 0 ? '' : `${days} day${Math.abs(days) === 1 ? '' : 's'}, `;
  return new Time('timedelta', milliseconds, head + formatTime(rest % 1000 ? '%-H:%M:%S.%f' : '%-H:%M:%S', rest), {
    days: BigInt(days),
    seconds: BigInt(Math.floor(rest / 1000)),
    microseconds: BigInt((rest % 1000) * 1000),
    total_seconds: takes('', () => milliseconds / 1000),
  });
}

function epochOf(clock: number): number {
  return new Date(new Date(clock).toISOString().slice(0, -1)).getTime();
}
