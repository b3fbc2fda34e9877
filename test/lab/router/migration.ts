import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { parse, stringify } from 'yaml';
import { provision } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { waitFor } from '../harness/index.ts';
import { BUSINESS } from '../support/traffic.ts';
import { apply, at, authority, CONTROLLER, curl, EDGE, PUBLIC, route, SERVERS, tally, withRouters } from './support.ts';

const IPV6_VIP = '2001:db8::250';

export function describeMigration() {
  it('serves imported manifests, with their certificate and annotations', async () => {
    const issued = authority.issue('shop.example.test');
    const [certificate, key] = [issued.certificate, issued.key].map((file) => readFileSync(file, 'utf8'));
    const annotations = {
      'haproxy.router.openshift.io/hsts_header': 'max-age=5',
      'router.openshift.io/cookie_name': 'imported',
    };
    const spec = { host: 'shop.example.test', to: { name: 'shop' }, tls: { ...EDGE, certificate, key } };
    const subsets = [{ addresses: [{ ip: CONTROLLER }], ports: [{ port: SERVERS.b }] }];
    const items = [
      { kind: 'Route', metadata: { name: 'shop', annotations }, spec },
      { kind: 'Endpoints', metadata: { name: 'shop' }, subsets },
    ];
    const folder = scratchFolder({ 'routes.yaml': stringify({ kind: 'List', items }) });
    const { routers, routes } = parse((await provision(`import ${folder}/routes.yaml --keep-secrets`)).stdout);
    await apply(withRouters(routers, routes));
    const { server, headers } = await curl('https://shop.example.test/');
    expect([server, headers['strict-transport-security']]).to.eql(['b', 'max-age=5']);
    expect(headers['set-cookie']).to.match(/^imported=/);
  });

  it('hands a domain to a wildcard, and back when its elder is deleted', async () => {
    const [senior, junior, wildcard] = [
      route('senior', { namespace: 'ns1' }),
      route('junior', { namespace: 'otherns', servers: at('b') }),
      route('www', { namespace: 'ns1', wildcardPolicy: 'Subdomain', servers: at('c') }),
    ];
    const answersWith = async (routes) => {
      await apply(withRouters([{ ...PUBLIC, allowWildcards: true }], routes));
      return Promise.all(['junior', 'any'].map((name) => tally(`http://${name}.example.test/`, 1)));
    };
    expect(await answersWith([senior, junior, wildcard])).to.eql([{ c: 1 }, { c: 1 }]);
    expect(await answersWith([junior, wildcard])).to.eql([{ b: 1 }, { 503: 1 }]);
  });

  it('serves an IPv6 VIP from IPv6 servers', async () => {
    const routers = [{ ...PUBLIC, vips: [BUSINESS, IPV6_VIP] }];
    const { vrrpIps } = withRouters([], []);
    const six = (address) => route('six', { servers: [`[${address}]:80`], allow: '2001:db8::/64' });
    const inventoryWith = (address) =>
      withRouters(routers, [six(address), route('echo', { tls: EDGE })], { vrrpIps: [...vrrpIps, IPV6_VIP] });
    const target = { address: `[${IPV6_VIP}]` };
    await apply(inventoryWith('2001:db8::16'));
    await waitFor('the VIP', async () => (await curl('http://six.example.test/', target)).body === 'w-1:80');
    await apply(inventoryWith('2001:db8::17'));
    expect((await curl('http://six.example.test/', target)).body).to.equal('w-2:80');
    expect((await curl('http://six.example.test/')).status).to.equal(403);
    expect((await curl('https://echo.example.test/', '-k', target)).seen.forwarded).to.match(/^for="\[2001:db8::1\]";/);
  });
}
