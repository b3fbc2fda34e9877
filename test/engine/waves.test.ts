import { expect } from 'chai';
import fc from 'fast-check';
import { resolveGroup } from '../../lib/engine/rollout/groups.ts';
import { lossByRestart } from '../../lib/engine/rollout/quorum.ts';
import { planWaves } from '../../lib/engine/rollout/waves.ts';
import { loadPlaybook, SITE_PLAYBOOK } from '../../lib/playbook/playbook.ts';
import { TASKS } from '../../tasks/index.ts';
import { load } from '../support/describe.ts';

const nodes = Array.from({ length: 12 }, (_, index) => ({ name: `n${index}` }));
const group = fc.record({
  members: fc.subarray(nodes),
  width: fc.integer({ min: 1, max: 4 }),
  canary: fc.constantFrom(undefined, 1),
  minimum: fc.constantFrom(undefined, { keep: 'quorum' }),
});
const namesIn = (waves) => waves.map((wave) => wave.map(({ name }) => name).join());

describe('waves', () => {
  it('give every node one turn, and keep the width and canary of every group', () => {
    fc.assert(
      fc.property(fc.subarray(nodes), fc.array(group, { maxLength: 4 }), (disturbed, groups) => {
        const waves = planWaves(disturbed, groups);
        expect(waves.flat()).to.have.members(disturbed);
        for (const { members, width, canary } of groups) {
          const sizes = waves.map((wave) => wave.filter((node) => members.includes(node)).length).filter(Boolean);
          sizes.forEach((size, index) => expect(size).to.be.at.most(index === 0 ? (canary ?? width) : width));
        }
      }),
    );
  });

  it('start no member before those of a lower rank have finished', () => {
    const members = nodes.slice(0, 3);
    expect(namesIn(planWaves(members, [{ members, width: 3, ranks: { n0: 1 } }]))).to.eql(['n1,n2', 'n0']);
  });

  it('go one at a time when two groups rank the nodes in opposite ways', () => {
    const members = nodes.slice(0, 2);
    const groups = ['n0', 'n1'].map((last) => ({ members, width: 2, ranks: { [last]: 1 } }));
    expect(namesIn(planWaves(members, groups))).to.eql(['n0', 'n1']);
  });
});

describe('the canary of the shipped groups', () => {
  const { rollout } = loadPlaybook(
    SITE_PLAYBOOK,
    TASKS.map(({ name }) => name),
  );
  function wavesFor(roles, unfinished = []) {
    const listed = Object.entries(roles).map(([name, own], index) => ({
      name,
      address: `192.0.2.${index + 1}`,
      roles: own,
    }));
    const all = load({ nodes: listed }).nodes;
    const groups = rollout.map((one) => resolveGroup(one, all));
    return namesIn(
      planWaves(
        all,
        groups,
        all.filter(({ name }) => unfinished.includes(name)),
      ),
    );
  }
  const [CP, W] = [['control-plane'], ['worker']];

  for (const [title, roles, waves, unfinished] of [
    ['goes before a control plane, and alone', { cp: CP, w: W }, ['w', 'cp']],
    ['goes before a member of etcd', { e: ['etcd'], w1: W, w2: W }, ['w1', 'e,w2']],
    ['is no worker that is a control plane too', { both: [...CP, ...W], w: W }, ['w', 'both']],
    ['is a control plane where all workers are', { a: [...CP, ...W], b: [...CP, ...W] }, ['a', 'b']],
    ['waits for a node that an earlier run has left drained', { w: W, a: CP, b: CP }, ['b', 'w', 'a'], ['b']],
  ])
    it(title, () => expect(wavesFor(roles, unfinished)).to.eql(waves));
});

describe('a restart', () => {
  it('of two of three at once takes the quorum', () => expect(lossByRestart('quorum', 3, 3, 2)).to.equal('the quorum'));

  for (const [keep, members, healthy, loss] of [
    ['quorum', 3, 3, undefined],
    ['quorum', 3, 2, 'the quorum'],
    ['quorum', 2, 2, 'the quorum'],
    ['quorum', 5, 4, undefined],
    ['quorum', 5, 3, 'the quorum'],
    ['quorum', 5, 1, 'the last healthy one'],
    ['one', 2, 2, undefined],
    ['one', 2, 1, 'the last healthy one'],
  ]) {
    it(`with ${healthy} of ${members} healthy and "keep: ${keep}" takes ${loss ?? 'nothing'}`, () => {
      expect(lossByRestart(keep, members, healthy)).to.equal(loss);
    });
  }
});
