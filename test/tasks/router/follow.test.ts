import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { routerSettingsOf, routeStatuses, withClusterRoutes } from '../../../tasks/router/index.ts';
import { offline } from '../../cli/offline.ts';
import { load, problemsOf } from '../../support/describe.ts';
import { makeAuthority } from '../../support/pki.ts';
import { inventoryFile, scratchFolder } from '../../support/scratch.ts';
import { inventoryOf } from './support.ts';

const routeOf = (name, spec = {}, metadata = {}) => ({
  kind: 'Route',
  metadata: { name, namespace: 'retail', ...metadata },
  spec: { host: `${name}.example.test`, to: { kind: 'Service', name: 'shop', weight: 100 }, ...spec },
});
const annotated = (name, key, value) =>
  routeOf(name, {}, { annotations: { [`haproxy.router.openshift.io/${key}`]: value } });
const SLICE = {
  kind: 'EndpointSlice',
  metadata: { name: 'shop-x7', namespace: 'retail', labels: { 'kubernetes.io/service-name': 'shop' } },
  endpoints: [{ addresses: ['10.0.0.1'] }, { addresses: ['10.0.0.2'], conditions: { ready: false } }],
  ports: [{ port: 8080 }],
};
const listOf = (...items) => JSON.stringify({ kind: 'List', items, metadata: {} });
const ANSWER = 'echo "$*" >>asked; if [ "$2" = namespaces ]; then cat namespaces; else cat routes; fi';
const following = (routesFrom = {}, router = {}, script = ANSWER) =>
  inventoryOf([{ name: 'own' }], router, { routesFrom: { kubectl: ['sh', '-c', script, 'kubectl'], ...routesFrom } });

async function follow(items, inventory = following(), namespaces = listOf()) {
  const loaded = load(inventory, { routes: listOf(...items), namespaces });
  const settings = await withClusterRoutes(routerSettingsOf(loaded));
  const statuses = Object.fromEntries(routeStatuses(settings).map((status) => [status.name, status]));
  const asked = readFileSync(join(dirname(loaded.file), 'asked'), 'utf8')
    .trim()
    .split('\n');
  const serversOf = (name) => settings.routes.find((route) => route.name === name).servers.map((server) => server.name);
  return { ...settings.answer, statuses, asked, serversOf };
}

const refusalOf = (...args: Parameters<typeof follow>) =>
  follow(...args).then(
    () => 'accepted',
    ({ message }) => message,
  );

