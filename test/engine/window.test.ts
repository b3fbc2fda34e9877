import { expect } from 'chai';
import fc from 'fast-check';
import { isOpen } from '../../lib/engine/rollout/window.ts';

describe("a rollout group's window", () => {
  // 2026-03-28 is a Saturday, and Berlin's clocks go forward in the night after it.
  const night = { days: ['sat'], from: '22:00', to: '4:00', timezone: 'Europe/Berlin' };
  for (const [window, time, expected] of [
    [night, '2026-03-28T20:59Z', false],
    [night, '2026-03-28T21:00Z', true],
    [night, '2026-03-29T01:59Z', true],
    [night, '2026-03-29T02:00Z', false],
    [night, '2026-03-28T01:00Z', false],
    [night, '2026-03-29T21:00Z', false],
    [{ days: ['sun'], from: '23:00', to: '01:00' }, '2026-03-30T00:30Z', true],
    [{ days: ['sun'] }, '2026-03-29T23:59Z', true],
    [{ days: ['sun'] }, '2026-03-30T00:00Z', false],
    [{ from: '09:00', to: '17:00' }, '2026-03-30T17:00Z', false],
  ] as const) {
    it(`is ${expected ? 'open' : 'closed'} at ${time}: ${JSON.stringify(window)}`, () => {
      expect(isOpen(window, new Date(time))).to.equal(expected);
    });
  }

  it('is open exactly when the opposite hours are closed', () => {
    const time = fc.nat(24 * 60 - 1).map((minute) => new Date(minute * 60_000).toISOString().slice(11, 16));
    const zone = fc.constantFrom('UTC', 'Asia/Kathmandu', 'America/St_Johns');
    const now = fc.date({ min: new Date('2026-01-01'), max: new Date('2028-01-01'), noInvalidDate: true });
    fc.assert(
      fc.property(time, time, zone, now, (from, to, timezone, at) => {
        fc.pre(from !== to);
        expect(isOpen({ from, to, timezone }, at)).to.equal(!isOpen({ from: to, to: from, timezone }, at));
      }),
    );
  });
});
