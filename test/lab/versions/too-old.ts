import { expect } from 'chai';
import { provisionJson, succeed } from '../../support/cli.ts';
import { labInventory } from '../harness/index.ts';
import { balancerInventory, openRepository } from '../support/nodes.ts';
import { failureOf, filesOf } from '../support/proxy.ts';
import { BUSINESS } from '../support/traffic.ts';
import { BALANCERS, boot, lab, offerPackages } from './support.ts';

export const ROUTER = {
  routers: [{ name: 'public', vips: [BUSINESS] }],
  routes: [{ name: 'shop', host: 'shop.example.test', to: 'worker', targetPort: 80 }],
};
const NEED = 'a router needs 2.6 or later';

export function describeTooOld() {
  async function expectRefusal(cause) {
    const names = lab.nodes.map(({ name }) => name);
    const before = names.map(filesOf);
    for (const command of ['plan', 'apply']) {
      const failure = failureOf(await provisionJson(command, { ...labInventory(lab), ...ROUTER }));
      expect(failure).to.include(`${cause}, and ${NEED}`).and.include('Install HAProxy 2.6 or later');
    }
    expect(names.map(filesOf)).to.eql(before);
  }

  before(async () => {
    await lab.reset();
    await boot(11, 'base', BALANCERS);
    await offerPackages(11, BALANCERS);
    await openRepository(lab, BALANCERS);
  });

  it('is not installed on a node that had no package lists to tell', async () => {
    const report = await provisionJson('apply --hosts balancers', balancerInventory(lab, ROUTER));
    expect(failureOf(report)).to.include(`The repositories offer haproxy 2.2.9, and ${NEED}.`);
    for (const name of BALANCERS) await lab.exec(name, '! command -v haproxy keepalived');
  });

  it('is refused by the plan once the lists offer it, and no node changes', () =>
    expectRefusal("the node's package lists offer HAProxy 2.2.9"));

  it('is refused by the plan when it runs, and no node changes', async () => {
    await succeed('apply --hosts balancers', balancerInventory(lab));
    await expectRefusal('the node has HAProxy 2.2.9');
  });
}
