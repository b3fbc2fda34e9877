import { expect } from 'chai';
import { ask } from '../../../lib/remote/probe.ts';
import { balancerOf, lagProbe, withDrains } from '../../../tasks/haproxy/index.ts';
import { judgeLag } from '../../../tasks/status/outdated.ts';
import { describeOnScratch, errorsOf, scratchCluster } from '../../engine/support/scratch-cluster.ts';
import { load, render } from '../../support/describe.ts';

const CONFIG = '/srv/haproxy.cfg';
const BALANCERS = ['lb-1', 'lb-2'];
const node = (name, number, role, more = {}) => ({ name, address: `192.0.2.${number}`, roles: [role], ...more });
const SECOND = node('w-2', 17, 'worker');

function inventoryOf({ workers = [], loadBalancer = {}, ...more } = {}) {
  return {
    nodes: [node('lb-1', 11, 'balancer'), node('lb-2', 12, 'balancer'), node('w-1', 16, 'worker'), ...workers],
    loadBalancer: { service: { config: CONFIG }, stats: { password: 'first one' }, ...loadBalancer },
    ...more,
  };
}
const routing = (host) => ({
  routers: [{ name: 'public' }],
  routes: [{ name: 'shop', host, to: 'worker', targetPort: 80 }],
});

describeOnScratch('a balancer whose configuration is not that of the inventory', () => {
  let cluster;
  before(async () => (cluster = await scratchCluster([...BALANCERS, 'w-2'], { isQuick: true })));
  after(() => cluster.stop());

  function install(given, names = BALANCERS, edit = (text) => text) {
    const files = render(inventoryOf(given));
    for (const name of names) {
      cluster.nodes[name].write(CONFIG, edit(files[name][CONFIG]));
      cluster.nodes[name].write('/srv/provision-router/routes.map', files[name]['/srv/provision-router/routes.map']);
    }
  }
  async function verdict(given) {
    const inventory = load(inventoryOf(given));
    const lags = balancerOf(inventory).nodes.map(async (one) => {
      const shell = await cluster.nodes[one.name].openShell();
      return { name: one.name, lag: await ask(shell, lagProbe(one, balancerOf(inventory), inventory)) };
    });
    const { problems, warnings } = judgeLag(await Promise.all(lags), () => true);
    return [...problems.map(({ message }) => `error: ${message}`), ...warnings].join('\n');
  }
  async function hint(worker, more = {}) {
    const report = await cluster.run(
      cluster.site({ inventory: inventoryOf({ workers: [worker], ...more }), hosts: ['w-2'], dryRun: true }),
    );
    expect(errorsOf(report)).to.equal('');
    return report.warnings.map(({ nodes, message }) => `${nodes.join()}: ${message}`).join('\n');
  }

  it('is named by a run on a new, moved or retired worker, and by the status', async () => {
    install({});
    expect(await hint(SECOND)).to.equal(
      'w-2: it gets no traffic from lb-1, lb-2 until you run `provision apply --hosts lb-1,lb-2`',
    );
    expect(await verdict({ workers: [SECOND] })).to.equal("error: HAProxy's configuration on lb-1, lb-2 lacks w-2");
    install({ workers: [SECOND] }, ['lb-1']);
    expect(await hint(SECOND)).to.include('no traffic from lb-2 until');
    install({ workers: [SECOND] });
    expect([await hint(SECOND), await verdict({ workers: [SECOND] })]).to.eql(['', '']);
    expect(await hint({ ...SECOND, address: '192.0.2.99' })).to.include('no traffic from lb-1, lb-2');
    expect(await hint({ ...SECOND, state: 'absent' })).to.include('it stays a server of lb-1, lb-2');
    expect(await verdict({})).to.match(/^error: .* still lists w-2$/);
  });

  it('is an error where a peer is up to date, and a warning where none is', async () => {
    const next = { loadBalancer: { maxconn: 500 } };
    install({});
    expect(await verdict(next)).to.match(/^HAProxy's configuration on lb-1, lb-2 differs from the inventory: run/);
    install(next, ['lb-1']);
    expect(await verdict(next)).to.match(/^error: .* on lb-2 differs from the inventory, unlike that on lb-1$/);
  });

  it('is found by its routes too', async () => {
    install(routing('a.example.test'));
    expect(await verdict(routing('a.example.test'))).to.equal('');
    install(routing('b.example.test'), ['lb-2']);
    expect(await verdict(routing('b.example.test'))).to.match(/^error: .* on lb-1 differs/);
  });

  it("is none for a drain, a secret, or someone else's file", async () => {
    install({}, ['lb-1'], (text) => withDrains(text, ['w-1']).replace(/(?<=insecure-password ).*/, 'real'));
    install({}, ['lb-2'], () => 'global\n');
    expect(await verdict({})).to.equal('');
  });

  it('does not fail a run on a worker when it cannot be reached, or needs a password of its own', async () => {
    install({ workers: [SECOND] });
    cluster.nodes['lb-2'].isReachable = false;
    expect(await hint(SECOND)).to.match(/^lb-2: this peer could not be read/);
    const locked = node('lb-2', 12, 'balancer', { ssh: { password: { env: 'NOT_SET' } } });
    expect(await hint(SECOND, { nodes: [locked, SECOND] })).to.equal('');
    cluster.nodes['lb-2'].isReachable = true;
  });
});
