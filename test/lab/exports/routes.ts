import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { provision, provisionJson, succeed } from '../../support/cli.ts';
import { KUBECTL_ENV, kubectl } from '../harness/cluster/index.ts';
import { authority, curl, lab, workers } from '../router/support.ts';
import { create, defineKind, SITE } from './support.ts';

const options = { env: KUBECTL_ENV };
const following = (routesFrom = {}) => ({ ...SITE, routesFrom });
// This user may read nothing.
const FORBIDDEN = following({ kubectl: ['kubectl', '--as', 'nobody'] });
const apply = (inventory = following()) => succeed('task router', inventory, options);
const answerOf = async (name) => {
  const { status, body } = await curl(`http://${name}.example.test/`);
  return status === 200 ? body : status;
};

const routeOf = (name, spec = {}) => ({
  apiVersion: 'route.openshift.io/v1',
  kind: 'Route',
  metadata: { name },
  spec: { host: `${name}.example.test`, to: { kind: 'Service', name: 'shop' }, ...spec },
});

/** The worker's own web server stands in for a pod. */
const podOn = (node) => ({
  apiVersion: 'discovery.k8s.io/v1',
  kind: 'EndpointSlice',
  metadata: { name: 'shop', labels: { 'kubernetes.io/service-name': 'shop' } },
  addressType: 'IPv4',
  endpoints: [{ addresses: [lab.node(node).address] }],
  ports: [{ name: 'web', port: 80 }],
});

export function describeFollowing() {
  let before;

  it('serves a new Route after an apply, from the same HAProxy process', async () => {
    await defineKind('route.openshift.io', 'Route', 'routes', 'Namespaced');
    before = await workers();
    await create(routeOf('shop'), podOn('w-1'));
    expect(await answerOf('shop')).to.equal(503);
    await succeed('apply', following(), options);
    expect([await answerOf('shop'), await workers()]).to.eql(['w-1:80', before]);
    expect((await apply()).changed).to.equal(false);
  });

  it('follows a pod that moves and a Route that goes, past a faulty Route, still without a reload', async () => {
    await create(routeOf('blog'), routeOf('faulty', { path: '/a b' }), podOn('w-2'));
    await kubectl('delete route shop');
    const { warnings } = await apply();
    expect([await answerOf('blog'), await answerOf('shop'), await workers()]).to.eql(['w-2:80', 503, before]);
    expect(JSON.stringify(warnings)).to.include('the Route default/faulty is left out');
  });

  it('keeps the routes when kubectl fails, or finds none', async () => {
    for (const [inventory, cause] of [
      [FORBIDDEN, 'Forbidden'],
      [following({ namespaces: 'kube-public' }), 'the cluster has no Routes'],
    ]) {
      const { exitCode, errors } = await provisionJson('apply', inventory, options);
      expect([exitCode, await answerOf('blog')]).to.eql([2, 'w-2:80']);
      expect(errors[0].message).to.include(cause);
    }
  });

  it('needs no cluster for a switch, for other nodes or for a rollback', async () => {
    for (const command of ['status', 'maintenance on', 'maintenance off', 'apply --hosts workers'])
      await succeed(command, FORBIDDEN, options);
    expect(await answerOf('blog')).to.equal('w-2:80');
    await create(routeOf('late'));
    await apply();
    await succeed('rollback --hosts balancers', FORBIDDEN, options);
    expect([await answerOf('blog'), await answerOf('late')]).to.eql(['w-2:80', 503]);
  });

  it("shows a Route's own certificate, and its key in no plan", async () => {
    const issued = authority.issue('bank.example.test');
    const [certificate, key] = [issued.certificate, issued.key].map((file) => readFileSync(file, 'utf8'));
    await create(routeOf('bank', { tls: { termination: 'edge', certificate, key } }));
    const { all } = await provision('plan --hosts balancers', following(), options);
    expect(all).to.include('bank.pem').and.not.include(key.split('\n')[2]);
    await apply();
    expect((await curl('https://bank.example.test/')).body).to.equal('w-2:80');
  });

  it("goes through a service's node port, and obeys a drain", async () => {
    const relay = `systemd-socket-activate -l 30080 /lib/systemd/systemd-socket-proxyd 127.0.0.1:80`;
    await Promise.all(['w-1', 'w-2'].map((name) => lab.exec(name, `systemd-run ${relay}`)));
    const spec = { type: 'NodePort', ports: [{ name: 'web', port: 80, nodePort: 30080 }] };
    await create({ apiVersion: 'v1', kind: 'Service', metadata: { name: 'shop' }, spec });
    await apply(following({ to: 'worker' }));
    await succeed('traffic drain w-2', { ...SITE, routesFrom: { ...FORBIDDEN.routesFrom, to: 'worker' } }, options);
    expect([await answerOf('blog'), await answerOf('blog')]).to.eql(['w-1:80', 'w-1:80']);
  });

  it('removes the last Route only with allowEmpty', async () => {
    await kubectl('delete routes --all');
    expect((await provisionJson('task router', following(), options)).exitCode).to.equal(2);
    expect(await answerOf('blog')).to.equal('w-1:80');
    await apply(following({ allowEmpty: true }));
    expect(await answerOf('blog')).to.equal(503);
  });
}
