import { expect } from 'chai';
import { zypperResources } from '../../../tasks/proxy/writers.ts';
import { load } from '../../support/describe.ts';

describe("the proxy's login for zypper", () => {
  it('closes a .curlrc that others could read', () => {
    const proxy = load({
      nodes: [{ name: 'w-1', address: '192.0.2.16' }],
      proxy: { http: 'http://proxy.example.test:3128', username: 'svc', password: { env: 'PASSWORD' } },
    }).settings.get('proxy');
    const resources = zypperResources({ facts: { zypper: true }, proxy, secret: () => 'hunter2' });
    const look = resources.find(({ name }) => name === '/root/.curlrc').look(undefined);
    const [operation] = look.parse([Buffer.from('644 0 0 root root\nsilent\n')]).operations;
    const written = operation.edit(operation.observed);
    expect(String(written.content)).to.include('hunter2');
    expect(written.mode).to.equal(0o600);
  });
});
