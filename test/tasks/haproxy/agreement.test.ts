import { expect } from 'chai';
import fc from 'fast-check';
import {
  disagreementsOf,
  nextDrainCounter,
  nextMaintenanceCounter,
  switchesFor,
} from '../../../tasks/haproxy/agreement.ts';
import { DEFAULT_MESSAGE, drainedList, maintenanceMap, switchesFact } from '../../../tasks/haproxy/switches.ts';

const service = { unit: 'haproxy', config: '/etc/haproxy/haproxy.cfg' };
const NAMES = ['a', 'b', 'c'];
const servers = [{ name: 'w' }];
const OFF = { maintenance: false, message: DEFAULT_MESSAGE, drained: [] };

/** Balancers as the files that they hold, so that everything passes through the real writers and the real reader. */
function cluster(names = NAMES) {
  const nodes = names.map((name) => ({ name }));
  const files = new Map();
  const write = (name, switches) => files.set(name, [maintenanceMap(switches), drainedList(switches)]);
  const read = (name) => {
    const [map, list] = files.get(name);
    const output = `has list\n${map.replaceAll(/^(?=.)/gm, 'map ')}${list.replaceAll(/^(?=.)/gm, 'drained ')}`;
    return switchesFact(service).probe.parse([Buffer.from(output)]);
  };
  const reports = (reached = names) => reached.map((name) => ({ name, switches: read(name) }));
  for (const name of names) write(name, OFF);
  return {
    write,
    valueOf: (name, kind) =>
      kind === 'drain' ? read(name).drained.includes('w') : read(name).maintenance && read(name).message,
    disagreements: () => disagreementsOf(reports(), servers),
    set(kind, value, reached, committed = reached) {
      const seen = new Map(reached.map((name) => [name, read(name)]));
      const context = { settings: { nodes, service }, factOf: ({ name }) => seen.get(name) };
      for (const name of committed) {
        const change =
          kind === 'drain'
            ? { drained: value ? ['w'] : [], drainCounters: { w: nextDrainCounter({ name }, 'w', value, context) } }
            : {
                maintenance: value !== false,
                message: value || DEFAULT_MESSAGE,
                maintenanceCounter: nextMaintenanceCounter({ name }, value || undefined, context),
              };
        write(name, { ...seen.get(name), ...change });
      }
    },
    apply(reached = names) {
      const seen = reports(reached);
      for (const name of reached) write(name, switchesFor({ name }, seen, servers));
    },
  };
}

describe('balancers that missed a switch', () => {
  for (const [kind, values] of Object.entries({ maintenance: [false, 'soon', 'later'], drain: [false, true] })) {
    const [off, on] = values;
    const some = fc.subarray(NAMES, { minLength: 1 });
    const value = fc.constantFrom(...values);

    it(`never take an earlier ${kind} for the last one, and otherwise say that they cannot tell`, () => {
      const step = fc.record({ value, reached: some, failed: fc.subarray(NAMES), isApply: fc.boolean() });
      fc.assert(
        fc.property(fc.array(step, { maxLength: 12, size: 'max' }), value, some, (steps, last, lastReached) => {
          const balancers = cluster();
          for (const { value: wanted, reached, failed, isApply } of steps) {
            const committed = reached.filter((name) => !failed.includes(name));
            if (isApply) balancers.apply(reached);
            else balancers.set(kind, wanted, reached, committed);
          }
          balancers.set(kind, last, lastReached);
          balancers.apply();
          for (const name of lastReached) expect(balancers.valueOf(name, kind)).to.equal(last);
          const agree = NAMES.every((name) => balancers.valueOf(name, kind) === last);
          expect(balancers.disagreements().map(({ behind }) => behind)).to.eql(agree ? [] : [[]]);
        }),
        { numRuns: 1000 },
      );
    });

    it(`always follow the last ${kind} when one balancer saw them all`, () => {
      const step = fc.tuple(value, fc.subarray(['b', 'c']));
      fc.assert(
        fc.property(fc.array(step, { minLength: 1 }), (steps) => {
          const balancers = cluster();
          for (const [wanted, others] of steps) balancers.set(kind, wanted, ['a', ...others]);
          balancers.apply();
          expect(NAMES.map((name) => balancers.valueOf(name, kind))).to.eql(NAMES.map(() => steps.at(-1)[0]));
        }),
      );
    });

    it(`cannot tell when each had a ${kind} switch of its own, however many`, () => {
      const balancers = cluster(['a', 'b']);
      for (const wanted of [on, off, on]) balancers.set(kind, wanted, ['a']);
      balancers.set(kind, off, ['b']);
      balancers.apply();
      expect(['a', 'b'].map((name) => balancers.valueOf(name, kind))).to.eql([on, off]);
      expect(balancers.disagreements()[0].remedy).to.match(/^It is unknown .* run `provision (maintenance|traffic) /);
    });
  }

  it('cannot tell from files without counters, or from one that has lost its counter', () => {
    const old = cluster(['a', 'b']);
    old.write('a', { ...OFF, maintenance: true, drained: ['w'] });
    expect(old.disagreements().map(({ behind }) => behind)).to.eql([[], []]);
    const rewritten = cluster(['a', 'b']);
    rewritten.set('maintenance', 'soon', ['a', 'b']);
    rewritten.write('b', OFF);
    expect(rewritten.disagreements().map(({ behind }) => behind)).to.eql([[]]);
  });
});
