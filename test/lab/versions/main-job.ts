import { expect } from 'chai';
import { changesOf, succeed } from '../../support/cli.ts';
import { labInventory } from '../harness/index.ts';
import { logged } from '../support/proxy.ts';
import { itBalances } from './balancers.ts';
import { BALANCERS, boot, lab, offerPackages } from './support.ts';

/** Both balancers, a control plane and a worker run that release, beside the usual nodes. */
export function describeMainJob(debian) {
  const inventory = labInventory(lab);
  const pullers = ['cp-1', 'w-1'];

  before(async () => {
    await lab.reset();
    await Promise.all([boot(debian, 'base', BALANCERS), boot(debian, 'kubernetes', pullers)]);
    await offerPackages(debian, BALANCERS);
  });

  it('applies what the plan listed, with packages through the proxy', async () => {
    expect((await lab.pull('w-1')).ok).to.equal(false);
    const since = lab.proxyLog().length;
    const plan = await succeed('plan', inventory);
    const applied = await succeed('apply', inventory);
    for (const { name } of lab.nodes) expect(changesOf(applied, name), name).to.eql(changesOf(plan, name));
    expect(await logged(`packages.corp.test/${debian}/./haproxy`, since)).to.include({ status: 200 });
  });

  it('lets the containerd daemon pull through the decrypting proxy', async () => {
    for (const name of pullers) {
      const since = lab.proxyLog().length;
      expect(await lab.pull(name)).to.include({ ok: true });
      expect(await logged('registry.corp.test/v2/', since)).to.include({ client: lab.node(name).address });
    }
  });

  it('passes `check`', () => succeed('check', inventory));

  itBalances(inventory);
}
