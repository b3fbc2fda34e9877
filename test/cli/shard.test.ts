import { expect } from 'chai';
import fc from 'fast-check';
import { inShard } from '../../lib/cli/shard.ts';
import { provision } from '../support/cli.ts';

const worker = (name) => ({ name, roles: ['worker'] });

describe('--shard', () => {
  it('puts each worker in one slice, whichever other nodes there are', () => {
    fc.assert(
      fc.property(fc.uniqueArray(fc.string()), fc.integer({ min: 1, max: 8 }), (names, count) => {
        const workers = names.map(worker);
        const slices = Array.from({ length: count }, (_, index) => inShard(workers, { index: index + 1, count }));
        expect(slices.flat()).to.have.members(workers);
        for (const node of slices[0]) expect(inShard([node], { index: 1, count })).to.eql([node]);
      }),
    );
  });

  it('keeps its slices from one release to the next', () => {
    const names = inShard(['w-1', 'w-2', 'w-3', 'w-4', 'w-5'].map(worker), { index: 1, count: 2 }).map(
      ({ name }) => name,
    );
    expect(names).to.eql(['w-1']);
  });

  it('leaves out nodes with another role', () => {
    const nodes = [[], ['balancer'], ['worker', 'control-plane']].map((roles) => ({ name: 'a', roles }));
    expect(inShard(nodes, { index: 1, count: 1 })).to.eql([]);
  });

  it('refuses a slice that does not exist', async () => {
    const { exitCode, stderr } = await provision('plan --shard 0/4');
    expect(exitCode).to.equal(2);
    expect(stderr).to.include('Expected a slice from 1/N to N/N');
  });
});
