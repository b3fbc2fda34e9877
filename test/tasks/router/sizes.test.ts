import { expect } from 'chai';
import { routerSettingsOf } from '../../../tasks/router/index.ts';
import { nodesOf } from '../../bench/support/huge-inputs.ts';
import { load } from '../../support/describe.ts';
import { inventoryOf } from './support.ts';

const toWorkers = (portOf) =>
  inventoryOf(
    Array.from({ length: 501 }, (_, index) => ({ servers: undefined, to: 'worker', targetPort: portOf(index) })),
    {},
    { nodes: nodesOf(505) },
  );

describe('routes to many workers', () => {
  it('count servers that they share once', () => {
    const { routes } = routerSettingsOf(load(toWorkers(() => 80)));
    expect(routes.map(({ servers }) => servers.length)).to.eql(routes.map(() => 500));
  });

  it('are refused at the route that passes the limit of servers [long]', () => {
    expect(() => load(toWorkers((index) => 20_000 + index))).to.throw(/routes\[500\]: .* more than 250,000 servers/);
  });
});
