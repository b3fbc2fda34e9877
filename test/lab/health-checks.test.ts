import { expect } from 'chai';
import { provision, provisionJson, statusesOf, succeed } from '../support/cli.ts';
import { attachLab, waitFor } from './harness/index.ts';
import { balancerInventory, openRepository } from './support/nodes.ts';

const lab = attachLab();
const inventory = balancerInventory(lab, { vrrpIps: undefined });
inventory.nodes = inventory.nodes.filter(({ name }) => name === 'lb-1' || name === 'cp-1');
const APPLY = 'apply --hosts lb-1';
const answerWith = (status) =>
  lab.exec(
    'cp-1',
    `sed -i 's/return [0-9]* "ok"/return ${status} "ok"/' /etc/lab/servers.conf; systemctl restart backend`,
  );

describe('an API server that answers, and yet fails the health check', () => {
  before(async () => {
    await lab.reset(['lb-1', 'cp-1'], { withPackages: true });
    await openRepository(lab, ['lb-1']);
  });

  it('fails a first apply, which names the key to set [long]', async () => {
    await answerWith(403);
    const report = await provisionJson(APPLY, inventory);
    expect(statusesOf(report)).to.eql({ 'lb-1': 'rolled-back' });
    expect(report.nodes[0].remedy).to.include('add 403 to loadBalancer.frontends.api.check.status');
  });

  it('is a warning of that apply if it only says "not ready"', async () => {
    await answerWith(500);
    const { exitCode, stderr } = await provision(APPLY, inventory);
    expect(exitCode).to.equal(0);
    expect(stderr).to.include('cp-1 answers the health check of the frontend "api" with HTTP 500');
  });

  it('is named by later plans and by status, and blocks no other change', async () => {
    await answerWith(403);
    const named = async (command, key) =>
      JSON.stringify((await provisionJson(command, inventory))[key]).includes('HTTP 403');
    await waitFor('a plan to name it', () => named('plan --hosts lb-1', 'warnings'));
    expect(await named('status --hosts lb-1', 'problems')).to.equal(true);
    await succeed(APPLY, { ...inventory, loadBalancer: { maxconn: 999 } });
  });

  it('is served once its status is listed', async () => {
    const listed = {
      ...inventory,
      loadBalancer: { frontends: { api: { check: { status: [200, 403] } }, http: false, https: false } },
    };
    await succeed(APPLY, listed);
    expect((await succeed('status --hosts lb-1', listed)).backends[0].up).to.eql(['cp-1']);
  });
});
