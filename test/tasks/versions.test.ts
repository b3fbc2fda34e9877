import { join } from 'node:path';
import { expect } from 'chai';
import { ask, known } from '../../lib/remote/probe.ts';
import { newEnoughFor } from '../../tasks/haproxy/versions.ts';
import { newEnough } from '../../tasks/keepalived/versions.ts';
import { readVersion } from '../../tasks/versions/index.ts';
import { shellWith, standIns } from '../resources/support.ts';
import { render } from '../support/describe.ts';
import { scratchFolder } from '../support/scratch.ts';

const TOOLS = ['grep', 'head', 'sort'];
const nodeWith = (programs) => shellWith(standIns(programs, TOOLS));
const haproxyOf = (version) => ({ haproxy: `echo 'HA-Proxy version ${version}-2+deb11u6 2023/12/23'` });
const offering = (candidate) => ({ 'apt-get': '', 'apt-cache': `echo '  Candidate: ${candidate}'` });
const missing = (name) => ({ name, look: () => known({ action: 'install', operations: [{ type: 'install', name }] }) });
const messageOf = (promise) =>
  promise.then(
    () => 'accepted',
    ({ message }) => message,
  );

const plain = {
  nodes: [
    { name: 'lb-1', address: '192.0.2.11', roles: ['balancer'] },
    { name: 'w-1', address: '192.0.2.16', roles: ['worker'] },
  ],
  vrrpIps: ['192.0.2.250'],
};

describe('the version of a program', () => {
  it('is that of the installed one, or else the one on offer', async () => {
    const read = (programs) => ask(nodeWith(programs), readVersion('haproxy', '/nowhere', 'x'));
    expect(await read({ ...haproxyOf('2.2.9'), ...offering('3.0.1') })).to.eql({ isInstalled: true, version: '2.2.9' });
    expect(await read(offering('1:2.0.19-2ubuntu0.2'))).to.eql({ isInstalled: false, version: '2.0.19' });
    expect(await read(offering('(none)'))).to.eql({ isInstalled: false, version: undefined });
  });

  it('is not asked for when the program has the feature in its configuration already', async () => {
    const config = join(scratchFolder({ config: 'feature\n' }), 'config');
    expect((await ask(nodeWith(haproxyOf('2.2.9')), readVersion('haproxy', config, 'feature'))).version).to.equal(
      undefined,
    );
  });
});

describe('HAProxy', () => {
  for (const [feature, changes, tooOld, enough] of [
    ['a router', { routers: [{ name: 'public' }] }, '2.4.22', '2.6.0'],
    ['the maintenance answer', { vrrpIps: [{ ip: '192.0.2.250', purpose: 'business' }] }, '2.0.33', '2.2.9'],
    ['the Prometheus exporter', { loadBalancer: { stats: true } }, '1.8.27', '2.0.13'],
    ['the algorithm "random"', { loadBalancer: { frontends: { http: { algorithm: 'random' } } } }, '1.8.27', '2.10.1'],
    ['a reload', {}, '1.5.18', '1.8.27'],
  ]) {
    it(`${tooOld} is too old for ${feature}, and ${enough} is not`, async () => {
      const config = render({ ...plain, ...changes })['lb-1']['/etc/haproxy/haproxy.cfg'];
      const look = (version) =>
        ask(nodeWith(haproxyOf(version)), newEnoughFor(config, '/nowhere', missing('haproxy')).look());
      expect(await messageOf(look(tooOld))).to.include(`the node has HAProxy ${tooOld}, and ${feature}`);
      expect(await messageOf(look(enough))).to.equal('accepted');
    });
  }
});

describe('Keepalived', () => {
  const look = (found) => ask(nodeWith({}), newEnough(found, missing('keepalived')).look());

  it('gets the keyword that its version knows', () => {
    const configOf = (version) =>
      render(plain, { facts: { 'lb-1': { 'keepalived-version': { isInstalled: true, version } } } })['lb-1'][
        '/etc/keepalived/keepalived.conf'
      ];
    expect(configOf('2.0.19'))
      .to.match(/^vrrp_track_file /m)
      .and.not.match(/^track_file /m);
    expect(configOf('2.1.5')).to.equal(configOf(undefined)).and.not.include('vrrp_track_file');
  });

  it('is refused before 2.0.4', async () => {
    expect(await messageOf(look({ isInstalled: false, version: '1.3.5' }))).to.include('offer Keepalived 1.3.5');
  });

  it('is checked before its install only where the plan could not tell', async () => {
    expect((await look({ isInstalled: false, version: '2.0.19' })).operations).to.have.length(1);
    const [{ script }] = (await look({ isInstalled: false })).operations;
    const statusWith = async (candidate) => (await nodeWith(offering(candidate)).run(script)).status;
    expect(await Promise.all(['1:2.0.19-2', '1:2.1.5-1', '(none)'].map(statusWith))).to.eql([1, 0, 0]);
  });
});
