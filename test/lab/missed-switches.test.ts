import { expect } from 'chai';
import { drainHooks } from '../../tasks/traffic/hooks.ts';
import { provision, provisionJson, succeed } from '../support/cli.ts';
import { load } from '../support/describe.ts';
import { attachLab, waitFor } from './harness/index.ts';
import { balancerInventory, setUpBalancers } from './support/nodes.ts';
import { playbook } from './support/playbooks.ts';
import { BUSINESS, get, TECHNICAL } from './support/traffic.ts';
import { holderOf } from './support/vips.ts';

const lab = attachLab();
const ROUTED = '192.0.2.249';
const inventory = balancerInventory(lab, {
  vrrpIps: [{ ip: BUSINESS, purpose: 'business' }, TECHNICAL, ROUTED],
  routers: [{ name: 'public', vips: [ROUTED] }],
  // The first two share their health checks; the third has its own.
  routes: ['shop', 'blog', 'own'].map((name) => ({
    name,
    host: `${name}.example.test`,
    to: 'worker',
    targetPort: 80,
    ...(name === 'own' && { checkInterval: '1s' }),
  })),
});
const APPLY = 'apply --hosts balancers';
const textOf = (remarks) => remarks.map(({ message, remedy = '' }) => `${message} ${remedy}`).join('\n');
const healthy = () => waitFor('a healthy cluster', () => succeed('status --hosts balancers', inventory));

/** The inventory with which that balancer cannot be reached. */
const without = (name) => ({
  ...inventory,
  nodes: inventory.nodes.map((node) => (node.name === name ? { ...node, ssh: { port: 9 } } : node)),
});

async function answersOf(ip, host = 'shop.example.test') {
  const bodies = new Set();
  for (let count = 0; count < 8; count++) bodies.add((await get(`http://${ip}/`, { headers: { host } })).body);
  return [...bodies].toSorted((a, b) => a.localeCompare(b));
}

