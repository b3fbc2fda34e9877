import { expect } from 'chai';
import { describeOnScratch, scratchCluster } from './support/scratch-cluster.ts';

describeOnScratch('a run with no change', () => {
  let cluster;
  before(async () => (cluster = await scratchCluster(['one'])));
  after(() => cluster.stop());

  it('needs as many exchanges for 100 files as for 5', async () => {
    const node = cluster.nodes.one;
    const openShell = node.openShell.bind(node);
    let exchanges;
    node.openShell = async () => {
      const shell = await openShell();
      const run = shell.run.bind(shell);
      return Object.assign(shell, { run: (...args) => (exchanges++, run(...args)) });
    };
    const exchangesFor = async (count) => {
      const steps = Array.from({ length: count }, (_, n) => ({ file: { path: `/srv/many/${n}`, content: `${n}\n` } }));
      expect(await cluster.apply(steps)).to.include({ ok: true, changed: true });
      exchanges = 0;
      expect(await cluster.apply(steps)).to.include({ ok: true, changed: false });
      return exchanges;
    };
    // The lock, the facts, and the state of all resources.
    expect([await exchangesFor(5), await exchangesFor(100)]).to.eql([3, 3]);
    expect(node.exec('ls /srv/many | wc -l')).to.equal('100');
  });
});
