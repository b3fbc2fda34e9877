import { execFileSync } from 'node:child_process';
import { expect } from 'chai';
import { problemsOf, render, warningsOf } from '../../support/describe.ts';
import { inventoryWith, proxyOf } from './inventory.ts';

const only = (proxy) => inventoryWith({ http: undefined, https: undefined, ...proxy });
const files = { 'secret.yaml': { kind: 'Secret', stringData: { NO_PROXY: 'a.test' } } };

describe('NO_PROXY without a proxy', () => {
  for (const proxy of [{ noProxy: ['a.test'] }, { fromSecret: 'secret.yaml' }]) {
    it(`is valid as ${JSON.stringify(proxy)}, and gives a shell that variable alone`, () => {
      expect(warningsOf(only(proxy), files).join()).to.include('nodes get only NO_PROXY');
      const written = render(only(proxy), { files })['w-1'];
      const script = `set -a\n${written['/etc/provision/proxy.env']}env`;
      const variables = String(execFileSync('/bin/sh', ['-c', script], { env: {} })).match(/^\w+_proxy=.*/gim);
      expect(variables.map((line) => line.split('=')[0])).to.have.members(['NO_PROXY', 'no_proxy']);
      expect(variables[0].split(/[=,]/)).to.include.members(['a.test', '10.96.0.0/12']);
      expect(Object.values(written).join()).not.to.match(/undefined|DIRECT/);
    });
  }

  it("leaves the package managers' settings alone", () => {
    const consumers = [...proxyOf(only({ noProxy: 'a.test', consumers: { dnf: true } })).consumersOf({ index: 0 })];
    expect(consumers).to.include('containerd');
    expect(consumers.filter((name) => /apt|dnf|zypper/.test(name))).to.eql([]);
  });

  it('is not what an empty section, or a login without a URL, is taken for', () => {
    for (const proxy of [{}, { noProxy: [] }, { noProxy: 'a.test', username: 'svc', password: 'secret' }])
      expect(problemsOf(only(proxy)).join(), JSON.stringify(proxy)).to.include('no proxy is named');
  });
});