describe('routesFrom', () => {
  it("adds the Routes by age after the inventory's own, with their ready pods", async () => {
    const born = (namespace, year) => ({ namespace, creationTimestamp: `${year}-01-01T00:00:00Z` });
    const { statuses, serversOf, asked } = await follow([
      routeOf('young', { host: 'a.example.test' }, born('late', 2024)),
      routeOf('old', { host: 'a.example.test' }, born('retail', 2020)),
      routeOf('thief', { host: 'r0.example.test' }, born('retail', 2001)),
      SLICE,
    ]);
    expect(Object.values(statuses).map(({ name, reason }) => [name, reason])).to.eql([
      ['own', undefined],
      ['thief', 'HostAlreadyClaimed'],
      ['old', undefined],
      ['young', 'HostAlreadyClaimed'],
    ]);
    expect(serversOf('old')).to.eql(['10.0.0.1:8080']);
    expect(asked).to.have.length(1);
  });

  it('leads to the node ports of the chosen nodes', async () => {
    const ports = [
      { name: 'dns', protocol: 'UDP', port: 53, nodePort: 30053 },
      { name: 'web', port: 80, targetPort: 8080, nodePort: 30080 },
      { name: 'admin', port: 81, targetPort: 8081, nodePort: 30081 },
    ];
    const service = { kind: 'Service', metadata: { name: 'shop', namespace: 'retail' }, spec: { ports } };
    const targets = { first: undefined, number: 8081, name: 'admin', none: 81 };
    const routes = Object.entries(targets).map(([name, targetPort]) => routeOf(name, { port: { targetPort } }));
    const { serversOf, warnings } = await follow([...routes, service], following({ to: 'w-2' }));
    expect(Object.keys(targets).map(serversOf)).to.eql([['w-2:30080'], ['w-2:30081'], ['w-2:30081'], []]);
    expect(warnings.join()).to.include('retail/none: spec.to.name: the service shop has no node port');
  });

  it("selects by the cluster's labels of namespaces, and never by those of one that it did not get", async () => {
    const namespaces = listOf(
      { kind: 'Namespace', metadata: { name: 'retail' } },
      { kind: 'Namespace', metadata: { name: 'tools', labels: { team: 'ops' } } },
    );
    const items = [
      routeOf('shop'),
      routeOf('wiki', {}, { namespace: 'tools' }),
      routeOf('lost', {}, { namespace: 'gone' }),
      SLICE,
    ];
    const { statuses } = await follow(items, following({}, { namespaceSelector: 'team!=ops' }), namespaces);
    expect(['shop', 'wiki', 'lost'].map((name) => statuses[name].reason)).to.eql([
      undefined,
      'NotSelected',
      'NotSelected',
    ]);
  });

  it('leaves out each faulty Route with its cause, and serves the others', async () => {
    const authority = makeAuthority('CA');
    const [good, other] = [authority.issue('*.example.test'), authority.issue('other.test')];
    const folder = scratchFolder();
    const weak = { certificate: `${folder}/crt`, key: `${folder}/key` };
    const request = `req -x509 -newkey rsa:1024 -nodes -subj /CN=weak.example.test -out ${weak.certificate} -keyout ${weak.key}`;
    execFileSync('openssl', request.split(' '), { stdio: 'pipe' });
    const edge = (tls) => ({ tls: { termination: 'edge', ...tls } });
    const inline = ({ certificate, key }) =>
      edge({ certificate: readFileSync(certificate, 'utf8'), key: readFileSync(key, 'utf8') });
    const withKey = (key) => edge({ ...inline(good).tls, key });
    const faulty = [
      [routeOf('path', { path: '/a b\nc' }), 'path: expected a path'],
      [annotated('allow', 'ip_allowlist', '192.0.2.0/33'), 'is no address or range'],
      [routeOf('file', edge({ certificate: good.bundle })), 'tls.certificate: expected PEM text'],
      [routeOf('key-file', withKey(good.key)), 'tls.key: expected PEM text'],
      [
        routeOf('reference', withKey(`\0file ${Buffer.from(good.key).toString('hex')}\0`)),
        'tls.key: expected PEM text',
      ],
      [routeOf('mismatch', inline({ ...good, key: other.key })), 'does not match'],
      [routeOf('same-mismatch', inline({ ...good, key: other.key })), 'does not match'],
      [routeOf('uncovered', inline(other)), 'does not cover uncovered.example.test'],
      [routeOf('expired', inline(authority.issue('expired.example.test', { isExpired: true }))), 'expired on 2021'],
      [routeOf('weak', inline(weak)), 'key too small'],
      [routeOf('own', {}, { namespace: 'default' }), 'the inventory has a route of this name'],
      [
        { ...routeOf('refused'), status: { ingress: [{ conditions: [{ type: 'Admitted', status: 'False' }] }] } },
        'no router admitted it',
      ],
    ];
    const sound = [routeOf('sound', inline(good)), annotated('tuned', 'balance', 'fastest')];
    const { statuses, leftOut, warnings } = await follow([...faulty.map(([route]) => route), ...sound, SLICE]);
    for (const [{ metadata }, cause] of faulty)
      expect(statuses[metadata.name].message, metadata.name).to.include(cause);
    expect([statuses.sound.admitted, statuses.tuned.admitted]).to.eql([true, true]);
    expect(warnings.join()).to.include('retail/tuned: balance: ignored');
    expect(JSON.stringify([leftOut, warnings])).to.not.include(readFileSync(good.key, 'utf8').split('\n')[1]);
  });

  for (const [title, script, cause] of [
    [
      'fails after a part of the list',
      'cat routes; echo "Error from server (Forbidden)" >&2; exit 1',
      'failed (1): Error from server',
    ],
    ['prints nothing', 'true', 'printed nothing'],
    ['is cut short', 'head -c 50 routes', 'no complete list'],
    ['prints one page', `echo '{"items":[],"metadata":{"continue":"x"}}'`, 'no complete list'],
  ]) {
    it(`refuses the answer of a kubectl that ${title}, also with allowEmpty`, async () => {
      const message = await refusalOf([routeOf('shop'), SLICE], following({ allowEmpty: true }, {}, script));
      expect(message).to.include(cause).and.include('the balancers keep their routes').and.not.include(script);
    });
  }

  it('refuses an answer that would end all traffic of the Routes, unless that is meant', async () => {
    expect(await refusalOf([SLICE])).to.include('the cluster has no Routes');
    expect(await refusalOf([routeOf('shop')])).to.include('has a server');
    expect(await refusalOf([routeOf('shop'), SLICE], following({}, { routeSelector: 'tier' }))).to.include(
      'admit none',
    );
    expect(await refusalOf([], following({ allowEmpty: true }))).to.equal('accepted');
  });

  it('stops a plan before it connects when kubectl is missing, and lets validate pass without it', async () => {
    const file = inventoryFile(following({ kubectl: 'no-such-kubectl' }));
    const [plan, validate] = [await offline(['plan', file]), await offline(['validate', file])];
    expect([plan.exitCode, validate.exitCode]).to.eql([2, 0]);
    expect(plan.stderr).to.match(/inventory.yaml:\d+:\d+: routesFrom: the program no-such-kubectl was not found/);
    expect(validate.stderr).to.include('asks no cluster');
  });

  it("refuses to take over a port that a frontend's list guards", () => {
    const inventory = { ...following(), routes: [], loadBalancer: { frontends: { https: { allow: '192.0.2.0/24' } } } };
    expect(problemsOf(inventory).join()).to.include('need not have an allow list');
  });
});
