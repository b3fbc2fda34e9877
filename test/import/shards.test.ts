import { expect } from 'chai';
import { stringify } from 'yaml';
import { problemsOf } from '../support/describe.ts';
import { BASE, statusesOf } from '../tasks/router/support.ts';
import { imported } from './support.ts';

const by = (routerName, status = 'True', host?) => ({ routerName, host, conditions: [{ type: 'Admitted', status }] });
const routeOf = (name, ingress, { labels, namespace = 'default', spec } = {}) => ({
  kind: 'Route',
  metadata: { name, namespace, labels },
  spec: { host: `${name}.example.test`, to: { name: 'shop' }, ...spec },
  status: { ingress },
});
const controllerOf = (name, spec = {}) => ({ kind: 'IngressController', metadata: { name }, spec });
const namespaceOf = (name, labels?) => ({ kind: 'Namespace', metadata: { name, labels } });
const importItems = (...items) => imported({ kind: 'List', items });

/** Fills in the VIP as the operator would. Gives "HOST@ROUTER" for all that is served. */
function served({ stdout }) {
  return statusesOf(stringify(BASE) + stdout.replace('FILL_IN', '192.0.2.251')).flatMap(({ routers }) =>
    routers.filter(({ admitted }) => admitted).map(({ host, name }) => `${host.replace('.example.test', '')}@${name}`),
  );
}

describe("importing OKD's router shards", () => {
  it('serves each route on the routers that had admitted it, and on no other', async () => {
    const result = await importItems(
      routeOf('shop', [by('default')], { labels: { 'admitted-by/internal': 'true' } }),
      routeOf('vault', [by('default', 'False'), by('internal')]),
      routeOf('both', [by('internal'), by('default')]),
      routeOf('new', []),
    );
    expect(served(result)).to.eql(['shop@default', 'vault@internal', 'both@default', 'both@internal']);
    expect(result.warnings.join()).to.include('no router will serve default/new').and.not.include('result:');
  });

  it('is refused until a further router has a VIP, also when it is the only one in the file', async () => {
    const { stdout, warnings } = await importItems(routeOf('vault', [by('internal')]));
    expect(warnings.join()).to.include('"internal" needs an address of its own');
    expect(problemsOf(stringify(BASE) + stdout).join()).to.include('FILL_IN stands for a missing value');
  });

  it('makes one router without a selector of the default one', async () => {
    const { inventory } = await importItems(routeOf('shop', [by('default')]), routeOf('new', []));
    expect(inventory.routers).to.eql([{ name: 'public' }]);
    expect(inventory.routes[0]).to.not.have.property('labels');
  });

  it('keeps the host that each router has made for a Route', async () => {
    const ingress = [by('default', 'True', 'wiki.apps.example.test'), by('internal', 'True', 'wiki.in.example.test')];
    const result = await importItems(routeOf('wiki', ingress, { spec: { host: undefined, subdomain: 'wiki' } }));
    expect(served(result)).to.eql(['wiki.apps@default', 'wiki.in@internal']);
  });

  const tier = (operator, values?) => ({ matchExpressions: [{ key: 'tier', operator, values }] });
  const objects = [
    controllerOf('default', {
      namespaceSelector: tier('NotIn', ['ops', 'dev']),
      clientTLS: { clientCertificatePolicy: '' },
    }),
    controllerOf('internal', {
      domain: 'in.example.test',
      routeSelector: { matchLabels: { type: 'sharded' }, ...tier('DoesNotExist') },
      routeAdmission: { wildcardPolicy: 'WildcardsAllowed', namespaceOwnership: 'InterNamespaceAllowed' },
    }),
    routeOf('shop', [by('default')]),
    routeOf('vault', [by('internal')], { namespace: 'tools', labels: { type: 'sharded' } }),
  ];

  it("takes an IngressController's own selectors, which hold for new routes too", async () => {
    const result = await importItems(
      ...objects,
      routeOf('new', []),
      namespaceOf('default'),
      namespaceOf('tools', { tier: 'ops' }),
    );
    expect(result.inventory.routers).to.eql([
      { name: 'default', namespaceSelector: 'tier notin (ops, dev)' },
      {
        name: 'internal',
        vips: ['FILL_IN'],
        routeSelector: 'type=sharded, !tier',
        subdomain: 'in.example.test',
        allowWildcards: true,
        namespaceOwnership: false,
      },
    ]);
    expect(served(result)).to.eql(['shop@default', 'vault@internal', 'new@default']);
  });

  it('does not widen a shard when the file lacks the namespaces', async () => {
    const result = await importItems(...objects);
    expect(served(result)).to.eql(['shop@default', 'vault@internal']);
    expect(result.warnings.join()).to.include("the file lacks the routes' namespaces");
  });

  it('does not drop the demand for client certificates', async () => {
    const clientTLS = {
      clientCertificatePolicy: 'Required',
      clientCA: { name: 'ca' },
      allowedSubjectPatterns: ['^/CN=a', 'b'],
    };
    const { inventory } = await importItems(controllerOf('default', { clientTLS }), routeOf('shop', [by('default')]));
    expect(inventory.routers[0].mutualTls).to.eql({
      auth: 'required',
      ca: 'FILL_IN',
      subjectFilter: '(?:^/CN=a)|(?:b)',
    });
  });
});
