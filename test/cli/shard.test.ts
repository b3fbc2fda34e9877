import { expect } from 'chai';
import fc from 'fast-check';
import { resolveGroup } from '../../lib/engine/rollout/groups.ts';
import { inShard } from '../../lib/inventory/shard.ts';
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

  it('keeps all runners together within the share that may restart at once', () => {
    const nodes = Array.from({ length: 100 }, (_, index) => ({ ...worker(`w-${index}`), labels: {} }));
    const group = { name: 'workers', hosts: 'worker', width: '25%' };
    const widths = [1, 2, 3, 4].map((index) => resolveGroup(group, nodes, undefined, { index, count: 4 }).width);
    expect(widths.reduce((sum, width) => sum + width)).to.be.within(22, 25);
  });

  describe('with nodes that it cannot hold', () => {
    const nodes = [worker('w-1'), worker('w-2'), { name: 'e-1', roles: ['worker', 'etcd'] }].map((node, index) => ({
      ...node,
      address: `192.0.2.${index + 1}`,
    }));

    it('names them', async () => {
      // Neither worker is in this slice, so nothing is called.
      const { exitCode, stderr } = await provision('plan --shard 1/1000', { nodes });
      expect([exitCode, stderr]).to.eql([0, 'note: shard 1/1000 has 0 of 2 workers; in no shard: e-1']);
    });

    it('refuses a selection of nothing else', async () => {
      const { exitCode, stderr } = await provision('status --shard 1/2 --hosts etcd', { nodes });
      expect(exitCode).to.equal(2);
      expect(stderr).to.include('"etcd" matches no node whose only role is worker');
    });
  });

  it('refuses a slice that does not exist', async () => {
    const { exitCode, stderr } = await provision('plan --shard 0/4');
    expect(exitCode).to.equal(2);
    expect(stderr).to.include('Expected a slice from 1/N to N/N');
  });
});