describe('two balancers with a router', () => {
  before(() => setUpBalancers(lab, inventory));

  describe('of which one missed a switch', () => {
    it('say so, and apply brings it the later switches, which a rollback keeps', async () => {
      const holder = await holderOf(BUSINESS);
      const standby = holder === 'lb-1' ? 'lb-2' : 'lb-1';
      for (const command of ['maintenance on --message Later', 'traffic drain w-1'])
        expect((await provisionJson(command, without(standby))).exitCode).to.equal(1);
      const [status, plan] = await Promise.all([
        provisionJson(['status', '--hosts', holder], inventory),
        succeed(['plan', '--hosts', holder], inventory),
      ]);
      for (const remarks of [status.problems, plan.warnings]) {
        expect(textOf(remarks))
          .to.include(`maintenance is on at ${holder} and off at ${standby}`)
          .and.include('only some balancers have drained w-1')
          .and.include(`provision apply --hosts ${standby}`);
      }

      const { warnings } = await succeed(APPLY, { ...inventory, loadBalancer: { maxconn: 300 } });
      expect(textOf(warnings)).to.include(`${standby} missed the later switch`);
      const switchFiles = async (name) =>
        (await lab.exec(name, 'cd /etc/haproxy && cat provision-maintenance.map provision-drained')).stdout;
      const later = await switchFiles(holder);
      await succeed('rollback --hosts balancers', inventory);
      expect(await Promise.all([holder, standby].map(switchFiles))).to.eql([later, later]);
      await lab.exec(holder, 'systemctl stop keepalived');
      await holderOf(BUSINESS, { except: holder });
      await waitFor(
        'the standby to answer',
        async () => (await get(`http://${BUSINESS}/`, { timeout: 500 })).body === 'Later',
      );
      for (const ip of [TECHNICAL, ROUTED]) expect(await answersOf(ip)).to.eql(['w-2:80']);
      await lab.exec(holder, 'systemctl start keepalived');

      // Only the counters tell that these came later still.
      for (const command of ['maintenance off', 'traffic resume w-1']) await provisionJson(command, without(standby));
      await succeed(APPLY, inventory);
      expect((await get(`http://${BUSINESS}/`)).status).to.equal(200);
      for (const ip of [TECHNICAL, ROUTED]) expect(await answersOf(ip)).to.eql(['w-1:80', 'w-2:80']);
    });

    it('name the command to run when each was switched while the other was away [long]', async () => {
      await provisionJson('maintenance on', without('lb-2'));
      await provisionJson('maintenance off', without('lb-1'));
      const report = await succeed(APPLY, inventory);
      expect(report.changed).to.equal(false);
      expect(textOf(report.warnings)).to.include('run `provision maintenance on` or `provision maintenance off`');
      await succeed('maintenance off', inventory);
      expect((await succeed(APPLY, inventory)).warnings).to.eql([]);
    });
  });

  describe('around a reboot', () => {
    // The hook holds the run between its drain and the reboot, and then fails, so that no node has to go down.
    const held = (more = {}) =>
      playbook([
        {
          reboot: {
            before: 'touch /run/drained; until [ -e /run/go ]; do sleep 0.1; done; rm /run/drained /run/go; false',
            after: 'true',
            drain_timeout: 0,
            ...more,
          },
        },
      ]);
    const isDrained = (name) => waitFor('the drain', () => lab.exec(name, 'test -e /run/drained'));
    const everywhere = () =>
      Promise.all([answersOf(TECHNICAL), answersOf(ROUTED), answersOf(ROUTED, 'own.example.test')]);
    const BOTH = Array(3).fill(['w-1:80', 'w-2:80']);
    before(healthy);

    it('drain a worker from frontends and routes alike, and resume it', async () => {
      const run = provisionJson(['apply', '--hosts', 'w-1', ...held()], inventory);
      await isDrained('w-1');
      const during = await everywhere();
      await lab.exec('w-1', 'touch /run/go');
      expect((await run).nodes[0].error).to.include('the before hook');
      expect(during).to.eql(Array(3).fill(['w-2:80']));
      expect(await everywhere()).to.eql(BOTH);
    });

    it('end the drain of a controller that has died [long]', async () => {
      const flags = held({ before: 'touch /run/drained; sleep 3', hook_timeout: 4, reboot_timeout: 1 });
      const run = provision(['apply', '--hosts', 'w-1', ...flags], inventory);
      await isDrained('w-1');
      run.kill('SIGKILL');
      await lab.exec('w-1', 'rm /run/drained');
      expect(await answersOf(ROUTED)).to.eql(['w-2:80']);
      await waitFor('the drain to end', async () => JSON.stringify(await everywhere()) === JSON.stringify(BOTH));
      await healthy();
    });

    it('let only one of two workers go that are drained at the same moment [long]', async () => {
      const loaded = load(inventory);
      const [first, second] = loaded.nodes
        .filter(({ roles }) => roles.includes('worker'))
        .map((node) => drainHooks(node, loaded, 0, 600)[0]);
      const runOn = ({ script }) => lab.exec('lb-1', 'sh -c "$(cat)"', { input: script, reject: false });
      for (let round = 0; round < 10; round++) {
        const outcomes = await Promise.all([first, second].map(({ before }) => runOn(before)));
        await Promise.all([first, second].map(({ after }) => runOn(after)));
        expect(outcomes.map(({ exitCode }) => exitCode)).to.have.members([0, 1]);
      }
      await healthy();
    });

    it('spare the last healthy server of a route', async () => {
      const routesOnly = { ...inventory, loadBalancer: { frontends: { http: false, https: false } } };
      await succeed(APPLY, routesOnly);
      await succeed('traffic drain w-2 --drain-timeout 10s', routesOnly);
      const [refused] = (await provisionJson(['apply', '--hosts', 'w-1', ...held({ before: 'false' })], routesOnly))
        .nodes;
      expect(refused.output).to.match(/w-1 is the last healthy server of the route "default\/\w+@public"/);
      expect(await answersOf(ROUTED)).to.eql(['w-1:80']);
    });
  });
});
